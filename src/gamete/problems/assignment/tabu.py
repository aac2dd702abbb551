"""Tabu search for assignments (Taillard, 1991), as a part of a genetic algorithm."""

from dataclasses import dataclass
from typing import NamedTuple

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import copy_row
from gamete.core.random import Stream, below, word
from gamete.jit.arrays import Ints
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record
from gamete.jit.steps import Step
from gamete.operators.breeding import Breeding
from gamete.operators.local_search import resumable
from gamete.problems.assignment.instance import AssignmentInstance
from gamete.problems.assignment.swaps import (
    Swaps,
    add_facility,
    begin,
    best_swap,
    new_swaps,
    rescore,
    swap,
)
from gamete.problems.problem import require_problem, require_space

# Short searches suit real layouts and long ones random matrices, so by default they grow.
_GENERATIONS_A_STEP, _MOST_STEPS = 200, 20


@dataclass(frozen=True)
class TabuSearch:
    """For `GA(improve=...)`: make the best swap of two facilities, again and again.

    For a random while, two facilities may not both go back to sites that they have left, unless
    that beats the best so far. The child becomes the best solution on the way.

    Args:
        swaps: How many to make for each child. By default, one for each facility at first, and
            as many more after every 200 generations, up to 20 for each.
    """

    problem: AssignmentInstance
    swaps: int | None = None

    def __post_init__(self) -> None:
        require_problem(self.problem, AssignmentInstance)
        if self.swaps is not None:
            checks.whole("swaps", self.swaps, 1, 10**9)

    def bind(self, breeding: Breeding) -> list[Step]:
        problem, context = self.problem, breeding.context
        require_space(self, problem, breeding.space)
        size = problem.space.size
        tables = new_swaps(context, problem.flows, problem.distances)
        search = TabuState(
            tables, context.record("current", CurrentCost()), context.batch, int(self.swaps or 0)
        )
        return [_bind_search(breeding, search)] if size > 1 else []


@record
class CurrentCost(Record):
    above_best: float


class TabuState(NamedTuple):
    swaps: Swaps
    current: CurrentCost
    batch: Batch
    length: int  # 0 for the default.


@inline
def _iterate(search: TabuState, child: Ints, stream: Stream, iteration: int) -> bool:
    swaps, current, size = search.swaps, search.current, len(child)
    if iteration < size:  # Filling the tables takes O(n³), so it too is done in iterations.
        if iteration == 0:
            begin(swaps, child)
            current.above_best = 0.0
        add_facility(swaps, iteration)
        for facility in range(size if iteration == size - 1 else 0):
            rescore(swaps, facility)
        return True
    draws = word(stream, iteration)
    gap, a = best_swap(swaps, iteration, -current.above_best)
    if a < 0:
        gap, a = below(draws, 0, size // 2), below(draws, 1, size)
    b = (a + gap + 1) % size
    current.above_best += swaps.change[gap, a]
    tenure = 2 + size // 8 + below(stream, 0, size // 2)  # Each child has its own.
    swaps.banned[a, swaps.sites[a]] = iteration + 2 + below(draws, 2, tenure)
    swaps.banned[b, swaps.sites[b]] = iteration + 2 + below(draws, 3, tenure)
    swap(swaps, a, b)
    if current.above_best < 0:
        current.above_best = 0.0
        copy_row(swaps.sites, child)
    steps = min(1 + search.batch.number // _GENERATIONS_A_STEP, _MOST_STEPS)
    return iteration + 1 - size < (search.length or steps * size)


_bind_search = resumable(_iterate)
