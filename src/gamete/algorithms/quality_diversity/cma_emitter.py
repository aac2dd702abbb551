"""The CMA-ES of CMA-MAE, which ranks its samples by how far each beats its cell's threshold.

A threshold starts at the baseline, and moves part of the way to each cost that beats it. So the
search stays in a region while it pays, and then moves on.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gamete.algorithms.cma.bounds import fold, unfold
from gamete.algorithms.cma.distribution import Distribution, begin, new_distribution, sample
from gamete.algorithms.cma.update import adapt
from gamete.algorithms.protocol.points import PointRows
from gamete.algorithms.quality_diversity.baseline import Baseline
from gamete.algorithms.quality_diversity.elites import Elites, Offered
from gamete.core.counters import Batch
from gamete.core.feasibility import is_feasible, rank_by_feasibility
from gamete.core.population import copy_row
from gamete.core.random import batch_stream, below
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.kernels import inline
from gamete.jit.records import Count, Record, record
from gamete.jit.steps import Program, Step, execute, handle_of, step
from gamete.spaces.rows.box import Box

_FIRST_SIGMA = 0.03
_DIAGONAL_FROM = 200
_ANNEALING = 0.4  # The share of the way that a threshold moves.
_MARGIN = 0.2  # Of the elites' spread.
_PATIENCE = 50  # Generations in which no sample beats its threshold.


@record
class Gathered(Record):
    count: int
    idle: int


class EmittedSamples(NamedTuple):
    """The samples that have come back since the last adaptation, scored by their improvements."""

    gathered: Gathered
    samples: Floats
    scores: Floats


def steps(
    context: Context,
    box: Box,
    size: int,
    rows: PointRows,
    elites: Elites,
    offered: Offered,
    baseline: Baseline,
) -> tuple[list[Step], list[Step]]:
    """Steps that fill the first `size` points of a batch, and steps that learn from a batch."""
    axes, batch, key = len(box.columns), context.batch, context.key
    state = new_distribution(context, box, size, axes >= _DIAGONAL_FROM)
    state.strategy.finished = 1
    # The first column marks the rows that are this emitter's.
    own = rows.add_column("is_sample", 1, np.int64)[:, 0], rows.add_column("sample", axes)
    generation = EmittedSamples(
        context.record("gathered", Gathered()),
        context.array("samples", (size, axes)),
        context.array("scores", (size, rows.scores.shape[1])),
    )
    # For each slot: the share of the threshold that has left the baseline, and what replaced it.
    thresholds = context.array("thresholds", (len(elites.rows), 2))
    scratch = np.zeros(len(elites.scales)), np.zeros(size)
    learn = handle_of(Program([_adapt.bind(state, generation, *scratch)]))
    candidates = *own, rows.points, rows.moved
    return (
        [
            _restart.bind(batch, key, state, generation, elites.cells.filled, elites.rows),
            _sample.bind(batch, key, state, *own, rows.points),
        ],
        [_gather.bind(offered, *candidates, baseline, thresholds, generation, learn)],
    )


@step
def _restart(
    batch: Batch,
    key: int,
    state: Distribution,
    generation: EmittedSamples,
    filled: Count,
    points: Words,
) -> None:
    gathered = generation.gathered
    if state.strategy.finished or gathered.idle > _PATIENCE:
        gathered.count = gathered.idle = 0
        begin(state, len(generation.samples), _FIRST_SIGMA)
        start = points[below(batch_stream(key, batch.number), -2, filled.count)]
        for axis in range(len(start)):
            state.mean[axis] = unfold(np.uint64(start[axis]).view(np.float64))


@step
def _sample(
    batch: Batch, key: int, state: Distribution, is_own: Ints, samples: Floats, points: Floats
) -> None:
    size = state.strategy.size
    sample(state, batch_stream(key, batch.number), samples[:size])
    drawn, folded = samples.flat, points.flat
    for index in range(size * samples.shape[1]):
        folded[index] = fold(drawn[index])
    for row in range(len(is_own)):
        is_own[row] = row < size


@inline
def _shortfall(threshold: Floats, baseline: Baseline, cost: float) -> float:
    """How far a cost is above a threshold. If it is below, the threshold moves towards it."""
    share, level = threshold[0], threshold[1]
    # The margin makes a new cell the best, where all costs are equal.
    shortfall = (1 - share) * (cost - baseline.cost - _MARGIN * baseline.spread)
    shortfall += share * (cost - level)
    if shortfall < 0:
        threshold[0] += _ANNEALING * (1 - share)
        threshold[1] += _ANNEALING * (cost - level) / threshold[0]
    return float(shortfall)


@step
def _gather(
    offered: Offered,
    is_own: Ints,
    samples: Floats,
    points: Floats,
    moved: Ints,
    baseline: Baseline,
    thresholds: Floats,
    generation: EmittedSamples,
    learn: Any,
) -> None:
    gathered = generation.gathered
    for row in range(offered.batch.size):
        if not is_own[row]:
            continue
        kept, scores = generation.samples[gathered.count], generation.scores[gathered.count]
        copy_row(samples[row], kept)
        for axis in range(len(kept) if moved[row] else 0):
            kept[axis] = unfold(points[row, axis])
        copy_row(offered.scores[row], scores)
        if offered.slots[row] < 0:
            scores[0] = math.nan
        elif is_feasible(scores, 1) and scores[0] < math.inf:
            scores[0] = _shortfall(thresholds[offered.slots[row]], baseline, scores[0])
            gathered.idle *= scores[0] >= 0
        gathered.count += 1
        if gathered.count == len(generation.samples):
            gathered.count, gathered.idle = 0, gathered.idle + 1
            execute(learn)


@step
def _adapt(state: Distribution, generation: EmittedSamples, scales: Floats, cost: Floats) -> None:
    rank_by_feasibility(generation.scores, scales, cost)
    adapt(state, generation.samples, cost)
