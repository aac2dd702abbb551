"""A model of every output around one point, from the evaluations near it."""

import numpy as np

from gamete.jit.arrays import Floats

_CUBIC_WEIGHT = 0.3


class Model:
    """A linear function of the offset for each output, plus the least curvature that fits.

    Curvature is a quadratic of least norm, as in Powell's NEWUOA, and a cubic spline for what no
    quadratic explains. All outputs share one linear system, so a long vector costs little more.

    Attributes:
        jacobian: The slopes at the centre, one row an output.
    """

    def __init__(self, offsets: Floats, outputs: Floats, length: float, noise: float) -> None:
        """
        Args:
            offsets, outputs: Points, less the centre, and their outputs. The centre comes first.
            length: The length of a typical step.
            noise: The outputs' noise, as a share of what curvature does over such a step.
        """
        self._points, self._length, self._noise = offsets / length, length, noise
        self._level, self._changes = outputs[0], outputs - outputs[0]
        count, axes = offsets.shape
        reach = np.sqrt(np.square(self._points).sum(axis=1))
        system = np.zeros((count + 1 + axes,) * 2)
        system[:count] = self._basis(self._points)
        system[count:, :count] = system[:count, count:].T
        # The second ridge gives a slope of 0 along any axis on which no point has moved.
        ridges = 1e-14 * (reach**3 + reach**4) + 1e-22 + noise**2, [0], np.full(axes, -1e-16)
        system.flat[:: len(system) + 1] += np.concatenate(ridges)
        self._weights = np.linalg.inv(system)[:count]
        spline_slopes = -3 * _CUBIC_WEIGHT * reach[:, None] * self._points
        slopes = self._weights[:, :count] @ spline_slopes + self._weights[:, count + 1 :]
        self.jacobian: Floats = self._changes.T @ (slopes / length)

    def _basis(self, points: Floats) -> Floats:
        count = len(self._points)
        basis = np.ones((len(points), count + 1 + points.shape[1]))
        squares = np.empty((len(points), count))
        for first in range(0, len(points), 64):
            gaps = points[first : first + 64, None] - self._points
            squares[first : first + 64] = np.einsum("ijk,ijk->ij", gaps, gaps)
        basis[:, :count] = (
            _CUBIC_WEIGHT * squares * np.sqrt(squares) + (points @ self._points.T) ** 2
        )
        basis[:, count + 1 :] = points
        return basis

    def curvature(self, outputs: slice) -> float:
        """What curvature does to these outputs over a step, by one of MacKay's updates."""
        count, axes = self._points.shape
        weights, changes = self._weights[:, :count], self._changes[:, outputs]
        terms = weights @ changes
        explained = np.vdot(terms, changes - self._noise**2 * terms)
        freedom = count - axes - 1 - self._noise**2 * weights.trace()
        return float(np.sqrt(explained / freedom)) if freedom > 0.01 and explained > 0 else 0.0

    def predict(self, offset: Floats) -> Floats:
        shares: Floats = self._weights @ self._basis(offset[None] / self._length)[0]
        return np.asarray(self._level + shares @ self._changes)
