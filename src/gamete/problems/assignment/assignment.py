"""Placing facilities on sites (Koopmans and Beckmann, 1957)."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from gamete.algorithms.ga import GA
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import routine
from gamete.operators.selection import Random
from gamete.problems.assignment.crossover import KeepShared
from gamete.problems.memetic.data import number_array
from gamete.problems.memetic.distinct import Distinct
from gamete.problems.problem import Problem
from gamete.run.settings import Keywords
from gamete.spaces.orders import Permutation

MAX_FACILITIES = 2_000


class Assignment(Problem):
    """The quadratic assignment problem. A solution p puts facility i on site p[i].

    Its cost is the sum of `flows[i, j] * distances[p[i], p[j]]` over all i and j. The matrices are
    square and of one size. They may be asymmetric, and have diagonals and negative entries.
    """

    def __init__(self, flows: ArrayLike, distances: ArrayLike) -> None:
        self.flows = number_array("flows", flows)
        self.distances = number_array("distances", distances)
        size = len(self.flows)
        if not self.flows.shape == self.distances.shape == (size, size):
            raise ValueError(
                "flows and distances must be square and of one size, not of shapes"
                f" {self.flows.shape} and {self.distances.shape}; add rows and columns of zeros"
                " to flows if some sites stay empty"
            )
        if size > MAX_FACILITIES:
            raise ValueError(f"flows must have at most {MAX_FACILITIES:,} rows, not {size:,}")
        self.space = Permutation(size)

    def __repr__(self) -> str:
        return f"<Assignment of {self.space.size:,} facilities>"

    def kernel(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return assignment_cost, (self.flows, self.distances)

    def algorithm(self, limits: Keywords) -> GA:
        from gamete.problems.assignment.tabu import TabuSearch  # It imports this module.

        return GA(
            30,
            selection=Random(),
            crossover=KeepShared(),
            mutation=None,
            improve=TabuSearch(self),
            survival=Distinct(radius=self.space.size // 5, renew_after=100),
            elites=0,
        )

    def default_stopping(self) -> Keywords:
        size = self.space.size  # A generation takes a time of about size ** 3.
        return {"patience": max(20, min(40 * size, 10**9 // size**3))}


@routine
def assignment_cost(sites: Ints, flows: Floats, distances: Floats) -> float:
    total = 0.0
    for a in range(len(sites)):
        for b in range(len(sites)):
            total += flows[a, b] * distances[sites[a], sites[b]]
    return total
