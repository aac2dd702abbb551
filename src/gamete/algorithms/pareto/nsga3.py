"""NSGA-III (Deb and Jain, 2014)."""

from functools import partial

import numpy as np

from gamete.algorithms.pareto.directions import reference_directions
from gamete.algorithms.pareto.fronts import in_python
from gamete.algorithms.pareto.sorting_ga import SortingGA, Spreader
from gamete.core.state import Context, Generators
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import kernel


class NSGA3(SortingGA):
    """For three objectives or more. Members are spread along about `population` fixed directions.

    It takes `population`, `offspring`, `selection`, `crossover`, `mutation`, `improve` and
    `restarts` as `GA` does, on any space.
    """

    def _spreader(self, objectives: int, context: Context) -> Spreader:
        if objectives == 1:
            return partial(in_python, lambda points, fronts: points[:, 0])
        return partial(in_python, _Niching(objectives, self.population, context))


class _Niching:
    """Gives the survivors the cost 0, so that parents are drawn evenly from them."""

    def __init__(self, objectives: int, population: int, context: Context) -> None:
        self._population, self._generators = population, Generators(context)
        directions = reference_directions(objectives, population)
        self._directions = (directions.T / np.linalg.norm(directions, axis=1)).copy()
        self._ideal = context.array("ideal", objectives)
        self._extremes = context.array("extremes", (objectives, objectives))
        self._ideal[:] = self._extremes[:] = np.inf

    def __call__(self, points: Floats, fronts: Ints) -> Floats:
        cost = np.zeros(len(points))
        np.minimum(self._ideal, points.min(axis=0), out=self._ideal)
        if len(points) <= self._population:
            return cost
        last = np.partition(fronts, self._population - 1)[self._population - 1]
        rows = np.flatnonzero(fronts <= last)
        rows = self._generators.for_row(0).permutation(rows)
        scaled = (points[rows] - self._ideal) / self._intercepts(points[rows], fronts[rows])
        niches, distances = _associate(np.minimum(scaled, 1e100), self._directions)
        # Each niche in turn takes its nearest solution of the last front, the emptiest niche first.
        contested = fronts[rows] == last
        order = np.lexsort((distances, contested, niches))
        turn = np.empty(len(rows))
        turn[order] = np.arange(len(rows)) - np.searchsorted(niches[order], niches[order])
        chosen = np.argsort(np.where(contested, turn, -1), kind="stable")[: self._population]
        cost += 1
        cost[rows[chosen]] = 0
        return cost

    def _intercepts(self, points: Floats, fronts: Ints) -> Floats:
        """Where the plane through the extreme points meets each axis (Algorithm 2)."""
        best = points[fronts == 0]
        widest = np.maximum(points.max(axis=0) - self._ideal, 1e-300)
        known = np.concatenate([self._extremes[np.isfinite(self._extremes[:, 0])], best])
        offsets = np.minimum((known - self._ideal) / widest, 1e100)
        # Close to an axis counts as on it, so that the better converged point is taken.
        offsets[offsets < 1e-3] = 0
        for axis, weights in enumerate(1e6 - (1e6 - 1) * np.eye(len(widest))):
            self._extremes[axis] = known[(offsets * weights).max(axis=1).argmin()]
        with np.errstate(all="ignore"):
            corners = (self._extremes - self._ideal) / widest
            if abs(np.linalg.det(corners)) > 1e-12:
                intercepts = 1 / np.linalg.solve(corners, np.ones(len(widest)))
                if (intercepts > 1e-6).all():
                    return np.asarray(np.minimum(intercepts, 1) * widest)
        spans = best.max(axis=0) - self._ideal
        return np.asarray(np.where(spans > 1e-6 * widest, spans, widest))


@kernel
def _associate(points: Floats, directions: Floats) -> tuple[Ints, Floats]:
    """Each point's nearest direction, a column of unit length, and its squared distance from it."""
    niches, distances = np.empty(len(points), np.int64), np.empty(len(points))
    lengths = np.empty(directions.shape[1])
    for row in range(len(points)):
        square = 0.0
        for niche in range(len(lengths)):
            lengths[niche] = 0.0
        for objective in range(points.shape[1]):
            value = points[row, objective]
            square += value * value
            for niche in range(len(lengths)):
                lengths[niche] += value * directions[objective, niche]
        nearest = 0
        for niche in range(len(lengths)):
            nearest = niche if lengths[niche] > lengths[nearest] else nearest
        niches[row], distances[row] = nearest, square - lengths[nearest] ** 2
    return niches, distances
