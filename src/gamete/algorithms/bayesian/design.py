"""The first points, before there is anything to fit a model to."""

import numpy as np

from gamete.algorithms.modelling.encoding import Encoding
from gamete.jit.arrays import Floats

_TRIES = 10
_INSET = 0.9  # Of the box's width: a point on a side says little about the inside.
_NEAR_GUESS = 0.08


def design_points(
    encoding: Encoding, rng: np.random.Generator, taken: Floats, guesses: Floats
) -> Floats:
    """Points that fill the space, best first: those that share least with any taken one.

    The very first is the middle of the box. With guesses, every second lies near one of them.
    """
    points, axes = encoding.draw(rng, _TRIES), encoding.axes
    points[:, :axes] = 0.5 + (points[:, :axes] - 0.5) * _INSET
    if not len(taken):
        points[0, :axes] = 0.5
    elif len(guesses) and len(taken) % 2:
        points[1:] = guesses[rng.integers(len(guesses), size=_TRIES - 1)]
        points[1:, :axes] += _NEAR_GUESS * rng.standard_normal((_TRIES - 1, axes))
        points = np.roll(points, -1, axis=0)
        return encoding.snap(points)
    points = encoding.snap(points)
    differences = np.minimum(np.abs(points[:, None] - taken), 1)
    crowding = (1 / (differences + 0.1) ** 2).prod(axis=2).sum(axis=1)
    return np.asarray(points[crowding.argsort(kind="stable")])
