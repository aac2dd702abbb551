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
from gamete.problems.assignment.assignment import Assignment
from gamete.problems.assignment.swaps import (
    Swaps,
    add_facility,
    begin,
    best_swap,
    new_swaps,
    rescore,
    swap,
)
from gamete.problems.memetic.turns import in_turns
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

    problem: Assignment
    swaps: int | None = None

    def __post_init__(self) -> None:
        require_problem(self.problem, Assignment)
        if self.swaps is not None:
            checks.whole("swaps", self.swaps, 1, 10**9)

    def bind(self, breeding: Breeding) -> list[Step]:
        problem, context = self.problem, breeding.context
        require_space(self, problem, breeding.space)
        size = problem.space.size
        tables = new_swaps(context, problem.flows, problem.distances)
        walk = Walk(tables, context.record("height", Height()), context.batch, int(self.swaps or 0))
        return [_bind_search(breeding, walk)] if size > 1 else []


@record
class Height(Record):
    above_best: float


class Walk(NamedTuple):
    swaps: Swaps
    height: Height
    batch: Batch
    length: int  # 0 for the default.


@inline
def _take_turn(walk: Walk, child: Ints, stream: Stream, turn: int) -> bool:
    swaps, height, size = walk.swaps, walk.height, len(child)
    if turn < size:  # Filling the tables takes O(n³), so it too is done in turns.
        if turn == 0:
            begin(swaps, child)
            height.above_best = 0.0
        add_facility(swaps, turn)
        for facility in range(size if turn == size - 1 else 0):
            rescore(swaps, facility)
        return True
    draws = word(stream, turn)
    gap, a = best_swap(swaps, turn, -height.above_best)
    if a < 0:
        gap, a = below(draws, 0, size // 2), below(draws, 1, size)
    b = (a + gap + 1) % size
    height.above_best += swaps.change[gap, a]
    tenure = 2 + size // 8 + below(stream, 0, size // 2)  # Each child has its own.
    swaps.banned[a, swaps.sites[a]] = turn + 2 + below(draws, 2, tenure)
    swaps.banned[b, swaps.sites[b]] = turn + 2 + below(draws, 3, tenure)
    swap(swaps, a, b)
    if height.above_best < 0:
        height.above_best = 0.0
        copy_row(swaps.sites, child)
    steps = min(1 + walk.batch.number // _GENERATIONS_A_STEP, _MOST_STEPS)
    return turn + 1 - size < (walk.length or steps * size)


_bind_search = in_turns(_take_turn)
