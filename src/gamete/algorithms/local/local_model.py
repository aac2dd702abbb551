"""What a descent believes near its point: a quadratic cost and linear constrained outputs."""

import math

import numpy as np

from gamete.algorithms.local import quadratic_program
from gamete.core.goals import Goals
from gamete.core.state import Context
from gamete.jit.arrays import Floats

_MARGIN = 1e-11  # Steps aim at least this far inside each constraint, so that they end feasible.


class LocalModel:
    """A row of *values* is the cost and then the constrained outputs."""

    def __init__(self, goals: Goals, context: Context, axes: int) -> None:
        self._low, self._high = goals.bounds.T
        self.is_constrained = bool(goals.constraints)
        self.hessian = context.array("hessian", (axes, axes))
        self.gradients = context.array("gradients", (len(goals.names), axes))
        self._multipliers, self._penalties, self._errors = (
            context.array(name, len(self._low)) for name in ("multipliers", "penalties", "errors")
        )
        self._sides = np.vstack([np.eye(axes), -np.eye(axes)])

    def begin(self, hessian: Floats) -> None:
        self._multipliers[:] = self._penalties[:] = self._errors[:] = self.gradients[:] = 0
        self.hessian[:] = hessian

    def lagrangian(self, values: Floats) -> Floats:
        return np.asarray(values[..., 0] + values[..., 1:] @ self._multipliers)

    def update(self, gradients: Floats, step: Floats | None) -> None:
        """Take new gradients, and learn the Lagrangian's curvature on the step to them (BFGS)."""
        change = self.lagrangian((gradients - self.gradients).T)
        self.gradients[:] = gradients
        if step is None:
            return
        curvature, pushed = float(step @ change), self.hessian @ step
        assumed = float(step @ pushed)
        if 0 < curvature < assumed and not self.is_constrained:
            ratio = max(curvature / assumed, 0.1)  # Self-scaling: the rest is likely too high too.
            self.hessian *= ratio
            pushed, assumed = ratio * pushed, ratio * assumed
        least = 0.2 * assumed if self.is_constrained or curvature <= 0 else 0.0
        if curvature < least:  # Powell's damping keeps the matrix positive definite.
            share = (assumed - least) / (assumed - curvature)
            change, curvature = share * change + (1 - share) * pushed, least
        gain = np.outer(change, change / curvature) - np.outer(pushed, pushed / assumed)
        if curvature > 0 and assumed > 0 and np.isfinite(gain).all():
            self.hessian += gain

    def set_curvatures(self, steps: Floats, curvatures: Floats) -> None:
        """Give the Hessian these curvatures along these steps."""
        for step, curvature in zip(steps, curvatures, strict=True):
            pushed = self.hessian @ step
            assumed = step @ pushed
            if assumed > 0 and 0 < curvature < math.inf:
                ratio = min(max(curvature / assumed, 1e-9), 1e9)
                self.hessian += np.outer(pushed, pushed * ((ratio - 1) / assumed))

    def note_errors(self, step: Floats, changes: Floats, noise: Floats) -> None:
        """See how far the outputs were from their lines. The next step allows for part of that."""
        self._errors[:] = 0.02 * np.abs(changes[1:] - self.gradients[1:] @ step) + 2 * noise[1:]

    def best_step(self, point: Floats, values: Floats) -> tuple[Floats, float] | None:
        """The model's best step within the box, and the merit's slope along it."""
        to_sides = np.concatenate([1 - point, point])
        if not self.is_constrained:
            found = quadratic_program.solve(self.hessian, self.gradients[0], self._sides, to_sides)
            return found and (found[0], float(self.gradients[0] @ found[0]))
        gradients, outputs = self.gradients[1:], values[1:]
        margins = _MARGIN * np.linalg.norm(gradients, axis=1) + self._errors
        margins = np.minimum(margins, (self._high - self._low) / 2.01)
        room = np.concatenate([self._high - margins - outputs, outputs - self._low - margins])
        limited = np.isfinite(room)
        normals = np.vstack([np.vstack([gradients, -gradients])[limited], self._sides])
        # Where the linear constraints contradict each other, mend only a share of each.
        for share in (1, 0.5, 0.1, 0):
            allowed = np.append((room * np.where(room < 0, share, 1))[limited], to_sides)
            if found := quadratic_program.solve(self.hessian, self.gradients[0], normals, allowed):
                break
        else:
            return None
        step, multipliers = found[0], np.zeros(len(room))
        multipliers[limited] = found[1][: limited.sum()]
        self._multipliers[:] = multipliers[: len(outputs)] - multipliers[len(outputs) :]
        needed = 1.5 * np.abs(self._multipliers)
        self._penalties[:] = np.maximum(needed, (self._penalties + needed) / 2)
        return step, float(self.gradients[0] @ step - share * self._penalties @ self.excess(values))

    def excess(self, values: Floats) -> Floats:
        outputs = values[..., 1:]
        return np.asarray(np.maximum(np.maximum(self._low - outputs, outputs - self._high), 0))

    def merit(self, values: Floats) -> Floats:
        """The cost plus each excess times its penalty. A failure's merit is infinite."""
        merits = values[..., 0]
        if self.is_constrained:
            merits = merits + self.excess(values) @ self._penalties
        return np.asarray(np.fmin(merits, math.inf))
