"""A linear, separable or full quadratic model, as the data allow (Hansen, 2019)."""

import math
from functools import cache

import numpy as np

from gamete.jit.arrays import Floats, Ints

_FULL_UP_TO = 30  # Axes. The fit's cost grows with their sixth power.


def most_terms(axes: int) -> int:
    return (axes + 1) * (axes + 2) // 2 if axes <= _FULL_UP_TO else 2 * axes + 1


@cache
def _pairs(axes: int, terms: int) -> tuple[Ints, Ints]:
    """The two factors of each term, where factor 0 is the constant 1."""
    first, second = np.triu_indices(axes + 1)
    order = np.argsort(np.where(first == 0, 0, np.where(first == second, 1, 2)), kind="stable")
    return first[order[:terms]], second[order[:terms]]


class QuadraticModel:
    """A weighted least-squares fit of each column of values, to points from best to worst.

    It works in the coordinates z of x = centre + factor·z, which keeps the fit well conditioned.
    """

    def __init__(self, points: Floats, values: Floats, centre: Floats, factor: Floats) -> None:
        count, self._axes = points.shape
        self._centre, self._factor, self._inverse = centre.copy(), factor, np.linalg.inv(factor)
        sizes = self._axes + 1, 2 * self._axes + 1, most_terms(self._axes)
        terms = max([sizes[0]] + [size for size in sizes if count >= 1.1 * size])
        self._pairs = _pairs(self._axes, terms)
        kept = max(int(0.75 * count), min(count, int(1.1 * terms) + 1))
        weights = np.linspace(20, 1, kept)
        design = self._terms(points[:kept]) * weights
        self._origin, lengths = values[0], np.sqrt((design * design).sum(axis=1)) + 1e-300
        design /= lengths[:, None]
        normal = design @ design.T
        normal.flat[:: terms + 1] += 1e-13
        right = design @ ((values[:kept] - self._origin) * weights[:, None])
        self._coefficients = np.linalg.solve(normal, right) / lengths[:, None]

    def _terms(self, points: Floats) -> Floats:
        factors = np.ones((self._axes + 1, len(points)))
        factors[1:] = self._inverse @ (points - self._centre).T
        return factors[self._pairs[0]] * factors[self._pairs[1]]

    def predict(self, points: Floats) -> Floats:
        return np.asarray(self._origin + self._terms(points).T @ self._coefficients)

    def optimum(self) -> Floats | None:
        """Where the first column's model is flat, or the way there as far as a long sample goes."""
        form = np.zeros((self._axes + 1, self._axes + 1))
        form[self._pairs] = self._coefficients[:, 0]
        gradient, hessian = form[0, 1:], form[1:, 1:] + form[1:, 1:].T
        longest = math.sqrt(self._axes) + 2 * self._axes / (self._axes + 2)
        try:
            z = -np.linalg.solve(hessian, gradient)
        except np.linalg.LinAlgError:  # A linear model.
            z = -gradient * longest / np.linalg.norm(gradient)
        length = float(np.linalg.norm(z))
        if not 0 < length < math.inf:
            return None
        return np.asarray(self._centre + self._factor @ (z * min(1, longest / length)))
