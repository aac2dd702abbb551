"""The exact optimum of the models' means within a trust region, which sampling only comes near."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import minimize

from gamete.algorithms.modelling.encoding import Encoding
from gamete.algorithms.modelling.models import Models
from gamete.algorithms.modelling.regions import TrustRegion
from gamete.jit.arrays import Bools, Floats
from gamete.surrogates.surrogate import with_slopes

_OPTIONS = {"maxiter": 20, "ftol": 1e-7}
#: How many standard deviations a point keeps from a limit.
_SAFETY = 1.0


def predicted_optima(
    encoding: Encoding, models: Models, region: TrustRegion, objective: int = 0
) -> Floats:
    """Points that are best in one objective, feasible, and no worse than the centre in the others.

    The first takes the models at their word. If there are limits or whole numbers, a second keeps
    a margin from the limits, and fits the other genes to the first one's rounded numbers.
    """
    others = np.column_stack([np.full(models.objectives, -np.inf), np.zeros(models.objectives)])
    others[:, 1] = models.predict(region.centre[None])[0, : models.objectives]
    others[objective, 1] = np.inf
    descent = _Descent(encoding, models, region, objective)
    limits = np.concatenate([others, models.limits])
    first = encoding.snap(descent.run(region.centre, ~encoding.categorical, limits)[None])
    if not len(models.limits) and encoding.continuous[: encoding.axes].all():
        return first
    margins = _SAFETY * models.predict_with_deviations(first)[1][0] + 1e-7
    margins[: models.objectives] = 0
    margins = np.minimum(margins, (limits[:, 1] - limits[:, 0]) / 2)
    safer = limits + np.outer(margins, [1, -1])
    return np.vstack([first, descent.run(first[0], encoding.continuous, safer)])


class _Descent:
    """Sequential quadratic programming, in the coordinates of the region."""

    def __init__(
        self, encoding: Encoding, models: Models, region: TrustRegion, objective: int
    ) -> None:
        self._models, self._region, self._objective = models, region, objective
        self._simplexes = encoding.simplexes

    def run(self, start: Floats, free: Bools, limits: Floats) -> Floats:
        """Move the free axes, and keep the mean of each process within its row of `limits`."""
        if not free.any():
            return start
        basis, objective = self._basis(free), self._objective

        @lru_cache(2)
        def sample(key: bytes) -> tuple[Floats, Floats]:
            return with_slopes(self._models, start + np.frombuffer(key) @ basis, basis)

        rows, sides = np.isfinite(limits).nonzero()
        signs, edges = 1.0 - 2 * sides, limits[rows, sides]
        normals, room = _walls(start[free], basis[:, free])

        def slack(z: Floats) -> Floats:
            return np.append(signs * (sample(z.tobytes())[0][rows] - edges), room + normals @ z)

        def slopes(z: Floats) -> Floats:
            return np.vstack([signs[:, None] * sample(z.tobytes())[1][rows], normals])

        origin = np.zeros(len(basis))
        unit = 4 * np.linalg.norm(sample(origin.tobytes())[1][objective]) + 1e-12
        constraints: Any = {"type": "ineq", "fun": slack, "jac": slopes}
        found = minimize(
            lambda z: sample(z.tobytes())[0][objective] / unit,
            origin,
            jac=lambda z: sample(z.tobytes())[1][objective] / unit,
            method="SLSQP",
            bounds=[(-1, 1)] * len(basis),
            constraints=constraints if len(rows) + len(room) else (),
            options=_OPTIONS,
        ).x
        return np.asarray(start + found @ basis) if np.isfinite(found).all() else start

    def _basis(self, free: Bools) -> Floats:
        """Rows that span the region along the free axes, and keep the sum of each simplex."""
        axes = np.flatnonzero(free)
        _, sizes, turn = np.linalg.svd(self._region.inverse[axes].T, full_matrices=False)
        basis = np.zeros((len(axes), len(free)))
        basis[:, axes] = turn / sizes[:, None]
        for first, last in self._simplexes:
            basis[:, first:last] -= basis[:, first:last].mean(axis=1, keepdims=True)
        return basis


def _walls(start: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """The sides of the unit box that are within reach, as room + normals @ z >= 0."""
    reach = np.tile(np.abs(basis).sum(axis=0), 2) + 1e-300
    normals = np.concatenate([basis.T, -basis.T]) / reach[:, None]
    room = np.concatenate([start, 1 - start]) / reach
    return normals[room < 1], room[room < 1]
