"""The state of the solutions that are being improved, and of the trials on offer.

A lane takes one solution through its stages: a start, a climb, and mixing with each level in turn.
It may have many trials out at once, so each trial carries all that is needed to judge it.
"""

import math
from typing import NamedTuple

import numpy as np

from gamete.core.feasibility import is_feasible, violation
from gamete.core.random import Stream, word
from gamete.core.ranking import better
from gamete.core.state import Context
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import inline, routine
from gamete.jit.records import Record, record

IDLE, STARTING, CLIMBING, MIXING = range(4)
#: A trial's tags: its lane; that lane's serial number; whether the lane waits for it; and for a
#: trial that mixes, its level and its class of group sizes, which is otherwise -1.
LANE, SERIAL, AWAITED, LEVEL, SIZE_CLASS = range(5)


@record
class Lane(Record):
    stage: int
    serial: int  # Counts its solutions. 0 is the tag of generation 0.
    waiting: int  # Trials that are out.
    active_in: int  # The last update at which it offered a trial or heard of one.
    failed_starts: int
    level: int
    thorough: int  # Whether the climb goes on until no gene can gain.
    passes: int
    cursor: int  # Counts the genes of a climb, or the groups of a level.
    limit: int  # Where the climb ends.
    tried: int  # The values of the gene at the cursor that have been offered.
    held: int  # The allele that this gene had before.
    gained_at: int  # The cursor at the last gain in this stage, plus one.
    has_gains: int  # Whether `gains` has news.


@record
class Team(Record):
    key: int
    draws: int
    head: int  # The lane with the oldest solution, which is served first.
    founders_used: int
    rechecks: int  # Climbs that went on after one pass.
    useful_rechecks: int


class Lanes(NamedTuple):
    """Each array has a row for each lane."""

    states: Array
    genes: Ints
    scores: Floats
    gains: Ints  # A mask of the genes that gaining trials changed, and their new values.
    orders: Ints  # All the genes, in the order of its climb.


class Trials(NamedTuple):
    """The candidates, with the solution that each is a change of."""

    genes: Ints
    scores: Floats
    parents: Ints
    parent_scores: Floats
    tags: Ints


class Known(NamedTuple):
    """Generation 0, best first; the best solution so far; and the constraints' scales."""

    founders: Ints
    founder_scores: Floats
    best: Ints
    best_scores: Floats
    scales: Floats
    endings: Ints  # For each allele, the climbs that ended with it.


def new_lanes(context: Context, count: int, genes: int, words: int, outputs: int) -> Lanes:
    return Lanes(
        context.array("states", count, np.dtype(Lane)).view(np.recarray),
        context.array("genes", (count, words), np.int64),
        context.array("scores", (count, outputs)),
        context.array("gains", (count, 2, words), np.int64),
        context.array("orders", (count, genes), np.int64),
    )


def new_known(context: Context, founders: int, alleles: int, words: int, outputs: int) -> Known:
    return Known(
        context.array("founders", (founders, words), np.int64),
        context.array("founder_scores", (founders, outputs)),
        context.array("best", words, np.int64),
        context.array("best_scores", outputs),
        context.array("scales", outputs - 1),
        context.array("endings", alleles, np.int64),
    )


@inline
def next_stream(team: Team) -> Stream:
    team.draws += 1
    return word(np.uint64(team.key), team.draws)


@inline
def _excess(scores: Floats, scales: Floats) -> float:
    if math.isnan(scores[0]):
        return math.nan
    return -1.0 if is_feasible(scores, 1) else violation(scores, scales)


@routine
def beats(a: Floats, b: Floats, scales: Floats) -> bool:
    """Whether one row of scores is better than another: by violation, and then by objective."""
    first, second = _excess(a, scales), _excess(b, scales)
    return bool(a[0] < b[0]) if first == second else better(first, second)
