"""What a descent believes near its point: a quadratic objective and linear constraints."""

import math

import numpy as np

from gamete.algorithms.portfolio import quadratic_program
from gamete.core.goals import Goals
from gamete.core.state import Context
from gamete.jit.arrays import Floats

_MARGIN = 1e-11  # Steps aim this far inside each constraint, so that they end feasible.


class LocalModel:
    def __init__(self, goals: Goals, context: Context, axes: int) -> None:
        self._bands = np.diff(goals.bounds)[:, 0]  # Infinite where a constraint has one side.
        self.hessian = context.array("hessian", (axes, axes))
        self._gradients = context.array("gradients", (len(goals.names), axes))
        self._multipliers, self._penalties = (
            context.array(name, len(self._bands)) for name in ("multipliers", "penalties")
        )

    def begin(self, gradients: Floats, stride: float) -> None:
        """Assume the curvature that makes the first step `stride` long."""
        self._multipliers[:] = self._penalties[:] = 0
        self.hessian[:] = np.eye(len(self.hessian)) * (np.linalg.norm(gradients[0]) or 1.0) / stride

    def update(self, gradients: Floats, step: Floats | None, softness: float | None) -> None:
        """Take new gradients, and learn the Lagrangian's curvature along the step to them.

        With `softness`, start again from that share of this curvature in every direction. BFGS
        mends a curvature that is too low at once, and one that is too high slowly.
        """
        # The excess of a two-sided constraint changes its sign where the nearer bound changes.
        turned = np.isfinite(self._bands) & ((gradients * self._gradients)[1:].sum(axis=1) < 0)
        aligned = gradients * np.append(1, np.where(turned, -1, 1))[:, None]
        change = np.append(1, self._multipliers) @ (aligned - self._gradients)
        self._gradients[:] = gradients
        if step is None:
            return
        curvature, constrained = step @ change, len(self._bands) > 0
        if softness and curvature > 0 and not constrained:
            self.hessian[:] = np.eye(len(step)) * softness * curvature / (step @ step)
        pushed = self.hessian @ step
        assumed = step @ pushed
        least = 0.2 * assumed if constrained or curvature <= 0 else 0.0
        if curvature < least:  # Powell's damping keeps the matrix positive definite.
            share = (assumed - least) / (assumed - curvature)
            change, curvature = share * change + (1 - share) * pushed, least
        gain = np.outer(change, change / curvature) - np.outer(pushed, pushed / assumed)
        if curvature > 0 and assumed > 0 and np.isfinite(gain).all():
            self.hessian += gain

    def best_step(self, point: Floats, scores: Floats) -> tuple[Floats, float] | None:
        """The model's best step within the box, and the merit's slope along it."""
        gradients, excess = self._gradients[1:], scores[1:]
        banded, sides = np.isfinite(self._bands), np.eye(len(point))
        normals = np.concatenate([gradients, -gradients[banded], sides, -sides])
        margins = np.minimum(_MARGIN * np.linalg.norm(gradients, axis=1), self._bands / 4)
        far_sides = (excess + self._bands - margins)[banded]
        # Where the linear constraints contradict each other, mend only a share of each.
        for share in (1, 0.5, 0.1, 0):
            near_sides = -(excess + margins) * np.where(excess + margins > 0, share, 1)
            room = np.concatenate([near_sides, far_sides, 1 - point, point])
            if found := quadratic_program.solve(self.hessian, self._gradients[0], normals, room):
                break
        else:
            return None
        step, multipliers = found
        self._multipliers[:] = multipliers[: len(excess)]
        self._multipliers[banded] -= multipliers[len(excess) :][: len(far_sides)]
        needed = 1.5 * np.abs(self._multipliers)
        self._penalties[:] = np.maximum(needed, (self._penalties + needed) / 2)
        return step, self._gradients[0] @ step - share * self._penalties @ np.maximum(excess, 0)

    def merit(self, scores: Floats) -> Floats:
        """The objective plus each excess times its penalty. A failure's merit is infinite."""
        merits = scores[..., 0] + np.maximum(scores[..., 1:], 0) @ self._penalties
        return np.asarray(np.where(np.isnan(merits), math.inf, merits))
