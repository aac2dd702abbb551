"""SMS-EMOA (Beume, Naujoks and Emmerich, 2007)."""

from functools import partial

import numpy as np

from gamete.algorithms.pareto.fronts import in_python
from gamete.algorithms.pareto.least_contributors import least_contributors
from gamete.algorithms.pareto.sorting_ga import SortingGA, Spreader
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints

_CORNER = 2.0  # In ranges of the front: far enough out to keep its ends.


class SMSEMOA(SortingGA):
    """For two or three objectives and a costly fitness. Who adds the least hypervolume goes first.

    It presses harder towards the front than NSGA-II, and spends more time on each child. It takes
    the same settings as `NSGA2`.
    """

    def _spreader(self, objectives: int, context: Context) -> Spreader:
        if objectives > 3:
            raise ValueError(f"SMSEMOA takes at most 3 objectives, not {objectives}: use gm.NSGA3")
        if objectives == 1:
            return partial(in_python, lambda points, fronts: points[:, 0])
        return partial(in_python, partial(_by_hypervolume, self.population))


def _by_hypervolume(population: int, points: Floats, fronts: Ints) -> Floats:
    cost = fronts.astype(np.float64)
    if len(points) <= population:
        return cost
    last = np.partition(fronts, population - 1)[population - 1]
    rows = np.flatnonzero(fronts == last)
    shares = points[rows] - points[rows].min(axis=0)
    shares /= shares.max(axis=0) + 5e-324
    if surplus := int(np.count_nonzero(fronts <= last)) - population:
        cost[rows[least_contributors(shares, _CORNER, surplus)]] += 0.5
    return cost
