"""Where the next point is looked for: in the whole space, or in a trust region round the best."""

from collections.abc import Callable

import numpy as np

from gamete.algorithms.modelling.encoding import Encoding
from gamete.jit.arrays import Floats

_CHILDREN = 48

#: The shortest and the longest step, as shares of a region's width.
Steps = tuple[float, float]
Mutation = Callable[[np.random.Generator, Floats, int, Steps], Floats]


class WholeSpace:
    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding

    def mutate(self, rng: np.random.Generator, parents: Floats, count: int, steps: Steps) -> Floats:
        """Children that differ in some of their genes, from one of them to all."""
        encoding = self._encoding
        points, lengths = _start(rng, parents, count, steps)
        draws = rng.random(points.shape)
        moves = draws <= np.maximum(1.5 * rng.random((count, 1)), draws.min(axis=1, keepdims=True))
        sizes = np.maximum(lengths, 0.4 / encoding.levels)  # A whole number must be able to move.
        children = (points + moves * sizes * rng.standard_normal(points.shape)).clip(0, 1)
        if encoding.categorical.any():
            switches = (points < 0) | (rng.random(points.shape) < 0.7 / encoding.size)
            options = np.where(switches, encoding.draw(rng, count), points)
            children = np.where(encoding.categorical, options, children)
        return np.asarray(children)


class TrustRegion:
    """A turned box: the points centre + z @ shape, with each z from -1 to 1. Options are fixed."""

    def __init__(self, centre: Floats, shape: Floats) -> None:
        self.centre, self.shape, self.inverse = centre, shape, np.linalg.inv(shape)

    def mutate(self, rng: np.random.Generator, parents: Floats, count: int, steps: Steps) -> Floats:
        (points, lengths), axes = _start(rng, parents, count, steps), len(self.shape)
        z = (points - self.centre)[:, :axes] @ self.inverse
        z += 2 * lengths * rng.standard_normal(z.shape)
        points[:, :axes] = (self.centre[:axes] + z.clip(-1, 1) @ self.shape).clip(0, 1)
        return points


def _start(
    rng: np.random.Generator, parents: Floats, count: int, steps: Steps
) -> tuple[Floats, Floats]:
    """A parent and a step length for each child."""
    lengths = steps[0] * (steps[1] / steps[0]) ** rng.random((count, 1))
    return parents[rng.integers(len(parents), size=count)], lengths


def climb(
    rng: np.random.Generator,
    judge: Callable[[Floats], tuple[Floats, Floats]],
    starts: Floats,
    mutate: Mutation,
    rounds: int,
) -> tuple[Floats, Floats]:
    """The best points of a short evolution with shrinking steps, and their values, highest first.

    `judge` gives the solutions that points stand for, and their values.
    """
    points, values = judge(starts)
    for turn in range(rounds):
        top, step = np.argsort(-values)[: max(2, 6 >> turn)], 0.2 / 2**turn
        children, merits = judge(mutate(rng, points[top], _CHILDREN, (step / 8, step)))
        points, values = np.vstack([points[top], children]), np.append(values[top], merits)
    order = np.argsort(-values)
    return points[order], values[order]
