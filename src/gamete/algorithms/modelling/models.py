"""A Gaussian process for each objective and constraint, and one for where evaluations fail."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gamete.core.goals import Goals
from gamete.core.pareto import front_numbers
from gamete.jit.arrays import Bools, Floats, Ints
from gamete.surrogates.gaussian_process import GaussianProcess

#: An output whose noise is above this share of its spread may have met its limit by luck.
_NOISY = 0.01

#: From points, their values and the number of an output to its model.
Fit = Callable[[Floats, Floats, int], GaussianProcess]


class Frame(NamedTuple):
    """The coordinates in which models see a point: (point - origin) @ matrix."""

    origin: Floats
    matrix: Floats
    categorical: Bools

    def __call__(self, points: Floats) -> Floats:
        return (points - self.origin) @ self.matrix


def succeeded(scores: Floats) -> Bools:
    """Which rows a model can take. It treats an infinity as a failure."""
    return np.asarray(np.isfinite(scores).all(axis=1))


class Models:
    """The models of a run's outputs, which all speak in warped values.

    Attributes:
        points, scores: Those that succeeded.
        processes: The model of each objective, and then of each constraint's output.
        limits: A row for each constraint, with its warped bounds.
        fitted: A column for each process, with its means at `points`.
        feasible: Which points meet the constraints: as observed, and a noisy one also as fitted.
        failure: A model that is 1 where evaluations failed and 0 elsewhere, if any failed.
    """

    def __init__(self, points: Floats, scores: Floats, goals: Goals, frame: Frame, fit: Fit):
        works, placed = succeeded(scores), frame(points)
        self.frame, self.objectives = frame, goals.count
        self.points, self.scores = points[works], scores[works]
        outputs = self.scores.copy()
        if goals.constraints:
            outputs[:, goals.count :] = goals.outputs_of(self.scores)[:, goals.count :]
        self.processes = [fit(placed[works], values, at) for at, values in enumerate(outputs.T)]
        limited = self.processes[goals.count :]
        pairs = zip(limited, goals.bounds, strict=True)
        self.limits = np.reshape([process.warp(bounds) for process, bounds in pairs], (-1, 2))
        self.fitted = np.column_stack([process.fitted() for process in self.processes])
        is_noisy = np.array([process.noise > _NOISY for process in limited], np.bool_)
        is_doubted = is_noisy & (self.excess(self.fitted) > 0)
        self.feasible = ((self.scores[:, goals.count :] <= 0) & ~is_doubted).all(axis=1)
        self.failure = None
        if not works.all():
            self.failure = fit(placed, np.where(works, 0.0, 1.0), -1)
            self.expect(points[~works])  # Or the doubt about them would lure the search back.

    def excess(self, means: Floats) -> Floats:
        """How far rows of means are beyond each constraint's limits."""
        limited = means[:, self.objectives :]
        return np.maximum(self.limits[:, 0] - limited, limited - self.limits[:, 1])

    def ranking(self) -> Ints:
        """The points from best to worst: the feasible first, and the rest by their excess."""
        cost = self.fitted[:, 0]
        if self.objectives > 1:
            cost = np.zeros(len(cost))
            cost[self.feasible] = front_numbers(self.fitted[self.feasible, : self.objectives])
        violation = np.maximum(self.excess(self.fitted), 0).sum(axis=1)
        return np.lexsort((cost, np.where(self.feasible, -1, violation)))

    def expect(self, points: Floats) -> None:
        """Count on evaluations at these points."""
        for process in self.processes:
            process.expect(self.frame(points))

    def predict(self, points: Floats) -> Floats:
        """A column for each process."""
        placed = self.frame(points)
        return np.array([process.predict(placed) for process in self.processes]).T

    def predict_with_deviations(self, points: Floats) -> tuple[Floats, Floats]:
        """The means and the standard deviations, with a column for each process."""
        placed = self.frame(points)
        means, deviations = np.array(
            [p.predict_with_deviations(placed) for p in self.processes]
        ).swapaxes(0, 1)
        return means.T, deviations.T
