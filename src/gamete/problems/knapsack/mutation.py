"""Mutating the items that are in doubt.

Good choices all take the most useful items and leave the least useful. They differ in the *core*
between those (Balas and Zemel, 1980), so a flip elsewhere is mostly undone by the repair.
"""

import math
from dataclasses import dataclass

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.core.random import batch_stream, below, uniform, word
from gamete.jit.arrays import Ints
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.support.strings import flip_bit
from gamete.problems.knapsack.instance import KnapsackInstance
from gamete.problems.knapsack.usefulness import fitting
from gamete.problems.problem import require_problem, require_space

_ANYWHERE_ONE_IN = 3


@dataclass(frozen=True)
class CoreFlip:
    """For `GA(mutation=...)`: flip items that rank near the first that a greedy choice leaves out.

    One flip in three is of any item, and so is one whose rank would lie outside the list.

    Args:
        flips: How many for each child. Two may fall on one item, and cancel.
        reach: The mean distance in rank, which is exponentially distributed.
    """

    problem: KnapsackInstance
    flips: int = 3
    reach: float = 12.0

    def __post_init__(self) -> None:
        require_problem(self.problem, KnapsackInstance)
        checks.whole("flips", self.flips, 1, 1_000)
        checks.number("reach", self.reach, 0, 1e9, above=True)

    def bind(self, breeding: Breeding) -> list[Step]:
        problem = self.problem
        require_space(self, problem, breeding.space)
        order = breeding.context.array("order", problem.space.size, np.int64)
        order[:] = problem.ranking
        edge = fitting(problem.scaled.amounts[1:, order], problem.scaled.limits[1:])
        settings = int(self.flips), float(self.reach)
        return [_flip.bind(breeding.batch, breeding.key, breeding.genes, order, edge, *settings)]


@step
def _flip(
    batch: Batch, key: int, genes: Genes, order: Ints, edge: int, flips: int, reach: float
) -> None:
    for row in range(batch.start, batch.stop):
        stream = word(batch_stream(key, batch.number), row)
        for draw in range(0, 3 * flips, 3):
            distance = int(-reach * math.log(uniform(stream, draw)))
            way = below(stream, draw + 1, 2 * _ANYWHERE_ONE_IN)
            rank = edge + distance if way & 1 else edge - 1 - distance
            if way < 2 or not 0 <= rank < len(order):
                rank = below(stream, draw + 2, len(order))
            flip_bit(genes_of(genes, row), order[rank])
