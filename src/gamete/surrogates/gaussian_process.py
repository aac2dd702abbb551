"""Gaussian process regression of one output, which learns its warp, noise and length scales."""

import math

import numpy as np
from scipy.linalg import blas, lapack
from scipy.optimize import minimize

from gamete.jit.arrays import Bools, Floats
from gamete.surrogates import covariance
from gamete.surrogates.covariance import NOISE, QUADRATIC
from gamete.surrogates.priors import Prior
from gamete.surrogates.warping import Warps

_JITTER = 1e-13
#: Tuning starts where it last ended, so a few steps will do.
_TUNING = {"maxfun": 12, "maxls": 5, "ftol": 1e-4, "gtol": 0.1}
#: The logarithm of a weight at which the quadratic part all but stands alone.
_BOWL = 10.0


class GaussianProcess:
    """Predictions are of the warped output, which `warp` and `unwarp` convert.

    Args:
        points: Centred, and about as far apart as in a unit box.
        values: Finite, one for each point.
        logs: The logarithms of the hyperparameters, as in `covariance`.
        tune: Move `logs`, in place, towards their likeliest values.
    """

    def __init__(
        self,
        points: Floats,
        values: Floats,
        categorical: Bools,
        logs: Floats,
        prior: Prior,
        *,
        tune: bool,
    ) -> None:
        self._points, self._categorical, self._prior = points, categorical, prior
        self._columns = self._expected = np.ascontiguousarray(points.T)
        self._warps = Warps(values)
        self._targets = np.ones((len(values), len(self._warps.log_slopes) + 1), order="F")
        self._targets[:, :-1] = self._warps.warped
        self._logs, self._misfit = np.full_like(logs, math.nan), math.nan
        if tune and self._warps.warped.any():
            self._tune(logs)
        self._condition(logs)

    def _tune(self, logs: Floats) -> None:
        # A bowl under no warp is a peak of the likelihood that no slope leads to.
        bowl = logs.copy()
        bowl[QUADRATIC] = min(max(logs[QUADRATIC] + 2, _BOWL), self._prior.bounds[QUADRATIC][1])
        start = min(bowl, logs, key=lambda at: self._condition(at) + self._prior.penalty(at)[0])
        settings = {"method": "L-BFGS-B", "bounds": self._prior.bounds, "options": _TUNING}
        found = minimize(self.loss, start, jac=True, **settings).x
        logs[:] = found if np.isfinite(found).all() else logs

    def loss(self, logs: Floats) -> tuple[float, Floats]:
        """Take these hyperparameters. Give their negative log posterior, and its gradient."""
        misfit, (penalty, slopes) = self._condition(logs), self._prior.penalty(logs)
        inverse, alpha = lapack.dpotri(self._factor)[0].T, self._alpha / math.sqrt(self._amplitude)
        data = self._points, self._columns, self._categorical
        return misfit + penalty, slopes + covariance.gradient(*data, self._weights, inverse, alpha)

    def _condition(self, logs: Floats) -> float:
        """Take the likeliest warp, level and amplitude, and give the negative log likelihood."""
        if (logs == self._logs).all():
            return self._misfit
        self._logs, self._weights, count = logs.copy(), np.exp(logs), len(self._points)
        self._factor = self._factorise(self._points, self._columns)
        solved = blas.dtrsm(1.0, self._factor, self._targets, trans_a=1)
        ones = solved[:, -1]
        levels = ones @ solved[:, :-1] / (ones @ ones)
        residuals = solved[:, :-1] - ones[:, None] * levels
        amplitudes = np.einsum("ij,ij->j", residuals, residuals) / count
        amplitudes[amplitudes <= 0] = 1e-4  # All values are equal, and others may differ a little.
        misfits = count / 2 * np.log(amplitudes) - self._warps.log_slopes
        misfits += self._prior.warp_penalties
        best = self._warp = int(misfits.argmin())
        self._level, self._amplitude = levels[best], amplitudes[best]
        self._alpha = blas.dtrsv(self._factor, residuals[:, best])
        self._misfit = float(misfits[best] + np.log(self._factor.diagonal()).sum())
        return self._misfit

    def _factorise(self, points: Floats, columns: Floats) -> Floats:
        """The upper Cholesky factor, with as little added to the diagonal as rounding allows."""
        matrix = covariance.covariances(points, columns, self._categorical, self._weights)
        diagonal = matrix.reshape(-1)[:: len(matrix) + 1]
        jitter = _JITTER * diagonal
        diagonal += self._weights[NOISE]
        for growth in 1, 1e2, 1e4, 1e8, 1e13:
            diagonal += growth * jitter
            factor, failed = lapack.dpotrf(matrix.T)
            if not failed:
                break
        return np.asarray(factor)

    @property
    def noise(self) -> float:
        """The standard deviation of one warped value."""
        return math.sqrt(self._amplitude * self._weights[NOISE])

    def fitted(self) -> Floats:
        """The means at the model's own points."""
        return np.asarray(self._warps.warped[:, self._warp] - self._weights[NOISE] * self._alpha)

    def expect(self, points: Floats) -> None:
        """Be as sure at these points as if they had been evaluated, and keep every mean."""
        self._expected = np.ascontiguousarray(np.hstack([self._expected, points.T]))
        self._factor = self._factorise(np.ascontiguousarray(self._expected.T), self._expected)

    def predict(self, points: Floats) -> Floats:
        """The means."""
        between = covariance.covariances(points, self._columns, self._categorical, self._weights)
        return np.asarray(self._level + between @ self._alpha)

    def predict_with_deviations(self, points: Floats) -> tuple[Floats, Floats]:
        """The means and the standard deviations, without noise."""
        between = covariance.covariances(points, self._expected, self._categorical, self._weights)
        means = self._level + between[:, : len(self._alpha)] @ self._alpha
        solved = blas.dtrsm(1.0, self._factor, between.T, trans_a=1, overwrite_b=1)
        before = covariance.variances(points, self._categorical, self._weights)
        left = np.maximum(before - np.einsum("ij,ij->j", solved, solved), 1e-15 * before)
        return means, np.sqrt(self._amplitude * left)

    def warp(self, values: Floats) -> Floats:
        return self._warps.apply(self._warp, values)

    def unwarp(self, warped: Floats) -> Floats:
        return self._warps.undo(self._warp, warped)

    def stretch(self, values: Floats) -> Floats:
        """How far the output moves at these values, for each unit of the warped one."""
        return self._warps.stretch(self._warp, values)
