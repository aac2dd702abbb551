"""What users' problems have and benchmarks lack. Each takes a problem and a generator."""

import math
from dataclasses import replace

import numpy as np


def exact(problem, rng):
    return problem


def rounded(problem, rng):
    """The value is printed with six digits."""
    return replace(problem, function=lambda x: float(f"{problem.function(x):.6g}"))


def noisy(problem, rng):
    """The distance from the least value has 1% of noise. Nobody is told."""
    least = problem.function(problem.optimum)

    def function(x):
        return least + (problem.function(x) - least) * math.exp(0.01 * rng.normal())

    return replace(problem, function=function)


def failing(problem, rng):
    """Every call fails beyond a plane that passes the optimum at 5% of the box's width."""
    normal = rng.normal(size=len(problem.optimum))
    normal /= np.linalg.norm(normal) * (problem.high - problem.low)

    def function(x):
        return math.nan if (x - problem.optimum) @ normal > 0.05 else problem.function(x)

    return replace(problem, function=function)


def guessed(problem, rng):
    """The user has a guess, which is wrong by about 10% of each gene's range."""
    unit = (problem.high - problem.low) / 10
    guess = problem.optimum + unit * rng.normal(size=len(unit))
    return replace(problem, guess=guess.clip(problem.low, problem.high), unit=unit)


def wide(problem, rng):
    """There is a guess, and each bound that is not 0 lies a million ranges further out."""
    far = 1e6 * (problem.high - problem.low)
    low, high = problem.low - far * (problem.low != 0), problem.high + far * (problem.high != 0)
    return replace(guessed(problem, rng), low=low, high=high)


CONDITIONS = {f.__name__: f for f in (exact, rounded, noisy, failing, guessed, wide)}
