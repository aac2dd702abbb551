"""Sequential quadratic programming (Powell, 1978) on differences that are sized by the noise.

Without constraints it is the BFGS quasi-Newton method within bounds. It takes short forward
differences while its gains stand well above the noise. At the start, after a failed step and near
the noise it takes long central ones, which also measure the curvatures and the noise itself.
"""

import math

import numpy as np

from gamete.algorithms.local import differences
from gamete.algorithms.local.line_search import LineSearch
from gamete.algorithms.local.local_model import LocalModel
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Bools, Floats
from gamete.jit.records import Record, record

_STOPPED, _START, _CENTRAL, _FORWARD, _LINE = range(5)
# Distances are in units of the spread that the descent began with.
_FIRST_DIFFERENCE, _FIRST_STRIDE, _CRAWL = 0.1, 1.5, 0.06
_FINEST = 1e-13  # Of the box's width.
_MOST_SETBACKS = 3
_FIRST_STEPS = 3  # Fewer say nothing of how well a descent goes.
#: The first Hessian is made this much softer: BFGS mends a curvature that is too low at once, and
#: one that is too high slowly. One that has a shape to go on needs less of that.
_SOFTNESS, _SOFTNESS_WITH_SHAPE = 0.02, 0.3


@record
class SQPState(Record):
    stage: int
    was_central: int
    steps: int
    has_secant: int
    setbacks: int  # Failed steps, less half of each good one since.
    rival: float  # The best cost known at the start.
    stride: float  # The length of recent steps.
    gain: float  # That of recent steps.
    softness: float
    noisy_cost: float  # The size of the cost when the noise was measured.
    moved: float  # In this window of steps.
    gained: float
    gained_before: float
    slow_windows: int


class SQP:
    """A row of *values* is the cost and then the constrained outputs."""

    def __init__(self, task: Task, context: Context, axes: int) -> None:
        self._window = max(5, axes // 2 + 1)  # Steps between two looks at the progress.
        self._descent = context.record("descent", SQPState())
        self.point, self._units, self._direction, self._step = (
            context.array(name, axes) for name in ("point", "units", "direction", "step")
        )
        self._movable = context.array("movable", axes, np.bool_)
        self._steps = context.array("differences", (axes, axes))
        self.values, self._noise = (
            context.array(name, len(task.goals.names)) for name in ("values", "noise")
        )
        self._model = LocalModel(task.goals, context.within("model"), axes)
        width = axes + len(self.values)
        self._line = LineSearch(
            context.within("line"), task.concurrency, width, len(self.values) > 1
        )
        self.largest_round = max(2 * axes + differences.NOISE_POINTS, self._line.width)

    @property
    def is_running(self) -> bool:
        return self._descent.stage != _STOPPED

    @property
    def is_between_steps(self) -> bool:
        descent = self._descent
        return not self.is_running or (descent.stage != _LINE and descent.steps >= _FIRST_STEPS)

    def is_outrun_by(self, cost: float) -> bool:
        return bool(cost < self.values[0] - 3 * self._descent.gain)

    def begin(
        self, point: Floats, values: Floats | None, spread: Floats, movable: Bools, rival: float
    ) -> None:
        """Descend from a point. A minimum that cannot beat `rival` is left rough.

        Args:
            values: The point's, or None if it is yet to be evaluated.
            spread: A root of the covariance matrix of sensible first steps.
        """
        descent = self._descent
        descent.as_array()[:] = 0
        descent.rival, descent.stage = rival, _START
        self.point[:], self._movable[:], self._noise[:] = point, movable, 0
        self._units[:] = np.linalg.norm(spread, axis=1)
        has_shape = np.linalg.cond(spread / self._units[:, None]) > 5
        descent.softness = _SOFTNESS_WITH_SHAPE if has_shape else _SOFTNESS
        inverse = np.linalg.inv(spread)
        hessian = inverse.T @ inverse
        self._model.begin(np.where(np.outer(movable, movable), hessian, np.diag(np.diag(hessian))))
        if values is not None:
            self._start_from(values)

    def offer(self) -> Floats:
        stage, steps = self._descent.stage, self._steps[: self._movable.sum()]
        if stage == _LINE:
            return (self.point + self._line.lengths()[:, None] * self._direction).clip(0, 1)
        if stage == _FORWARD:
            return (self.point + steps).clip(0, 1)
        return (
            differences.central_points(self.point, steps) if stage == _CENTRAL else self.point[None]
        )

    def learn(self, points: Floats, values: Floats) -> None:
        """Take in the round on offer."""
        stage = self._descent.stage
        if stage == _START:
            self.point[:] = points[0]
            self._start_from(values[0])
        elif stage == _LINE:
            self._learn_line(points, values)
        else:
            self._learn_differences(points, values - self.values)

    def _start_from(self, values: Floats) -> None:
        self.values[:] = values
        if np.isfinite(values).all() and self._movable.any():
            self._plan_differences(_CENTRAL, _FIRST_DIFFERENCE**2 / 2)
        else:
            self._descent.stage = _STOPPED

    def _cost_noise(self) -> float:
        """Noise is taken to shrink with the cost, as rounding does, until it is measured again."""
        size = abs(self.values[0])
        shrunk = min(1.0, size / self._descent.noisy_cost) if self._descent.noisy_cost else 1.0
        return float(max(self._noise[0] * shrunk, 2e-16 * size))

    def _plan_differences(self, stage: int, rise: float) -> None:
        shortest, longest = _FINEST, math.inf
        if self._model.is_constrained and self._descent.steps:
            # The Hessian says nothing of the constraints' own curvatures, or of their noise.
            slopes = np.abs(self._model.gradients[1:]).max(axis=1)
            noise = self._noise[1:] + 2e-16 * np.abs(self.values[1:])
            blur = float(np.max(noise / slopes, where=slopes > 0, initial=_FINEST))
            stride = self._descent.stride * self._units.max()
            shortest = max(math.sqrt(blur * stride), 30 * blur)
            longest = max(shortest, stride * (0.3 if stage == _CENTRAL else 0.01))
        arguments = self.point, self._model.hessian, self._movable, rise, (shortest, longest)
        steps = differences.conjugate_steps(*arguments)
        self._steps[: len(steps)] = steps
        self._descent.stage = stage if np.isfinite(steps).all() else _STOPPED

    def _learn_differences(self, points: Floats, changes: Floats) -> None:
        descent, model, movable = self._descent, self._model, self._movable
        steps = self._steps[: movable.sum()]
        descent.was_central = descent.stage == _CENTRAL
        if descent.was_central:
            slopes, curvatures, self._noise[:] = differences.read_central(
                self.point, steps, changes
            )
            descent.noisy_cost = abs(self.values[0])
        else:
            steps, slopes = points - self.point, changes
            if not model.is_constrained:
                slopes[:, 0] -= ((steps @ model.hessian) * steps).sum(axis=1) / 2
        if not np.abs(slopes).max() < 1e100:
            return self._set_back()
        gradients = np.zeros_like(model.gradients)
        gradients[:, movable] = _solve(steps[:, movable], slopes).T
        if descent.has_secant and descent.steps == 1 and not model.is_constrained:
            model.hessian *= descent.softness
        model.update(gradients, self._step if descent.has_secant else None)
        descent.has_secant = 0
        if descent.was_central:
            self._take_curvatures(steps, slopes[:, 0], model.lagrangian(curvatures))
        return self._aim()

    def _take_curvatures(self, steps: Floats, slopes: Floats, measured: Floats) -> None:
        hessian, is_first = self._model.hessian, not self._descent.gain
        lengths = np.abs(steps / self._units).max(axis=1)
        if is_first:
            # Where it finds little curvature, it assumes what keeps the first step in bounds.
            typical = np.abs(slopes).max() * (1 if self._model.is_constrained else 1e-3)
            least = np.maximum(np.abs(slopes), typical or 1.0) * lengths / _FIRST_STRIDE
            self._descent.gain = float(np.linalg.norm(slopes) / _FIRST_DIFFERENCE) or 1e-300
            hessian *= np.fmax(measured, least).max() / _FIRST_DIFFERENCE**2
        else:
            least = np.maximum(0.1 * ((steps @ hessian) * steps).sum(axis=1), 2 * self._noise[0])
        self._model.set_curvatures(steps, np.fmax(measured, least))

    def _aim(self) -> None:
        descent, model, cost = self._descent, self._model, self.values[0]
        found = model.best_step(self.point, self.values)
        if found is None:
            return self._set_back()
        self._direction[:], slope = found
        self._direction *= self._movable
        reach = np.abs(self._direction).max()
        if not model.is_constrained or not model.excess(self.values).any():
            is_hopeless = descent.steps > 2 and -slope < 0.003 * (cost - descent.rival)
            is_exact = -slope <= 1e-14 * abs(cost) or reach < _FINEST
            is_sure = descent.was_central or descent.gain < 1e-9 * abs(cost)
            if is_hopeless or (is_exact and is_sure):
                descent.stage = _STOPPED
                return None
        is_blurred = -slope < 2 * self._cost_noise() and not model.is_constrained
        if is_blurred or not (slope < 0 and reach >= _FINEST):
            return self._set_back()
        stride = max(2.5 * descent.stride, _FIRST_STRIDE * (descent.steps < 2))
        length = min(1.0, stride / np.abs(self._direction / self._units).max())
        shortest = max(_FINEST / reach, self._cost_noise() / -slope)
        if model.is_constrained:
            self._line.begin(1.0, slope, min(shortest, 0.01), 1)
        else:
            self._line.begin(length, slope, shortest, 5)
        descent.stage = _LINE
        return None

    def _set_back(self) -> None:
        """Go on with central differences, which are longer each time."""
        descent = self._descent
        descent.setbacks, descent.has_secant = descent.setbacks + 2, 0
        if descent.setbacks >= 2 * _MOST_SETBACKS or not descent.gain:
            descent.stage = _STOPPED
            return
        rise = max(0.01 * descent.gain, 30 * self._cost_noise())
        self._plan_differences(_CENTRAL, rise * (30 if descent.was_central else 1))

    def _learn_line(self, points: Floats, values: Floats) -> None:
        descent, model, axes = self._descent, self._model, len(self.point)
        changes = model.merit(values) - model.merit(self.values)
        if self._line.learn(changes, np.hstack([points, values])):
            return None
        change, reached = self._line.best()
        if not change < 0:
            return self._set_back()
        self._step[:] = (reached[:axes] - self.point) * self._movable
        if model.is_constrained:
            model.note_errors(self._step, reached[axes:] - self.values, self._noise)
        self.point[:], self.values[:] = reached[:axes], reached[axes:]
        distance = float(np.abs(self._step / self._units).max())
        descent.stride = max(distance, 0.7 * descent.stride)
        descent.gain = max(-change, 0.1 * descent.gain) if descent.steps else -change
        descent.moved, descent.gained = descent.moved + distance, descent.gained - change
        descent.has_secant, descent.steps = 1, descent.steps + 1
        descent.setbacks = max(0, descent.setbacks - 1)
        noise = self._cost_noise()
        if descent.steps % self._window == 0 and self._crawls():
            descent.stage = _STOPPED
        elif descent.gain > 100 * noise:
            self._plan_differences(_FORWARD, max(2 * noise, 1e-12 * descent.gain))
        else:
            self._plan_differences(_CENTRAL, 30 * noise)
        return None

    def _crawls(self) -> bool:
        """Whether the last steps went nowhere and yet are not converging, as on a kink."""
        descent = self._descent
        is_slow = descent.moved < _CRAWL and descent.gained > 0.3 * descent.gained_before
        descent.slow_windows = descent.slow_windows + 1 if is_slow else 0
        descent.gained_before, descent.gained, descent.moved = descent.gained, 0, 0
        return descent.slow_windows >= 2 + self._model.is_constrained


def _solve(steps: Floats, slopes: Floats) -> Floats:
    """The gradients. A repair may have left the steps in fewer dimensions than there are axes."""
    lengths = np.abs(steps).max(axis=1, keepdims=True) + 1e-300
    try:
        return np.asarray(np.linalg.solve(steps / lengths, slopes / lengths))
    except np.linalg.LinAlgError:
        return np.asarray(np.linalg.lstsq(steps / lengths, slopes / lengths, rcond=1e-10)[0])
