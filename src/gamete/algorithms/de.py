"""Differential evolution with success-history adaptation (Tanabe and Fukunaga, 2013 and 2014)."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import NamedTuple

import numpy as np

from gamete.algorithms.protocol.points import PointRows, box_for
from gamete.algorithms.protocol.search import Phase, Search, Task
from gamete.core import checks
from gamete.core.counters import Batch, Counters, progress
from gamete.core.feasibility import rank_by_feasibility
from gamete.core.population import copy_row
from gamete.core.random import Stream, batch_stream, below, uniform, word
from gamete.core.ranking import better, sort_rows
from gamete.core.state import Context, Generators
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record
from gamete.jit.steps import step
from gamete.operators.breeding import block_rows
from gamete.operators.support.normal import normal

_SMALLEST = 4
_MEMORY = 6
_BEST_SHARE = 0.11


@dataclass(frozen=True)
class DE:
    """L-SHADE, for real and integer genes: current-to-pbest/1, binomial crossover, an archive.

    Each child draws its scale and crossover rate near those that lately succeeded.

    Args:
        population: The members at the start. Default: from 4 to 18 for each gene, by the horizon.
        shrink: Reduce the population linearly over the horizon, to 4 or to the concurrency.
    """

    population: int | None = None
    _: KW_ONLY
    shrink: bool = True

    def __post_init__(self) -> None:
        if self.population is not None:
            checks.whole("population", self.population, _SMALLEST, 1_000_000)
        checks.flag("shrink", self.shrink)

    def start(self, task: Task, context: Context) -> Search:
        box = box_for(self, task)
        task.require_static(self)
        axes, batch, counters = len(box.columns), context.batch, context.counters
        suited = int(min(18 * axes, max(4 * axes, counters.horizon_evaluations / 100), 1000))
        size = int(self.population or max(suited, 10, len(task.initial), task.concurrency))
        task.require_room(size)
        rows = PointRows(box, task, context, size)
        trials = TrialVectors(
            rows.genes, rows.scores, rows.points, rows.add_column("parameters", 3)
        )
        last = min(size, max(_SMALLEST, task.concurrency)) if self.shrink else size
        members = Members(
            context.record("counts", MemberCounts(size=size, first=size, last=last)),
            context.array("genes", rows.genes.shape, np.uint64),
            context.array("scores", (2 * size, rows.scores.shape[1])),
            context.array("points", (3 * size, axes)),
            context.array("order", size, np.int64),
            context.array("memory", (_MEMORY, 2)),
        )
        members.memory[:], members.scores[:], members.order[:] = 0.5, math.nan, np.arange(size)
        generators = Generators(context)

        def sample() -> None:
            task.layout.draw(generators.for_row(0), rows.genes)
            trials.parameters[:, 0] = -1

        scratch = np.zeros(len(task.goals.constraints)), np.zeros(2 * size)
        update = [
            rows.relocate,
            _select.bind(batch, counters, context.key, trials, members, *scratch),
        ]
        opening = Phase(propose=[sample], update=update)
        later = Phase(
            propose=[_breed.bind(batch, context.key, members, trials), rows.place], update=update
        )
        batch.size, block = size, block_rows(task.layout)
        settings = replace(self, population=size)
        return Search(
            settings, rows.columns, members.genes, members.scores[:size], block, opening, later
        )


@record
class MemberCounts(Record):
    size: int  # The members are order[:size]. Dropped ones keep their rows, scored NaN.
    first: int
    last: int
    archived: int
    next_memory: int


class Members(NamedTuple):
    """The members. After their scores come the trials', and after their points the archive."""

    counts: MemberCounts
    genes: Words
    scores: Floats
    points: Floats
    order: Ints  # From best to worst.
    memory: Floats  # Rows of a scale and a crossover rate that lately succeeded.


class TrialVectors(NamedTuple):
    genes: Words
    scores: Floats
    points: Floats
    parameters: Floats  # The member that a trial challenges, or -1; its scale; its crossover rate.


@inline
def _draw_scale(stream: Stream, centre: float) -> float:
    """Cauchy about the centre, given that it is positive, and at most 1."""
    lowest = math.atan(-centre / 0.1)
    return min(centre + 0.1 * math.tan(lowest + uniform(stream, 0) * (math.pi / 2 - lowest)), 1.0)


@step
def _breed(batch: Batch, key: int, members: Members, trials: TrialVectors) -> None:
    counts, axes = members.counts, members.points.shape[1]
    size = batch.size = counts.size
    for row in range(size):
        stream = word(batch_stream(key, batch.number), row)
        recalled = members.memory[below(stream, 1, len(members.memory))]
        scale = _draw_scale(stream, recalled[0])
        rate = min(max(recalled[1] + 0.1 * normal(stream, 2), 0.0), 1.0)
        # A caller may take only the first rows of a batch, so those must not always be the best.
        rank = (row + batch.number) % size
        other = (rank + 1 + below(stream, 4, size - 1)) % size
        third, draw = rank, 8 + axes
        while third in (rank, other):
            third, draw = below(stream, draw, size + min(counts.archived, 2 * size)), draw + 1
        own, ahead = members.points[members.order[rank]], members.points[members.order[other]]
        behind = members.points[
            members.order[third] if third < size else counts.first + third - size
        ]
        p_best = members.points[members.order[below(stream, 5, max(2, round(_BEST_SHARE * size)))]]
        forced, trial = below(stream, 6, axes), trials.points[row]
        for axis in range(axes):
            kept = own[axis]
            x = kept + scale * (p_best[axis] - kept + ahead[axis] - behind[axis])
            x = kept / 2 if x < 0 else (1 + kept) / 2 if x > 1 else x
            crosses = (uniform(stream, 8 + axis) < rate) | (axis == forced)
            trial[axis] = x if crosses else kept
        trials.parameters[row, 0], trials.parameters[row, 1] = members.order[rank], scale
        trials.parameters[row, 2] = rate


@step
def _select(
    batch: Batch,
    counters: Counters,
    key: int,
    trials: TrialVectors,
    members: Members,
    scales: Floats,
    cost: Floats,
) -> None:
    counts, first = members.counts, members.counts.first
    for row in range(batch.size):
        copy_row(trials.scores[row], members.scores[first + row])
    rank_by_feasibility(members.scores[: first + batch.size], scales, cost)
    stream = word(batch_stream(key, batch.closed), -2)
    scale_sum = scale_squares = rate_sum = rate_squares = 0.0
    for row in range(batch.size):
        member = int(trials.parameters[row, 0])
        scale, rate = trials.parameters[row, 1], trials.parameters[row, 2]
        bred = member >= 0
        member = member if bred else members.order[counts.size - 1 - row % counts.size]
        if better(cost[member], cost[first + row]):
            continue
        gain = cost[member] - cost[first + row]
        if bred and 0 < gain < 1e300:
            scale_sum += gain * scale
            scale_squares += gain * scale * scale
            rate_sum += gain * rate
            rate_squares += gain * rate * rate
            room = 2 * counts.size
            slot = counts.archived if counts.archived < room else below(stream, row, room)
            copy_row(members.points[member], members.points[first + slot])
            counts.archived += 1
        copy_row(trials.genes[row], members.genes[member])
        copy_row(trials.scores[row], members.scores[member])
        copy_row(trials.points[row], members.points[member])
        cost[member] = cost[first + row]
    if scale_sum > 0:
        recalled = members.memory[counts.next_memory % len(members.memory)]
        # Lehmer means, weighted by gain. The paper's terminal value, which would hold a rate at 0
        # for good, is left out: a slot that fell to 0 may rise again.
        recalled[0] = scale_squares / scale_sum
        recalled[1] = rate_squares / rate_sum if rate_sum else 0.0
        counts.next_memory += 1
    sort_rows(cost, members.order[: counts.size])
    counts.size = min(counts.size, round(first + (counts.last - first) * progress(counters)))
    for member in members.order[counts.size :]:
        members.scores[member, 0] = math.nan
    batch.size = counts.size
