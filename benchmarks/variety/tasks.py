"""Quality-diversity tasks. Each gives a value, about 0 to 100, and two descriptors for each row.

The default was tuned on the spheres and the ellipsoid, and gained one move for the arm. The others
are held out.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

EDGE, SHIFT = 5.12, 2.048


class Task(NamedTuple):
    function: Callable
    bound: float  # Of each gene, either side of 0.
    reach: float  # Of each descriptor, for each gene.
    sigma: float  # pyribs's first step.


def _projected(value, x):
    inside = np.where(np.abs(x) > EDGE, EDGE / np.where(x == 0, 1, x), x)
    half = x.shape[1] // 2
    return np.column_stack([value, inside[:, :half].sum(axis=1), inside[:, half:].sum(axis=1)])


def sphere(x):
    """pyribs's sphere with linear projection."""
    return _projected(100 * (1 - ((x - SHIFT) ** 2).mean(axis=1) / (EDGE + SHIFT) ** 2), x)


def rastrigin(x):
    def term(z):
        return z**2 + 10 - 10 * np.cos(2 * np.pi * z)

    return _projected(100 * (1 - term(x - SHIFT).mean(axis=1) / term(EDGE + SHIFT)), x)


def arm(x):
    """A planar arm of unit links, whose joints should bend alike. The descriptors are its tip."""
    angles = x.cumsum(axis=1)
    tip = np.cos(angles).sum(axis=1), np.sin(angles).sum(axis=1)
    return np.column_stack([100 * (1 - x.var(axis=1)), *tip])


@cache
def _rotation(genes):
    return np.linalg.qr(np.random.default_rng(0).normal(size=(genes, genes)))[0]


def ellipsoid(x):
    """Rotated, with a condition of 1,000, and with descriptors that bend and level off."""
    genes = x.shape[1]
    z = (x - 1) @ _rotation(genes)
    value = 100 / (1 + z**2 @ np.logspace(-2, 1, genes) / genes)
    first, second = (part.mean(axis=1) for part in np.array_split(x, 2, axis=1))
    bent = np.tanh(first / 2 + np.sin(second) / 3), np.tanh(second / 2 + x[:, 0] * x[:, -1] / 20)
    return np.column_stack([value, genes * bent[0], genes * bent[1]])


def beam(x):
    """The curvatures along a beam, which should be smooth. Its tip's height, and its mean size."""
    genes = x.shape[1]
    value = 100 * np.exp(-4 * (np.diff(x, axis=1) ** 2).mean(axis=1) - (x**2).mean(axis=1) / 2)
    height = x @ np.linspace(1, 0, genes) * 2
    return np.column_stack([value, height, genes * (2 * np.abs(x).mean(axis=1) - 1)])


TASKS = {
    "sphere": Task(sphere, EDGE, EDGE / 2, 0.5),
    "wide sphere": Task(sphere, 2 * EDGE, EDGE / 2, 0.5),
    "ellipsoid": Task(ellipsoid, 5, 1, 0.5),
    "arm": Task(arm, np.pi, 1, 0.2),
    "rastrigin": Task(rastrigin, 2 * EDGE, EDGE / 2, 0.5),
    "beam": Task(beam, 1, 1, 0.1),
}
