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
    """For real and integer genes: current-to-pbest/1 with binomial crossover and an archive.

    Each child draws its scale and crossover rate near those that lately succeeded.

    Args:
        population: The members at the start. Default: from 4 to 18 for each gene, by the horizon.
        shrink: Reduce the population linearly to 4 over the horizon.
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
        size = int(self.population or max(suited, 10, len(task.initial)))
        task.require_room(size)
        rows = PointRows(box, task, context, size)
        trials = Trials(rows.genes, rows.scores, rows.points, rows.add_column("recipe", 3))
        pool = Pool(
            context.record(
                "census", Census(size=size, first=size, last=_SMALLEST if self.shrink else size)
            ),
            context.array("genes", rows.genes.shape, np.uint64),
            context.array("scores", (2 * size, rows.scores.shape[1])),
            context.array("points", (3 * size, axes)),
            context.array("order", size, np.int64),
            context.array("memory", (_MEMORY, 2)),
        )
        pool.memory[:], pool.scores[:], pool.order[:] = 0.5, math.nan, np.arange(size)
        generators = Generators(context)

        def sample() -> None:
            task.layout.draw(generators.for_row(0), rows.genes)
            trials.recipes[:, 0] = -1

        scratch = np.zeros(len(task.goals.constraints)), np.zeros(2 * size)
        update = [rows.relocate, _select.bind(batch, counters, context.key, trials, pool, *scratch)]
        opening = Phase(propose=[sample], update=update)
        later = Phase(
            propose=[_breed.bind(batch, context.key, pool, trials), rows.place], update=update
        )
        batch.size, block = size, block_rows(task.layout)
        settings = replace(self, population=size)
        return Search(settings, rows.columns, pool.genes, pool.scores[:size], block, opening, later)


@record
class Census(Record):
    size: int  # The members are order[:size]. Dropped ones keep their rows, scored NaN.
    first: int
    last: int
    archived: int
    next_memory: int


class Pool(NamedTuple):
    """The members. After their scores come the trials', and after their points the archive."""

    census: Census
    genes: Words
    scores: Floats
    points: Floats
    order: Ints  # From best to worst.
    memory: Floats


class Trials(NamedTuple):
    genes: Words
    scores: Floats
    points: Floats
    recipes: Floats  # The member that a trial challenges, or -1; its scale; its crossover rate.


@inline
def _draw_scale(stream: Stream, centre: float) -> float:
    """Cauchy about the centre, given that it is positive, and at most 1."""
    lowest = math.atan(-centre / 0.1)
    return min(centre + 0.1 * math.tan(lowest + uniform(stream, 0) * (math.pi / 2 - lowest)), 1.0)


@step
def _breed(batch: Batch, key: int, pool: Pool, trials: Trials) -> None:
    census, axes = pool.census, pool.points.shape[1]
    size = batch.size = census.size
    for row in range(size):
        stream = word(batch_stream(key, batch.number), row)
        recalled = pool.memory[below(stream, 1, len(pool.memory))]
        scale = _draw_scale(stream, recalled[0])
        rate = min(max(recalled[1] + 0.1 * normal(stream, 2), 0.0), 1.0)
        # A caller may take only the first rows of a batch, so those must not always be the best.
        rank = (row + batch.number) % size
        other = (rank + 1 + below(stream, 4, size - 1)) % size
        third, draw = rank, 8 + axes
        while third in (rank, other):
            third, draw = below(stream, draw, size + min(census.archived, 2 * size)), draw + 1
        own, ahead = pool.points[pool.order[rank]], pool.points[pool.order[other]]
        behind = pool.points[pool.order[third] if third < size else census.first + third - size]
        leader = pool.points[pool.order[below(stream, 5, max(2, round(_BEST_SHARE * size)))]]
        forced, trial = below(stream, 6, axes), trials.points[row]
        for axis in range(axes):
            kept = own[axis]
            x = kept + scale * (leader[axis] - kept + ahead[axis] - behind[axis])
            x = kept / 2 if x < 0 else (1 + kept) / 2 if x > 1 else x
            crosses = (uniform(stream, 8 + axis) < rate) | (axis == forced)
            trial[axis] = x if crosses else kept
        trials.recipes[row, 0], trials.recipes[row, 1] = pool.order[rank], scale
        trials.recipes[row, 2] = rate


@step
def _select(
    batch: Batch,
    counters: Counters,
    key: int,
    trials: Trials,
    pool: Pool,
    scales: Floats,
    cost: Floats,
) -> None:
    census, first = pool.census, pool.census.first
    for row in range(batch.size):
        copy_row(trials.scores[row], pool.scores[first + row])
    rank_by_feasibility(pool.scores[: first + batch.size], scales, cost)
    stream = word(batch_stream(key, batch.closed), -2)
    gains = scale_sum = scale_squares = rate_sum = 0.0
    for row in range(batch.size):
        member, scale, rate = (
            int(trials.recipes[row, 0]),
            trials.recipes[row, 1],
            trials.recipes[row, 2],
        )
        bred = member >= 0
        member = member if bred else pool.order[census.size - 1 - row % census.size]
        if better(cost[member], cost[first + row]):
            continue
        gain = cost[member] - cost[first + row]
        if bred and 0 < gain < 1e300:
            gains, rate_sum = gains + gain, rate_sum + gain * rate
            scale_sum, scale_squares = (
                scale_sum + gain * scale,
                scale_squares + gain * scale * scale,
            )
            room = 2 * census.size
            slot = census.archived if census.archived < room else below(stream, row, room)
            copy_row(pool.points[member], pool.points[first + slot])
            census.archived += 1
        copy_row(trials.genes[row], pool.genes[member])
        copy_row(trials.scores[row], pool.scores[member])
        copy_row(trials.points[row], pool.points[member])
        cost[member] = cost[first + row]
    if scale_sum > 0:
        recalled = pool.memory[census.next_memory % len(pool.memory)]
        recalled[0], recalled[1] = scale_squares / scale_sum, rate_sum / gains
        census.next_memory += 1
    sort_rows(cost, pool.order[: census.size])
    census.size = min(census.size, round(first + (census.last - first) * progress(counters)))
    for member in pool.order[census.size :]:
        pool.scores[member, 0] = math.nan
    batch.size = census.size
