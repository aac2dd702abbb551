"""Choosing a descent's next step from its model."""

from typing import NamedTuple

import numpy as np

from gamete.algorithms.gauss_newton.model import Model
from gamete.algorithms.gauss_newton.parameters import Parameters
from gamete.algorithms.gauss_newton.subproblem import Subproblem
from gamete.jit.arrays import Floats

_CORRECTIONS = 3
_FRACTIONS = np.linspace(0.3, 1, 8)[:, None]


class Merit(NamedTuple):
    """The sum of squares, plus a price for each unit by which a constraint is broken."""

    limits: Floats
    prices: Floats

    def __call__(self, outputs: Floats) -> Floats:
        """`outputs` has the residuals and then the constraints' outputs, along its last axis."""
        count = outputs.shape[-1] - len(self.limits)
        total: Floats = np.square(outputs[..., :count]).sum(axis=-1)
        if len(self.limits):
            values = outputs[..., count:]
            total = total + np.abs(values - values.clip(*self.limits.T)) @ self.prices
        return total


class Centre(NamedTuple):
    """Where a descent stands. A step is measured in `units`."""

    point: Floats
    outputs: Floats
    units: Floats


def choose_step(
    model: Model, centre: Centre, radius: float, parameters: Parameters, merit: Merit
) -> tuple[Floats, float]:
    """A step, and the gain that the model expects of it. It updates the merit's prices."""
    point, outputs, units = centre
    jacobian, fixed = model.jacobian, np.full(len(point), np.nan)
    # A step stops short of a distant bound, at which a model often loses a term.
    ends = (np.array([parameters.low, parameters.high]) - point) / units
    ends *= np.where((np.abs(ends) > 0.03) & ~parameters.whole, 0.9, 1)
    subproblem = Subproblem(jacobian, _inner_limits(merit.limits, jacobian, outputs), *ends)
    linear = subproblem.solve(outputs, radius, fixed)
    if parameters.whole.any():
        rounded = (parameters.rounded(point + linear * units) - point) / units
        fixed[parameters.whole] = rounded[parameters.whole]
        linear = subproblem.solve(outputs, radius, fixed)
    wanted = 2 * subproblem.multipliers
    merit.prices[:] = np.maximum(wanted, (merit.prices + wanted) / 2)
    now = merit(outputs)
    linear_gain = float(now - merit(outputs + jacobian @ linear))

    # Solving again with the curvature that the step meets bends it along a curved valley.
    step, expected = linear, model.predict(linear)
    for _ in range(_CORRECTIONS):
        bent = subproblem.solve(expected - jacobian @ step, radius, fixed)
        reached, square = model.predict(bent), np.square(bent - step).sum()
        if np.square(bent - linear).sum() > linear @ linear / 2 or merit(reached) >= merit(
            expected
        ):
            break
        step, expected = bent, reached
        if square < 1e-4 * (step @ step):
            break
    fractions = _FRACTIONS[-1:] if np.nan_to_num(fixed).any() else _FRACTIONS
    slope = jacobian @ step
    gains = now - merit(outputs + fractions * slope + fractions**2 * (expected - outputs - slope))
    best = int(gains.argmax())
    if gains[best] > linear_gain / 10:
        return fractions[best] * step, float(gains[best])
    return linear, linear_gain


def _inner_limits(limits: Floats, jacobian: Floats, outputs: Floats) -> Floats:
    """Limits a little inside the true ones, or steps would approach them from outside for ever."""
    if not len(limits):
        return limits
    values, slopes = outputs[-len(limits) :], np.linalg.norm(jacobian[-len(limits) :], axis=1)
    margins = 0.05 * np.abs(values - values.clip(*limits.T)) + 1e-9 * slopes
    margins = np.minimum(margins, (limits[:, 1] - limits[:, 0]) / 2)
    return np.asarray(limits + margins[:, None] * [1, -1])
