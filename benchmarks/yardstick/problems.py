"""Families of problems over real genes. Each has a known least value."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Problem:
    """Something to minimise over a box.

    Attributes:
        optimum: A best point.
        guess: A start that the user supplies, if any.
        unit: For each gene, the size of a sensible first step. Only peers are told it.
    """

    function: Callable[[np.ndarray], float]
    low: np.ndarray
    high: np.ndarray
    optimum: np.ndarray
    guess: np.ndarray | None = None
    unit: np.ndarray | None = None


def boxed(function, low, high, optimum):
    optimum = np.asarray(optimum, float)
    return Problem(function, low + 0 * optimum, high + 0 * optimum, optimum)


def bbob(case, genes):
    """The 24 BBOB functions in turn, from their 21st instance on."""
    import ioh

    function = ioh.get_problem(1 + case % 24, 21 + case // 24, genes)
    return boxed(function, -5, 5, function.optimum.x)


def blends(case, genes):
    """Weighted geometric means of BBOB functions, moved to one optimum."""
    import ioh

    function = ioh.problem.ManyAffine(1 + case, genes)
    return boxed(function, -5, 5, function.optimum.x)


def _rosenbrock(z):
    z = z + 1
    return (100 * (z[1:] - z[:-1] ** 2) ** 2 + (1 - z[:-1]) ** 2).sum()


def _rastrigin(z):
    return (z * z + 10 - 10 * np.cos(2 * np.pi * z)).sum()


def _ackley(z):
    bowl, ripples = np.sqrt((z * z).mean()) * 1.2, np.cos(2 * np.pi * z).mean()
    return 20 - 20 * np.exp(-bowl) + np.e - np.exp(ripples)


def _levy(z):
    w = z / 2
    return np.sin(np.pi * w[0]) ** 2 + (w * w * (1 + 10 * np.sin(np.pi * w + 1) ** 2)).sum()


def _zakharov(z):
    lever = z @ np.arange(1, len(z) + 1) / 2
    return z @ z + lever**2 + lever**4


def _running_sums(z):
    return (np.cumsum(z) ** 2).sum()


def _absolute_sums(z):
    return np.abs(np.cumsum(z)).sum()


def _log_cosh(z):
    return (np.logaddexp(t := 3 * np.diff(z, prepend=0), -t) - np.log(2)).sum()


TEXTBOOK = (
    *(_rosenbrock, _rastrigin, _ackley, _levy),
    *(_zakharov, _running_sums, _absolute_sums, _log_cosh),
)


def textbook(case, genes):
    """Well-known formulas in turn, with the optimum moved at random and a least value of 0."""
    formula = TEXTBOOK[case % len(TEXTBOOK)]
    shift = np.random.default_rng([case, genes]).uniform(-3, 3, genes)
    return boxed(lambda x: formula(x - shift), -5, 5, shift)
