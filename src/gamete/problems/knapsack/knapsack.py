"""Choosing the most profitable items that fit several capacities at once."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gamete.algorithms.ga import GA
from gamete.evaluation.evaluators.choice import CompiledFitness
from gamete.jit.arrays import Bools, Floats, Ints
from gamete.jit.kernels import arithmetic, inline
from gamete.operators.crossover import Uniform
from gamete.problems.knapsack.usefulness import by_usefulness
from gamete.problems.memetic.constrained import ConstrainedBits
from gamete.problems.memetic.data import number_array
from gamete.problems.memetic.distinct import Distinct
from gamete.run.settings import Keywords
from gamete.spaces.bits import Bits

MAX_ITEMS, MAX_WEIGHTS = 100_000, 1_000_000
_OFFSPRING = 50


class Goods(NamedTuple):
    """Amounts in whole units where they are decimals, so that 0.1 + 0.2 fits into 0.3.

    Attributes:
        amounts: A row of profits, and then a row of weights for each capacity.
        limits: Infinity for the profits, and then the capacities.
        scales: For each row, the units in 1.
    """

    amounts: Floats
    limits: Floats
    scales: Floats


class Knapsack(ConstrainedBits):
    """The multidimensional 0-1 knapsack problem. A solution has True for each item that is taken.

    Its value is the total profit, or minus infinity if a capacity is exceeded.

    Args:
        profits: One for each item.
        weights: A row for each capacity, with what each item uses of it. One row may be a list.
        capacities: One for each row, or a single number. No number may be negative.
    """

    direction = "max"
    constraint = "overload"
    #: For a problem from a file of several: its index, and their number.
    origin: tuple[int, int] | None = None

    def __init__(self, profits: ArrayLike, weights: ArrayLike, capacities: ArrayLike) -> None:
        self.profits = number_array("profits", profits, 0)
        self.weights = np.atleast_2d(number_array("weights", weights, 0))
        self.capacities = number_array("capacities", capacities, 0)
        if self.weights.shape != (*self.capacities.shape, *self.profits.shape) or (
            self.weights.ndim != 2
        ):
            raise ValueError(
                "weights must have a row for each capacity and a column for each profit, and the"
                f" shapes are: profits {self.profits.shape}, weights {self.weights.shape},"
                f" capacities {self.capacities.shape}"
            )
        if len(self.profits) > MAX_ITEMS or self.weights.size > MAX_WEIGHTS:
            raise ValueError(
                f"weights must have at most {MAX_ITEMS:,} columns and {MAX_WEIGHTS:,} entries,"
                f" not the shape {self.weights.shape}"
            )
        self.space = Bits(len(self.profits))
        table = np.column_stack([np.vstack([self.profits, self.weights]), [0, *self.capacities]])
        table, scales = _in_whole_units(table)
        table[0, -1] = math.inf
        self.goods = Goods(table[:, :-1].copy(), table[:, -1].copy(), scales)

    def __repr__(self) -> str:
        return f"<Knapsack of {self.space.size:,} items and {len(self.capacities):,} capacities>"

    @cached_property
    def ranking(self) -> Ints:
        """The items, from the most useful to the least."""
        amounts, limits, _ = self.goods
        return by_usefulness(amounts[0], amounts[1:], limits[1:])

    def kernel(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return profit_if_it_fits, (self.goods,)

    def measuring_kernel(self) -> Callable[..., Any]:
        return profit_and_overload

    def pose(self, keywords: Keywords) -> tuple[CompiledFitness, Keywords]:
        # The empty choice always fits, and the repair turns it into the greedy one.
        return super().pose({"initial": [np.zeros(self.space.size, np.bool_)], **keywords})

    def algorithm(self, limits: Keywords) -> GA:
        from gamete.problems.knapsack.mutation import CoreFlip  # These import this module.
        from gamete.problems.knapsack.repair import DropAndAdd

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
        children = min(200 * self.space.size**2, 2_000_000, 10**10 // self.goods.amounts.size)
        return {"patience": max(20, children // _OFFSPRING)}

    def report(self, solution: Any) -> dict[str, Any]:
        origin = {"index": self.origin[0], "problems": self.origin[1]} if self.origin else {}
        return super().report(solution) | origin


def _in_whole_units(table: Floats) -> tuple[Floats, Floats]:
    """Each row times the least power of ten that makes it whole, if there is one."""
    scales = np.ones(len(table))
    scaled = table.copy()
    for scale in 10.0 ** np.arange(9, -1, -1):
        units = np.rint(table * scale)
        fits = (units / scale == table).all(axis=1) & (units.sum(axis=1) < 2**53)
        scales[fits], scaled[fits] = scale, units[fits]
    return scaled, scales


@arithmetic
def _total(taken: Bools, amounts: Floats) -> float:
    total = 0.0
    for item in range(len(taken)):
        total += amounts[item] * taken[item]
    return total


@inline
def profit_and_overload(taken: Bools, goods: Goods) -> tuple[float, float]:
    profit = overload = 0.0
    for row in range(len(goods.amounts)):
        total = _total(taken, goods.amounts[row])
        if row == 0:
            profit = total / goods.scales[row]
        elif total > goods.limits[row]:
            overload += (total - goods.limits[row]) / goods.scales[row]
    return profit, overload


@inline
def profit_if_it_fits(taken: Bools, goods: Goods) -> float:
    profit, overload = profit_and_overload(taken, goods)
    return -math.inf if overload else profit
