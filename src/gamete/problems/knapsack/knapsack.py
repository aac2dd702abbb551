"""Choosing the most profitable items that fit several capacities at once."""

from gamete.algorithms.ga import GA
from gamete.operators.crossover import Uniform
from gamete.problems.knapsack.instance import KnapsackInstance
from gamete.problems.knapsack.mutation import CoreFlip
from gamete.problems.knapsack.repair import DropAndAdd
from gamete.problems.memetic.distinct import Distinct
from gamete.run.settings import Keywords

_OFFSPRING = 50


class Knapsack(KnapsackInstance):
    """The multidimensional 0-1 knapsack problem. A solution has True for each item that is taken.

    Its value is the total profit, or minus infinity if a capacity is exceeded.

    Args:
        profits: One for each item.
        weights: A row for each capacity, with what each item uses of it. One row may be a list.
        capacities: One for each row, or a single number. No number may be negative.
    """

    def algorithm(self, limits: Keywords) -> GA:
        return GA(
            100,
            offspring=_OFFSPRING,
            crossover=Uniform(rate=1.0),
            mutation=CoreFlip(self),
            improve=DropAndAdd(self, jitter=12),
            survival=Distinct(renew_after=20_000),
            elites=0,
        )

    def default_stopping(self) -> Keywords:
        children = min(200 * self.space.size**2, 2_000_000, 10**10 // self.scaled.amounts.size)
        return {"patience": max(20, children // _OFFSPRING)}
