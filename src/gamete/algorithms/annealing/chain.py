"""One solution that takes or leaves each candidate by the rule of Metropolis.

Several candidates may be out at once, and come back in any order. So each carries the scores of
the solution that it is a change of.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gamete.algorithms.annealing.cooling import Cooling, observe
from gamete.algorithms.annealing.penalties import energy, measure_steps
from gamete.core.counters import Batch
from gamete.core.feasibility import is_feasible
from gamete.core.population import Moves, copy_row
from gamete.core.random import batch_stream, uniform
from gamete.jit.arrays import Floats, Words
from gamete.jit.intrinsics import copy_words
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record
from gamete.jit.steps import execute, step

#: What a candidate carries: the version of its parent; how new its move is, from 0 to 1; and a rise
#: of energy that was already accepted. Once judged: its rise above its parent; whether it passed.
VERSION, NOVELTY, ALLOWANCE, RISE, PASSED = range(5)


@record
class ChainState(Record):
    version: int  # It changes whenever the current solution does.
    chosen: int  # The candidate that was accepted, or -1.
    has_best: int
    judged: int  # Counts of candidates.
    passed: int


class Chain(NamedTuple):
    """Row 0 of `genes` and `scores` is the current solution, and the candidates follow it."""

    state: ChainState
    genes: Words
    scores: Floats
    parent_scores: Floats
    tags: Floats


class BestFeasible(NamedTuple):
    """The best feasible solution so far."""

    genes: Words
    scores: Floats


@inline
def note_parent(chain: Chain, row: int) -> None:
    copy_row(chain.scores[0], chain.parent_scores[row])
    tags = chain.tags[row]
    tags[VERSION], tags[NOVELTY], tags[ALLOWANCE] = chain.state.version, 1, 0


@step
def note_parents(batch: Batch, chain: Chain) -> None:
    for row in range(batch.size):
        note_parent(chain, row)


@inline
def _rise(old: float, new: float) -> float:
    """The change of energy. A sum in another order may differ in its last digits: that is none."""
    return 0.0 if new == old or abs(new - old) < 1e-14 * min(abs(old), abs(new)) else new - old


@step
def choose(batch: Batch, key: int, chain: Chain, cooling: Cooling, penalties: Floats) -> None:
    """Put each candidate to the test. Of those that pass, prefer the lowest, and a tie last."""
    stream, temperature = batch_stream(key, batch.number), cooling.temperature * cooling.heat
    current, least = energy(chain.scores[0], penalties), math.inf
    chain.state.chosen = -1
    for row in range(batch.size):
        own, parent, tags = chain.scores[1 + row], chain.parent_scores[row], chain.tags[row]
        new = energy(own, penalties)
        change = _rise(current, new)
        uphill = change - tags[ALLOWANCE]
        passes = uphill <= 0 or (
            uphill < 32 * temperature and uniform(stream, row) < math.exp(-uphill / temperature)
        )
        passes = own[0] == own[0] and (passes or chain.scores[0, 0] != chain.scores[0, 0])
        rank = change if change else 1e308
        if passes and rank < least:
            chain.state.chosen, least = row, rank
        tags[RISE], tags[PASSED] = _rise(energy(parent, penalties), new), passes
        chain.state.judged, chain.state.passed = chain.state.judged + 1, chain.state.passed + passes
        observe(cooling, tags[RISE], tags[NOVELTY])
        if len(own) > 1:
            measure_steps(parent, own, penalties)


@step
def adopt(batch: Batch, chain: Chain, best: BestFeasible, moves: Moves, move_rest: Any) -> None:
    """Make the chosen candidate current. `move_rest` copies the columns that operators added."""
    state, genes, scores = chain.state, chain.genes, chain.scores
    for row in range(1, 1 + batch.size):
        if (not state.has_best or scores[row, 0] < best.scores[0]) and is_feasible(scores[row], 1):
            state.has_best = 1
            copy_words(genes[row], best.genes, len(best.genes))
            copy_row(scores[row], best.scores)
    if state.chosen >= 0:
        moves.sources[0] = 1 + state.chosen
        become(chain, genes[np.uint64(1 + state.chosen)], scores[np.uint64(1 + state.chosen)])
        execute(move_rest)


@inline
def become(chain: Chain, genes: Words, scores: Floats) -> None:
    copy_words(genes, chain.genes[0], len(genes))
    copy_row(scores, chain.scores[0])
    chain.state.version += 1
