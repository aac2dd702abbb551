"""A problem that changes while it is being solved."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.jit.arrays import Bools, Ints
from gamete.jit.kernels import inline
from gamete.problems.textbook.textbook import Textbook
from gamete.spaces.bits import Bits


class MovingOptimum(Textbook):
    """The number of bits that match a target, of which `flips` change `every` so many evaluations.

    Run it with `dynamic=True`, in one process. Each run, resumed or not, counts its evaluations
    from 0. Direct calls keep a count of their own.
    """

    direction = "max"
    dynamic = True

    def __init__(self, n: int = 100, every: int = 10_000, flips: int = 10, seed: int = 0) -> None:
        space = Bits(checks.whole("n", n, 1))
        self.every, self.flips = checks.whole("every", every, 1), checks.whole("flips", flips, 1, n)
        rng = np.random.default_rng(checks.whole("seed", seed))
        self._first, self._turns = rng.random(n) < 0.5, rng.permutation(n)
        self._calls = 0
        self._define(space, n, _matches, self._first, self._turns, self.every, self.flips)

    def target(self, evaluations: int) -> Bools:
        """The best solution after so many evaluations."""
        flipped = checks.whole("evaluations", evaluations) // self.every * self.flips
        rounds, rest = divmod(flipped, self.space.size)
        target: Bools = self._first ^ (self._turns < rest) ^ bool(rounds % 2)
        return target

    def __call__(self, solution: Any) -> float:
        value = float((self.checked(solution) == self.target(self._calls)).sum())
        self._calls += 1
        return value

    def kernel(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return self._formula, (*self._data, np.zeros(1, np.int64))


@inline
def _matches(x: Bools, first: Bools, turns: Ints, every: int, flips: int, calls: Ints) -> int:
    # The bits take turns to flip, so the target follows from the count alone.
    rounds, rest = divmod(calls[0] // every * flips, len(x))
    calls[0] += 1
    count = 0
    for index in range(len(x)):
        count += x[index] == (first[index] ^ (turns[index] < rest))
    return len(x) - count if rounds % 2 else count
