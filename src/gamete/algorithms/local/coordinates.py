"""A global search along each axis, which finds dips that a descent cannot see.

It is Brent-STEP (Baudiš and Pošík, 2015): refine a dip whose parabola promises a new best, and
otherwise halve the interval in which a new best would need the gentlest curve. What it has
seen along one axis is taken to hold while the others move, which is nearly true where the genes
are weakly coupled. Where they are not, it gains little and soon stops.
"""

import numpy as np

from gamete.algorithms.local.line_search import vertex
from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.records import Record, record

_FEWEST_TRIALS, _MOST_TRIALS = 18, 400
_PATIENCE = 35
_CLOSE = 0.5  # Of an axis's typical height.
_TRIALS_A_STEP = 4  # Gains come seldom, so one trial says little of how well it goes.
_FINEST = 1e-12
_WORTHWHILE = 1e-4  # What a new dip should gain, as a share of its axis's typical height.
_RESOLUTION = 1e-13  # Of the value.


@record
class Sweep(Record):
    trials: int  # On each axis. 0 when it has stopped.
    gained_at: int
    is_promising: int  # Most axes have another dip that is nearly as deep.
    value: float
    combines: int  # Whether the point joins several gains, and is yet to be evaluated.
    single_axis: int  # That of the largest of them.


class CoordinateSearch:
    """Each round tries one new place on every axis, all from the best point so far."""

    def __init__(self, context: Context, axes: int) -> None:
        self._sweep = context.record("sweep", Sweep())
        self.point, self._before = (context.array(name, axes) for name in ("point", "before"))
        self._ends = context.array("ends", (2, axes))
        # One row a trial, sorted by place; a height is measured from the best on its axis.
        self._places, self._heights = (
            context.array(name, (_MOST_TRIALS, axes)) for name in ("places", "heights")
        )

    @property
    def is_running(self) -> bool:
        return self._sweep.trials > 0

    @property
    def is_between_steps(self) -> bool:
        sweep = self._sweep
        ends_step = sweep.trials > _FEWEST_TRIALS and sweep.trials % _TRIALS_A_STEP == 0
        return not sweep.trials or (ends_step and not (sweep.combines or sweep.is_promising))

    def begin(self, point: Floats, value: float, reach: Floats) -> None:
        """Search up to `reach` from an evaluated point."""
        self._ends[:] = np.clip([point - reach, point + reach], 0, 1)
        sweep = self._sweep
        self.point[:] = self._places[0] = point
        self._heights[0] = 0
        sweep.trials, sweep.gained_at, sweep.value, sweep.combines = 1, 0, value, 0

    def follow(self, point: Floats, value: float) -> None:
        """Go on from a better point that is near its own."""
        count, axes = self._sweep.trials, np.arange(len(point))
        nearest = np.abs(self._places[:count] - point).argmin(axis=0)
        self._places[nearest, axes], self._heights[nearest, axes] = point, 0
        self.point[:], self._sweep.value = point, value

    def offer(self) -> Floats:
        if self._sweep.combines:
            return self.point[None]
        points = np.tile(self.point, (len(self.point), 1))
        np.fill_diagonal(points, self._next_places())
        return points

    def _next_places(self) -> Floats:
        count, axes = self._sweep.trials, np.arange(len(self.point))
        if count < 3:
            end, middle = self._ends[count - 1], self._ends.mean(axis=0)
            return np.asarray(
                np.where(self._places[0 if count == 1 else count - 1] == end, middle, end)
            )
        x, y = self._places[:count], self._heights[:count]
        wanted = _WORTHWHILE * np.median(y, axis=0) + 1e-300
        widths = np.diff(x, axis=0)
        roots = np.sqrt(y + wanted)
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
        # Once new dips have become rare, every other round refines those that it has.
        is_fine = count - self._sweep.gained_at > 10 and count % 2
        resolution = _RESOLUTION * abs(self._sweep.value) if is_fine else wanted
        refines = (depth < -resolution) | (
            (count % 5 == 0) & (depth < np.inf) & (y[dip + 1, axes] > 0)
        )
        return np.asarray(np.where(refines, place, halves))

    def learn(self, points: Floats, values: Floats) -> None:
        """Take in the round on offer."""
        sweep, count, axes = self._sweep, self._sweep.trials, np.arange(len(self.point))
        if sweep.combines:
            return self._learn_combination(values[0, 0])
        x, y = self._places[: count + 1], self._heights[: count + 1]
        changes = values[:, 0] - sweep.value
        changes = np.where(np.abs(changes) < 1e100, changes, 2 * y[:count].max() + abs(sweep.value))
        x[count], y[count] = np.diag(points), changes
        gains, self._before[:] = np.minimum(changes, 0), self.point
        self.point[gains < 0] = x[count, gains < 0]
        order = np.argsort(x, axis=0)
        x[:], y[:] = x[order, axes], y[order, axes] - gains
        sweep.trials, sweep.combines = count + 1, int((gains < 0).sum() > 1)
        sweep.single_axis = int(gains.argmin())
        sweep.value += gains.min()
        if (gains < -_WORTHWHILE * np.median(y, axis=0)).any():
            sweep.gained_at = count
        # Many dips mean that a better one may yet be hidden.
        dips = (y[1:-1] < np.minimum(y[:-2], y[2:])) & (y[1:-1] > 1e-9 * y.max(axis=0))
        patience = _PATIENCE + sweep.gained_at if dips.any() else _FEWEST_TRIALS
        has_rival = (dips & (y[1:-1] < _CLOSE * np.median(y, axis=0))).any(axis=0)
        sweep.is_promising = int(has_rival.mean() > 0.5 and count - sweep.gained_at < _PATIENCE)
        if sweep.trials == _MOST_TRIALS or count - sweep.gained_at >= patience:
            sweep.trials = sweep.combines = 0
        return None

    def _learn_combination(self, value: float) -> None:
        sweep = self._sweep
        sweep.combines = 0
        if value <= sweep.value:
            sweep.value = value
            return
        self._before[sweep.single_axis] = self.point[sweep.single_axis]
        self.follow(self._before, sweep.value)
