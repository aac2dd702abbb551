"""Short moves along each axis, which give a model its slopes, and the units that they are in."""

import math

import numpy as np

from gamete.algorithms.gauss_newton.parameters import Parameters
from gamete.core.state import Context
from gamete.jit.arrays import Bools, Floats, Ints

#: Lengths, in units.
SHORTEST_PROBE, USUAL_PROBE, LONGEST_PROBE = 1e-7, 0.01, 0.3
_TRIES = 3


class Probes:
    """Which axes await a probe, and how each is best probed.

    Attributes:
        units: For each axis, the length that counts as 1.
        slopes: For each axis, how fast the residuals last changed along it.
    """

    def __init__(self, context: Context, parameters: Parameters) -> None:
        self._parameters, axes = parameters, len(parameters)
        self._widths = parameters.high - parameters.low
        names = "sizes", "units", "slopes", "stretches"
        self._sizes, self.units, self.slopes, self._stretches = (
            context.array(name, axes) for name in names
        )
        self._tries_left = context.array("tries left", axes, np.int64)

    def begin(self, point: Floats) -> None:
        self.units[:] = self._sizes[:] = self._parameters.sizes(point)
        self._stretches[:], self.slopes[:] = 1, 0

    @property
    def awaited(self) -> Ints:
        return self._tries_left.nonzero()[0]

    @property
    def typical_slope(self) -> float:
        """How much the residuals change over a unit. It is infinite if no slope is known."""
        return typical(self.slopes * self.units) or math.inf

    def effects(self, point: Floats) -> Floats:
        """For each axis, how much the residuals owe to its gene. It is 0 on a bound."""
        parameters, sizes = self._parameters, self._parameters.sizes(point)
        is_inside = np.minimum(point - parameters.low, parameters.high - point) > sizes / 100
        return np.asarray(self.slopes * sizes * is_inside)

    def renew(self, axes: Bools) -> None:
        self._tries_left[:] = _TRIES * axes

    def around(self, point: Floats, axes: Ints, length: float) -> Floats:
        parameters, moves = self._parameters, length * self._stretches * self.units
        lengths = np.maximum(np.minimum(np.abs(moves), self._widths / 2), parameters.grain(point))
        moves = np.copysign(lengths, moves)
        moves[(point + moves > parameters.high) | (point + moves < parameters.low)] *= -1
        points = np.tile(point, (len(axes), 1))
        points[np.arange(len(axes)), axes] += moves[axes]
        return points

    def turn(self) -> None:
        """Probe the other side next. Long probes, as noise needs, are biased by curvature."""
        self._stretches *= -1

    def succeeded(self, axis: int) -> None:
        self._tries_left[axis] = 0

    def failed(self, axis: int) -> None:
        """Try the other side, and then a shorter probe."""
        self._stretches[axis] *= -1 if self._tries_left[axis] == _TRIES else -0.03
        self._tries_left[axis] = max(self._tries_left[axis] - 1, 0)

    def changed_nothing(self, axis: int) -> None:
        """Try a longer probe: the outputs may be rounded, or the gene too near 0 to be a unit."""
        plain = min(self._widths[axis] / 10, 1)
        if abs(self._stretches[axis]) < 10:
            self._stretches[axis] *= 10
        elif self._sizes[axis] < plain / 1000 and not self.slopes.any():
            self.units[axis] = self._sizes[axis] = plain
        else:
            self._tries_left[axis] = 0

    def rescale(self, point: Floats) -> None:
        """Units midway between each gene's own size, and a size of equal effect on the fit."""
        sizes = np.maximum(self._sizes, np.abs(point) * ~self._parameters.log)
        sizes = np.minimum(sizes, self._widths / 2)
        effects = self.slopes * sizes
        factors = np.where(effects > 0, np.sqrt(typical(effects) / effects), 1).clip(0.01, 100)
        self.units[:] = np.minimum(sizes * factors, self._widths / 2)
        np.maximum(self.units, self._parameters.grain(point), out=self.units)


def typical(values: Floats) -> float:
    """The middle one of the values above 0."""
    positive = np.sort(values[values > 0])
    return float(positive[len(positive) // 2]) if len(positive) else 0.0
