"""Rising transformations of an output, among which a model picks the one that it fits best."""

import math

import numpy as np

from gamete.jit.arrays import Floats

#: How far a logarithm's pole lies beyond the lowest or the highest value, in units of the way from
#: there to the median. The first warp has its pole so far off that it is a line.
_BELOW = np.array([10, 3, 1, 0.3, 0.1, 0.03, 0.01])
_ABOVE = np.array([3, 1, 0.3, 0.1, 0.03, 0.01])
_LINE = 1e8
#: How strongly each warp bends, from 0.
BENDS = np.concatenate([[0], 1 + np.arange(len(_BELOW)), 2 + np.arange(len(_ABOVE))])


class Warps:
    """A line, logarithms that draw in the high values, and logarithms that draw in the low ones.

    Beyond the values that it was made from, each goes on as a line.

    Attributes:
        warped: The values under each warp: columns with mean 0 and deviation 1.
        log_slopes: For each, the sum of the logarithms of its slopes there, less the line's.
    """

    def __init__(self, values: Floats) -> None:
        # A power of two changes no digit, and keeps every square and product within range.
        self._size = math.ldexp(0.5, math.frexp(np.abs(values).max())[1])
        values = values / self._size
        ranked = np.sort(values)
        low, middle, high = self._low, _, self._high = ranked[[0, len(ranked) // 2, -1]]
        whole = high - low or 1.0
        below, above = (max(way or whole, 1e-30 * whole) for way in (middle - low, high - middle))
        self._signs = np.repeat([1.0, -1.0], [1 + len(_BELOW), len(_ABOVE)])
        self._ends = np.where(self._signs > 0, low, high)
        self._gaps = np.concatenate([[_LINE * whole], _BELOW * below, _ABOVE * above])
        logs = np.log1p(np.abs(values[:, None] - self._ends) / self._gaps)
        self._means = logs.sum(axis=0) / len(logs)
        logs -= self._means
        deviations = np.sqrt(np.einsum("ij,ij->j", logs, logs) / len(logs))
        self._units = self._signs * np.where(deviations > 0, deviations, whole / self._gaps)
        self.warped: Floats = logs / self._units
        slopes = -len(values) * (self._means + np.log(self._gaps * np.abs(self._units)))
        self.log_slopes: Floats = slopes - slopes[0]

    def apply(self, warp: int, values: Floats) -> Floats:
        scaled = values / self._size
        inside = scaled.clip(self._low, self._high)
        logs = np.log1p(np.abs(inside - self._ends[warp]) / self._gaps[warp])
        beyond = (scaled - inside) / self._stretch(warp, inside)
        return np.asarray((logs - self._means[warp]) / self._units[warp] + beyond)

    def undo(self, warp: int, warped: Floats) -> Floats:
        logs = warped * self._units[warp] + self._means[warp]
        inside = logs.clip(0, np.log1p((self._high - self._low) / self._gaps[warp]))
        way = self._signs[warp] * (np.expm1(inside) + np.exp(inside) * (logs - inside))
        return np.asarray(self._size * (self._ends[warp] + self._gaps[warp] * way))

    def stretch(self, warp: int, values: Floats) -> Floats:
        """How far the output moves at these values, for each unit of the warped one."""
        return self._size * self._stretch(warp, (values / self._size).clip(self._low, self._high))

    def _stretch(self, warp: int, inside: Floats) -> Floats:
        way = np.abs(inside - self._ends[warp])
        return np.asarray((self._gaps[warp] + way) * abs(self._units[warp]))
