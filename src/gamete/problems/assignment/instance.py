"""The two matrices of an assignment, and its cost."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import routine
from gamete.problems.memetic.data import number_array
from gamete.problems.problem import Problem
from gamete.spaces.orders import Permutation

MAX_FACILITIES = 2_000


class AssignmentInstance(Problem):
    """The data of `Assignment` and its fitness. The parts of its method are built on this."""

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


@routine
def assignment_cost(sites: Ints, flows: Floats, distances: Floats) -> float:
    total = 0.0
    for a in range(len(sites)):
        for b in range(len(sites)):
            total += flows[a, b] * distances[sites[a], sites[b]]
    return total
