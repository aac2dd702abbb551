"""The best step for linear residuals, within a radius, bounds and linear constraints."""

import numpy as np

from gamete.algorithms.local import quadratic_program
from gamete.jit.arrays import Bools, Floats


class Subproblem:
    """Steps for one Jacobian, whose last rows are those of the constraints.

    Attributes:
        multipliers: For each constraint, what the last step paid for a unit of it.
    """

    def __init__(self, jacobian: Floats, limits: Floats, low: Floats, high: Floats) -> None:
        """`limits` has the least and the most of each constraint; `low` and `high`, of a step."""
        self._count = len(jacobian) - len(limits)
        self._limits, self._low, self._high = limits, low, high
        self._normals = jacobian[self._count :]
        self._basis, sizes, self._axes = np.linalg.svd(jacobian[: self._count], False)
        self._sizes, self._reduced = sizes, sizes[:, None] * self._axes
        self.multipliers = np.zeros(len(limits))

    def solve(self, outputs: Floats, radius: float, fixed: Floats) -> Floats:
        """The step from a point with these outputs. It is `fixed` wherever that is not NaN."""
        target = outputs[: self._count] @ self._basis
        step, damping = self._within_bounds(target, radius, fixed)
        self.multipliers = np.zeros(len(self._limits))
        if len(self._limits):
            reached = outputs[self._count :] + self._normals @ step
            if ((reached < self._limits[:, 0]) | (reached > self._limits[:, 1])).any():
                return self._within_limits(target, outputs[self._count :], radius, fixed, damping)
        return step

    def _within_bounds(self, target: Floats, radius: float, fixed: Floats) -> tuple[Floats, float]:
        """Hold the axis that meets its bound first, and solve again for the rest."""
        low, high, slope = self._low, self._high, target @ self._reduced
        free = np.isnan(fixed)
        step, damping = np.where(free, 0, fixed), 0.0
        free &= np.where(slope > 0, low < 0, high > 0)
        while free.any():
            step[free], damping = self._damped(target, step, free, radius)
            inside = step.clip(low, high)
            beyond = np.flatnonzero(free & (inside != step))
            if not len(beyond):
                break
            # With many axes, several are held at once, so that a few rounds are enough.
            first = beyond[np.argsort(inside[beyond] / step[beyond])[: 1 + len(beyond) // 4]]
            step[first], free[first] = inside[first], False
        return step, damping

    def _damped(
        self, target: Floats, step: Floats, free: Bools, radius: float
    ) -> tuple[Floats, float]:
        """The step of Levenberg and Marquardt, by Newton's method on 1 / its length."""
        sizes, axes = self._sizes, self._axes
        if not free.all():
            basis, sizes, axes = np.linalg.svd(self._reduced[:, free], False)
            target = (target + self._reduced[:, ~free] @ step[~free]) @ basis
        pulls, squares = sizes * target, sizes * sizes
        damping = 1e-24 * squares[0] + 1e-300
        for _ in range(20):
            parts = pulls / (squares + damping)
            square = parts @ parts
            if not square > 1.1 * radius**2:
                break
            damping += (square**0.5 / radius - 1) * square / (parts @ (parts / (squares + damping)))
        return -parts @ axes, damping

    def _within_limits(
        self, target: Floats, values: Floats, radius: float, fixed: Floats, damping: float
    ) -> Floats:
        free = np.isnan(fixed)
        step = np.where(free, 0, fixed)
        if not free.any():
            return step
        target, values = target + self._reduced @ step, values + self._normals @ step
        reduced, normals, unit = self._reduced[:, free], self._normals[:, free], np.eye(free.sum())
        rows = np.vstack([-normals, normals, -unit, unit])
        gaps = values - self._limits[:, 0], self._limits[:, 1] - values
        room = np.concatenate([*gaps, -self._low[free], self._high[free]])
        # A limit that is out of reach is only approached.
        room = np.maximum(room, -0.8 * radius * np.linalg.norm(rows, axis=1))
        kept, multipliers = np.isfinite(room), np.zeros(len(room))
        hessian, least = reduced.T @ reduced, 1e-12 * self._sizes[0] ** 2 + 1e-100
        damping, has_risen = max(damping, least), False
        for _ in range(12):
            damped = hessian + damping * unit
            found = quadratic_program.solve(damped, target @ reduced, rows[kept], room[kept])
            if found is None:
                room = np.maximum(room, room / 4)
                continue
            step[free], multipliers[kept] = found
            length = np.linalg.norm(step[free]) / radius
            if length > 1.3:
                damping, has_risen = max(4 * damping, 1e6 * least), True
                room = np.maximum(room, 0.8 * room)
            elif length < 0.5 and damping > least and not has_risen:
                damping = max(damping * length**2 / 4, least)
            else:
                break
        self.multipliers = 2 * multipliers[: 2 * len(values)].reshape(2, -1).sum(axis=0)
        return step.clip(self._low, self._high)
