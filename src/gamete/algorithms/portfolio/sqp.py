"""Sequential quadratic programming (Powell, 1978) on finite differences.

Without constraints it is the BFGS quasi-Newton method within bounds. It settles a smooth problem in
a few hundred evaluations, and gives up quickly on any other.
"""

import numpy as np

from gamete.algorithms.portfolio.line_search import LineSearch
from gamete.algorithms.portfolio.local_model import LocalModel
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.records import Record, record

#: A descent that has come this far, in widths of the box, is following more than a ripple.
FAR = 0.3
_FIRST_STRIDE = 0.2
# How differences are taken, and their steps. COARSE is for rounded or slightly noisy values.
_FORWARD, _CENTRAL, _COARSE = range(3)
_STEPS = (1e-8, 1e-7, 1e-3)
_KINKED_TRIALS = 3.5  # A line that is like a parabola needs about two.


@record
class Descent(Record):
    thorough: int  # Whether to expect a narrow valley, and search each line closely.
    rival: float  # The best value known at the start.
    on_line: int  # Whether the round under way is on the line, and not of differences.
    differences: int
    steps: int
    has_secant: int
    travelled: float
    stride: float  # The length of recent steps.
    gained: float  # In this window of steps.
    gained_before: float
    travelled_before: float
    crawling: int
    trials: int  # On the lines of this window.
    rough_windows: int
    kinked: int
    converged: int
    first_value: float
    first_slope: float
    level: int  # Whether the first differences were all zero.


class SQP:
    def __init__(self, task: Task, context: Context, axes: int) -> None:
        self._constrained = bool(task.goals.constraints)
        self._window = max(5, axes // 2 + 1)  # Steps between two looks at the progress.
        self.descent = context.record("descent", Descent())
        names = "point", "start", "rival point", "direction", "step"
        self.point, self._start, self._rival_point, self._direction, self._step = (
            context.array(name, axes) for name in names
        )
        self._scores = context.array("scores", len(task.goals.names))
        self._model = LocalModel(task.goals, context.within("model"), axes)
        self._line = LineSearch(context.within("line"), task.concurrency, len(self._scores))
        self.hessian = self._model.hessian

    def begin(
        self, point: Floats, scores: Floats, rival_point: Floats, rival: float, *, thorough: bool
    ) -> None:
        """Descend from an evaluated point. A minimum that cannot beat the rival is left rough."""
        self.descent.as_array()[:] = 0
        self.descent.thorough, self.descent.rival = thorough, rival
        self.point[:], self._scores[:], self._rival_point[:] = point, scores, rival_point
        self._start[:], self.descent.first_value = point, scores[0]

    def kept_promise(self) -> float:
        """The gain, as a share of what the first slope promised over the distance covered.

        It is 1/2 in a round bowl, far less among ripples, and more in a well with a flat rim.
        """
        promised = self.descent.first_slope * np.linalg.norm(self.point - self._start)
        return float((self.descent.first_value - self._scores[0]) / promised)

    def offer(self) -> Floats:
        descent = self.descent
        if descent.on_line:
            return self._along(self._line.lengths())
        step = np.full(len(self.point), _STEPS[descent.differences])
        if descent.differences != _FORWARD:
            return np.asarray(self.point + np.vstack([np.diag(step), np.diag(-step)])).clip(0, 1)
        if descent.steps > 1:  # Balance the error of rounding against that of curvature.
            balanced = np.sqrt(4e-16 * abs(self._scores[0]) / np.diag(self.hessian))
            step = np.fmax(np.fmin(balanced, step), 1e-10)
        return np.asarray(self.point + np.diag(np.where(self.point + step > 1, -step, step)))

    def learn(self, points: Floats, scores: Floats) -> bool:
        """Take in a round. False once there is nothing more to gain."""
        descent, axes = self.descent, len(self.point)
        if descent.on_line:
            return self._learn_line(scores)
        central = descent.differences != _FORWARD
        run = np.diag(points[:axes] - (points[axes:] if central else self.point))
        gradients = (scores[:axes] - (scores[axes:] if central else self._scores)).T / run
        if not np.abs(gradients).max() < 1e150:
            return False
        if not descent.steps:
            descent.first_slope = float(np.linalg.norm(gradients[0]))
            descent.level |= not descent.first_slope
            self._model.begin(gradients, _FIRST_STRIDE)
        softness = (1e-4 if descent.thorough else 0.3) if descent.steps == 1 else None
        self._model.update(gradients, self._step if descent.has_secant else None, softness)
        descent.has_secant = 0
        return self._aim()

    def _aim(self) -> bool:
        descent, value = self.descent, self._scores[0]
        found = self._model.best_step(self.point, self._scores)
        if found is None:
            return self._look_closer()
        self._direction[:], slope = found
        reach, behind = np.abs(self._direction).max(), value - descent.rival
        if (self._scores[1:] <= 0).all():
            hopeless = descent.steps > 2 and -slope < 0.003 * behind
            beaten_path = behind >= 0 and np.abs(self.point - self._rival_point).max() < 0.02
            if hopeless or (beaten_path and not descent.thorough):
                descent.converged = 1
                return False
            if -slope <= 1e-14 * abs(value) or reach < 1e-13:
                return self._look_closer(converged=True)
        if not slope < 0:
            return self._look_closer()
        stride = max(2.5 * descent.stride, _FIRST_STRIDE * (descent.steps < 2))
        length = 1.0 if self._constrained else min(1.0, stride / reach)
        rounds = 1 if self._constrained else 5 if descent.thorough else 3
        self._line.begin(length, slope, 1e-3 * _STEPS[descent.differences] / reach, rounds)
        descent.on_line = 1
        return True

    def _look_closer(self, *, converged: bool = False) -> bool:
        """Go on with better differences, if there are any left."""
        descent = self.descent
        descent.on_line = descent.has_secant = 0
        if descent.differences != _FORWARD:
            descent.converged = converged
            return False
        descent.differences = _COARSE if descent.travelled < _STEPS[_COARSE] else _CENTRAL
        return True

    def _along(self, lengths: Floats) -> Floats:
        return np.clip(self.point + lengths[:, None] * self._direction, 0, 1)

    def _learn_line(self, scores: Floats) -> bool:
        descent, merit = self.descent, self._model.merit
        if self._line.learn(merit(scores) - merit(self._scores), scores):
            return True
        length, change, scores = self._line.best()
        if not change < 0:
            return self._look_closer()
        reached = self._along(np.array([length]))[0]
        self._step[:], self.point[:], self._scores[:] = reached - self.point, reached, scores
        distance = float(np.abs(self._step).max())
        descent.stride = max(distance, 0.7 * descent.stride)
        descent.travelled, descent.gained = descent.travelled + distance, descent.gained - change
        descent.on_line, descent.has_secant, descent.steps = 0, 1, descent.steps + 1
        descent.trials += self._line.rounds
        if descent.differences == _FORWARD and descent.stride < 10 * _STEPS[_FORWARD]:
            return self._look_closer()
        ends_window = descent.steps % self._window == 0
        if ends_window and self._meets_kinks():
            return False
        if ends_window and self._crawls():
            return descent.travelled > FAR and self._look_closer()
        return descent.steps < 40 + 16 * len(reached)

    def _meets_kinks(self) -> bool:
        """Whether line after line is unlike a parabola, although the curvature should be known."""
        descent = self.descent
        is_rough = descent.trials > _KINKED_TRIALS * self._window and not self._constrained
        descent.trials, descent.rough_windows = 0, descent.rough_windows + 1 if is_rough else 0
        descent.kinked = descent.rough_windows >= 2 and descent.steps > 2 * self._window
        return bool(descent.kinked)

    def _crawls(self) -> bool:
        """Whether the last few steps went nowhere and yet are not converging, as on a kink."""
        descent = self.descent
        stays = descent.travelled - descent.travelled_before < 0.01
        crawls = stays and descent.gained > 0.3 * descent.gained_before
        descent.crawling = descent.crawling + 1 if crawls else 0
        descent.travelled_before, descent.gained_before = descent.travelled, descent.gained
        descent.gained = 0
        return descent.crawling >= (1 + (descent.travelled > FAR) + 2 * self._constrained)
