"""The cost that an empty cell counts as having. CMA-MAE asks its user for it.

Here it is a quantile of the elites' costs, so neither their units nor a few huge penalties matter.
"""

import math

import numpy as np

from gamete.algorithms.quality_diversity.elites import Elites
from gamete.core.counters import Batch
from gamete.core.feasibility import is_feasible
from gamete.core.random import batch_stream, below
from gamete.core.ranking import sort_rows
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints
from gamete.jit.records import Record, record
from gamete.jit.steps import Step, step

_SAMPLE, _EVERY = 64, 8
_QUANTILE = 0.8


@record
class Baseline(Record):
    cost: float
    spread: float  # Of the elites' costs. It is above 0 even if they are all equal.


def baseline_of(elites: Elites, context: Context) -> tuple[Step, Baseline]:
    """A step that keeps the baseline up to date, and the baseline."""
    baseline = context.record("estimate", Baseline(spread=1.0))
    scratch = np.zeros(_SAMPLE), np.zeros(_SAMPLE, np.int64)
    return _estimate.bind(context.batch, context.key, elites, baseline, *scratch), baseline


@step
def _estimate(
    batch: Batch, key: int, elites: Elites, baseline: Baseline, costs: Floats, order: Ints
) -> None:
    stream, filled, count = batch_stream(key, batch.number), elites.cells.filled.count, 0
    if not filled or batch.closed % _EVERY:
        return
    for draw in range(len(costs)):
        scores = elites.scores[below(stream, draw, filled)]
        if is_feasible(scores, 1) and scores[0] < math.inf:
            costs[count], order[count] = scores[0], count
            count += 1
    if count:
        sort_rows(costs, order[:count])
        cost = baseline.cost = costs[order[int(_QUANTILE * count)]]
        baseline.spread = max(cost - costs[order[count // 8]], 1e-9 * abs(cost), 1e-150)
