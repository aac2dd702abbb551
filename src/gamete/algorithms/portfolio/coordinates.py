"""A global search along each axis, for a function that is a sum of one term a gene.

It is Brent-STEP (Baudiš and Pošík, 2015): refine a dip whose parabola promises a new best, and
otherwise halve the interval in which a new best would need the gentlest curve.
"""

import numpy as np

from gamete.algorithms.portfolio.line_search import vertex
from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.records import Record, record

_MOST_TRIALS = 400
_FINEST = 1e-12


@record
class Sweep(Record):
    trials: int  # On each axis.
    gained_at: int
    value: float
    spread: float


class Coordinates:
    """Each round tries one new place on every axis, all from the best point so far."""

    def __init__(self, context: Context, axes: int) -> None:
        self._sweep = context.record("sweep", Sweep())
        self._point = context.array("point", axes)
        # One row a trial, sorted by place; a height is measured from the best on its axis.
        self._places, self._heights = (
            context.array(name, (_MOST_TRIALS, axes)) for name in ("places", "heights")
        )

    def begin(self, point: Floats, value: float) -> None:
        self._point[:] = self._places[0] = point
        self._heights[0] = 0
        self._sweep.trials, self._sweep.gained_at, self._sweep.value = 1, 0, value

    def offer(self) -> Floats:
        """The best point, which combines the last round's gains, and then one trial an axis."""
        points = np.tile(self._point, (len(self._point) + 1, 1))
        np.fill_diagonal(points[1:], self._next_places())
        return points

    def _next_places(self) -> Floats:
        count, axes = self._sweep.trials, np.arange(len(self._point))
        if count < 3:
            end = count - 1.0
            return np.where(self._places[0 if count == 1 else count - 1] == end, 0.5, end)
        x, y = self._places[:count], self._heights[:count]
        wanted = 1e-13 * abs(self._sweep.value) + 1e-300
        widths = np.diff(x, axis=0)
        roots = np.sqrt(y + wanted + 1e-9 * np.median(y, axis=0))
        difficulty = np.where(widths > _FINEST, (roots[:-1] + roots[1:]) / widths, np.inf)
        easiest = np.argmin(difficulty, axis=0)
        halves = x[easiest, axes] + widths[easiest, axes] / 2

        triples = [np.array([a[:-2], a[1:-1], a[2:]]) for a in (x, y)]
        places, depths = vertex(*triples)
        dips = (y[1:-1] <= np.minimum(y[:-2], y[2:])) & (np.abs(places - x[1:-1]) > _FINEST)
        depths = np.where(dips, depths, np.inf)
        dip = np.argmin(depths, axis=0)
        place, depth = places[dip, axes], depths[dip, axes]
        # A parabola with one far foot creeps. A golden step into the wide side brings it in.
        left, right = widths[dip, axes], widths[dip + 1, axes]
        lopsided = (np.maximum(left, right) > 8 * np.minimum(left, right)) & (count % 2 == 0)
        reach = np.sqrt(left * right) * np.sign(right - left)
        place = np.where(lopsided, x[dip + 1, axes] + reach, place)
        refines = (depth < -wanted) | ((count % 5 == 0) & (depth < np.inf) & (y[dip + 1, axes] > 0))
        return np.asarray(np.where(refines, place, halves))

    def learn(self, points: Floats, scores: Floats) -> bool:
        """Take in a round. False once there is nothing more to gain."""
        sweep, count, axes = self._sweep, self._sweep.trials, np.arange(len(self._point))
        value, changes = scores[0, 0], scores[1:, 0] - scores[0, 0]
        noise = 1e-9 * (abs(value) + abs(sweep.value) + sweep.spread)
        if not np.isfinite(changes).all() or abs(value - sweep.value) > noise:
            return False  # The gains did not add up, so the function is no such sum.
        x, y = self._places[: count + 1], self._heights[: count + 1]
        x[count], y[count] = np.diag(points[1:]), changes
        gains = np.minimum(changes, 0)
        self._point[gains < 0] = x[count, gains < 0]
        order = np.argsort(x, axis=0)
        x[:], y[:] = x[order, axes], y[order, axes] - gains
        sweep.trials, sweep.value, sweep.spread = count + 1, value + gains.sum(), -gains.sum()
        if sweep.spread > 1e-12 * abs(value):
            sweep.gained_at = count
        # Many dips mean that a better one may yet be hidden.
        dips = (y[1:-1] < np.minimum(y[:-2], y[2:])) & (y[1:-1] > 1e-9 * y.max(axis=0))
        patience = 25 + sweep.gained_at if dips.any() else 6
        return bool(sweep.trials < _MOST_TRIALS and count - sweep.gained_at < patience)
