"""Functions of real numbers, to be minimised. The first five are De Jong's (1975), F1 to F5."""

import math

import numpy as np

from gamete.core import checks
from gamete.core.random import word
from gamete.jit.arrays import Floats
from gamete.jit.kernels import inline
from gamete.operators.support.normal import normal
from gamete.problems.textbook.textbook import Textbook
from gamete.spaces.numbers import Real


def _box(reach: float, n: int, fewest: int = 1) -> Real:
    return Real(-reach, reach, checks.whole("n", n, fewest))


class Sphere(Textbook):
    """F1: the sum of x², within ±5.12."""

    def __init__(self, n: int = 3) -> None:
        self._define(_box(5.12, n), 0, _sphere)


class Rosenbrock(Textbook):
    """F2: the sum of 100·(x[i+1] - x[i]²)² + (1 - x[i])², within ±2.048."""

    def __init__(self, n: int = 2) -> None:
        self._define(_box(2.048, n, 2), 0, _rosenbrock)


class Step(Textbook):
    """F3: the sum of floor(x), within ±5.12."""

    def __init__(self, n: int = 5) -> None:
        self._define(_box(5.12, n), -6 * n, _step)


class Quartic(Textbook):
    """F4: the sum of i·x[i]⁴ for i from 1, within ±1.28, plus normal noise.

    The noise is a hash of the solution, so that a seed still fixes a run.

    Args:
        noise: Its standard deviation.
    """

    def __init__(self, n: int = 30, noise: float = 1.0) -> None:
        noise = checks.number("noise", noise, 0)
        self._define(_box(1.28, n), None if noise else 0, _quartic, noise)


class Foxholes(Textbook):
    """F5, Shekel's foxholes: 25 narrow holes, 16 apart, within ±65.536. The deepest is at -32."""

    def __init__(self) -> None:
        self._define(_box(65.536, 2), 0.99800383779445, _foxholes)


class Rastrigin(Textbook):
    """The sum of x² + 10·(1 - cos 2πx), within ±5.12."""

    def __init__(self, n: int = 10) -> None:
        self._define(_box(5.12, n), 0, _rastrigin)


@inline
def _sphere(x: Floats) -> float:
    total = 0.0
    for index in range(len(x)):
        total += x[index] * x[index]
    return total


@inline
def _rosenbrock(x: Floats) -> float:
    total = 0.0
    for index in range(1, len(x)):
        across, along = x[index] - x[index - 1] * x[index - 1], 1 - x[index - 1]
        total += 100 * across * across + along * along
    return total


@inline
def _step(x: Floats) -> float:
    total = 0.0
    for index in range(len(x)):
        total += np.floor(x[index])
    return total


@inline
def _quartic(x: Floats, noise: float) -> float:
    total, stream = 0.0, np.uint64(0)
    for index in range(len(x)):
        square = x[index] * x[index]
        total += (index + 1) * square * square
        stream = word(stream ^ np.float64(x[index]).view(np.uint64), 0)
    return total + noise * normal(stream, 0)


@inline
def _foxholes(x: Floats) -> float:
    total = 1 / 500
    for hole in range(25):
        across, along = x[0] - 16 * (hole % 5 - 2), x[1] - 16 * (hole // 5 - 2)
        total += 1 / (hole + 1 + across**6 + along**6)
    return 1 / total


@inline
def _rastrigin(x: Floats) -> float:
    total = 0.0
    for index in range(len(x)):
        total += x[index] * x[index] + 10 * (1 - math.cos(2 * math.pi * x[index]))
    return total
