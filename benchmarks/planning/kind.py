"""What the benchmark knows of one kind of problem."""

from collections.abc import Callable
from dataclasses import dataclass

import numba
import numpy as np

import gamete as gm

compiled = numba.njit(cache=True)


@dataclass(frozen=True)
class Kind:
    """A problem to minimise.

    Attributes:
        fitness: Returns the cost, followed by `rules` excesses that must not be above 0.
        scale: The size of a small change of cost. The grid of temperatures is laid around it.
        penalty: The middle of the grid of penalties for a unit of excess.
    """

    name: str
    space: object
    fitness: Callable
    scale: float
    rules: int = 0
    penalty: float = 0.0

    @property
    def constraints(self):
        return {f"rule{index}": gm.AtMost(0) for index in range(self.rules)} or None


def distances(rng, count, side=100.0):
    """Between random points in a square."""
    points = rng.random((count, 2)) * side
    return np.linalg.norm(points[:, None] - points, axis=2)
