"""How much an evaluation at a point is expected to bring."""

import math

import numpy as np

from gamete.algorithms.bayesian.improvement import VolumeImprovement, log_chance, log_improvement
from gamete.algorithms.modelling.models import Models
from gamete.core.pareto import non_dominated
from gamete.jit.arrays import Floats

#: Sampling cannot hit a narrow band, so for that it is widened to this, in warped units.
_SAMPLED_BAND = 0.2
#: The hypervolume counts up to this share of the front's extent beyond its worst values, and at
#: least up to a quantile of all values. Turns with a high one lengthen the front; the rest fill it.
_MARGIN, _QUANTILES = 0.15, (0.5, 0.5, 1.0)
#: A failure teaches the models nothing about the outputs, so its chance counts several times.
_FAILURE_WEIGHT = 5.0


class Acquisition:
    """The logarithm of the expected improvement, times the chance of success and feasibility.

    With several objectives the improvement is that of the hypervolume. A pending point is believed
    to give what the models predict, so the next point goes elsewhere.
    """

    def __init__(self, models: Models, pending: Floats) -> None:
        self.models, self._turn = models, len(models.points)
        self._reached = models.fitted[models.feasible, : models.objectives]
        self._volume: VolumeImprovement | None = None
        if len(pending):
            self.expect(pending)

    def expect(self, points: Floats) -> None:
        models = self.models
        models.expect(points)
        self._turn += len(points)
        means = models.predict(points)
        believed = means[(models.excess(means) <= 0).all(axis=1), : models.objectives]
        self._reached, self._volume = np.concatenate([self._reached, believed]), None

    def __call__(self, points: Floats, *, widened: bool = False) -> Floats:
        models = self.models
        means, deviations = models.predict_with_deviations(points)
        total = (self._improvement if models.objectives == 1 else self._growth)(means, deviations)
        if len(models.limits):
            low, high = models.limits.T
            slack = np.maximum(_SAMPLED_BAND - (high - low), 0) / 2 if widened else 0.0
            limited = means[:, models.objectives :], deviations[:, models.objectives :]
            total += log_chance(*limited, low - slack, high + slack).sum(axis=1)
        if failure := models.failure:
            level, doubt = failure.predict_with_deviations(models.frame(points))
            border = failure.warp(np.array([0.0, 1.0])).mean()
            chance = log_chance(level, np.hypot(doubt, failure.noise), -math.inf, border)
            total += _FAILURE_WEIGHT * chance
        return np.fmax(total, -1e300)

    def _improvement(self, means: Floats, deviations: Floats) -> Floats:
        best = self._reached.min() if len(self._reached) else self.models.fitted[:, 0].max()
        gain = log_improvement(means[:, 0], deviations[:, 0], best)
        # Where the model is already surer than one noisy value, another teaches it little
        # (the augmented expected improvement of Huang and others, 2006).
        ratios = deviations[:, 0] / self.models.processes[0].noise
        return np.asarray(gain + np.log(-np.expm1(-np.log1p(ratios**2) / 2)))

    def _growth(self, means: Floats, deviations: Floats) -> Floats:
        if not len(self._reached):
            return np.zeros(len(means))
        if self._volume is None:
            front = self._unwarped(self._reached[non_dominated(self._reached)])
            ideal, nadir = front.min(axis=0), front.max(axis=0)
            quantile = _QUANTILES[self._turn % len(_QUANTILES)]
            typical = np.quantile(self.models.scores[:, : len(ideal)], quantile, axis=0)
            reference = np.maximum(nadir + _MARGIN * (nadir - ideal), typical)
            self._volume = VolumeImprovement(front, reference + 0.01 * (reference - ideal))
        count = self.models.objectives
        values = self._unwarped(means)
        doubts = values - self._unwarped(means[:, :count] - deviations[:, :count])
        # The last term ranks points so poor that the volume rounds to 0.
        volumes = self._volume(values, np.maximum(doubts, 1e-300))
        return np.asarray(np.log(np.maximum(volumes, 1e-300)) - 1e-6 * means[:, :count].sum(axis=1))

    def _unwarped(self, means: Floats) -> Floats:
        pairs = zip(self.models.processes[: self.models.objectives], means.T, strict=False)
        return np.column_stack([process.unwarp(column) for process, column in pairs])
