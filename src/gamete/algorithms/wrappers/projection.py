"""Moving children onto equalities, whose thin bands no crossover or mutation would hit."""

import numpy as np

from gamete.algorithms.modelling.encoding import Encoding
from gamete.algorithms.modelling.limits import MAX_GENES, modelled_genes
from gamete.algorithms.protocol.search import Task
from gamete.core.goals import Goals
from gamete.jit.arrays import Floats, Ints, Words
from gamete.surrogates.radial_basis import RadialBasis

_NEWTON_STEPS = 3
#: A child is moved only as far as this share of the band's width inside it.
_INSIDE = 0.25


def bands_of(goals: Goals) -> Ints:
    """Which constraints have two bounds."""
    return np.flatnonzero(np.isfinite(goals.bounds).all(axis=1))


def can_project(task: Task) -> bool:
    spaces = [part.space for part in task.layout.parts]
    has_reals = any(space.scale and not space.scale.whole and space.freedom for space in spaces)
    return has_reals and len(bands_of(task.goals)) > 0 and modelled_genes(task.layout) <= MAX_GENES


class Projection:
    """Newton's method on a model of the outputs that have two bounds. Only real genes move."""

    def __init__(self, task: Task) -> None:
        self._goals, self._encoding = task.goals, Encoding(task.layout)
        self.columns = task.goals.count + (bands := bands_of(task.goals))
        low, high = task.goals.bounds[bands].T
        self._low, self._high = low + _INSIDE * (high - low), high - _INSIDE * (high - low)

    def __call__(self, known: Words, scores: Floats, children: Words) -> tuple[Words, Floats]:
        """The moved children, and how far each is still predicted to be outside the bands."""
        encoding, outputs = self._encoding, self._goals.outputs_of(scores)[:, self.columns]
        is_usable = np.isfinite(outputs).all(axis=1)
        if np.count_nonzero(is_usable) < 2:
            return children, np.zeros(len(children))
        model = RadialBasis(encoding.points(known[is_usable]) - 0.5, outputs[is_usable])
        points = encoding.points(children)
        is_free = np.tile(encoding.continuous, (len(points), 1))
        for steps_left in reversed(range(_NEWTON_STEPS + 1)):
            distances = model.distances(points - 0.5)
            expected = model.predict(points - 0.5, distances)
            misses = expected.clip(self._low, self._high) - expected
            if steps_left:
                slopes = model.gradients(points - 0.5, distances) * is_free[:, None]
                moved = points + _shortest_steps(slopes, misses)
                points = np.where(is_free, moved.clip(0, 1), points)
                is_free &= moved == points  # A gene that has met its bound stays there.
                points = encoding.snap(points)
        outside = np.maximum(np.abs(misses) - (self._high - self._low) / 2, 0)
        return encoding.genes(points), (outside / (outputs[is_usable].std(axis=0) + 1e-300)).sum(
            axis=1
        )


def _shortest_steps(slopes: Floats, changes: Floats) -> Floats:
    """For each point, the shortest step that changes its outputs by so much."""
    products = slopes @ slopes.swapaxes(1, 2)
    ridge = 1e-9 * products.diagonal(axis1=1, axis2=2)[..., None] + 1e-300
    weights = np.linalg.solve(products + ridge * np.eye(slopes.shape[1]), changes[..., None])
    return np.asarray(np.nan_to_num((weights * slopes).sum(axis=1)))
