"""Problems on bits, to be maximised, in disguise.

Each seed shuffles the positions and inverts a random half of them, so neither the order of the
genes nor a taste for ones can help.
"""

from functools import cache

import numpy as np

import gamete as gm
from gamete.jit.kernels import inline
from gamete.problems.textbook.textbook import Textbook


class Disguised(Textbook):
    direction = "max"

    def __init__(self, problem: Textbook, seed: int) -> None:
        rng, size = np.random.default_rng(seed), problem.space.size
        formula, data = problem.kernel()
        disguise = rng.permutation(size), rng.random(size) < 0.5, np.zeros(size, np.bool_)
        self._define(problem.space, problem.optimum, _in_disguise(formula), *disguise, data)


@cache
def _in_disguise(formula):
    def disguised(x, places, inverted, plain, data):
        for index in range(len(x)):
            plain[index] = x[places[index]] ^ inverted[index]
        return formula(plain, *data)

    disguised.__qualname__ += formula.__name__  # Compiled code is cached by name.
    return inline(disguised)


class MaxSAT(Textbook):
    """The number of satisfied clauses, of 4.27 n random ones that a hidden solution satisfies."""

    direction = "max"

    def __init__(self, n: int, seed: int) -> None:
        rng, count = np.random.default_rng(seed), round(4.27 * n)
        variables = np.array([rng.choice(n, 3, replace=False) for _ in range(count)])
        wanted = rng.integers(1, 8, (count, 1)) >> np.arange(3) & 1  # All ones is the solution.
        self._define(gm.Bits(n), count, _satisfied, variables, wanted.astype(np.bool_))


@inline
def _satisfied(x, variables, wanted):
    total = 0
    for clause in range(len(variables)):
        holds = False
        for place in range(3):
            holds |= x[variables[clause, place]] == wanted[clause, place]
        total += holds
    return total
