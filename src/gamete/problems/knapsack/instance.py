"""The numbers of a knapsack, and the profit of a choice."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gamete.evaluation.evaluators.choice import CompiledFitness
from gamete.jit.arrays import Bools, Floats, Ints
from gamete.jit.kernels import arithmetic, inline
from gamete.problems.knapsack.usefulness import by_usefulness
from gamete.problems.memetic.constrained import ConstrainedBits
from gamete.problems.memetic.data import number_array
from gamete.run.settings import Keywords
from gamete.spaces.bits import Bits

MAX_ITEMS, MAX_WEIGHTS = 100_000, 1_000_000


class ScaledAmounts(NamedTuple):
    """Amounts in whole units where they are decimals, so that 0.1 + 0.2 fits into 0.3.

    Attributes:
        amounts: A row of profits, and then a row of weights for each capacity.
        limits: Infinity for the profits, and then the capacities.
        scales: For each row, the units in 1.
    """

    amounts: Floats
    limits: Floats
    scales: Floats


class KnapsackInstance(ConstrainedBits):
    """The data of `Knapsack` and its fitness. The parts of its method are built on this."""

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
        self.scaled = ScaledAmounts(table[:, :-1].copy(), table[:, -1].copy(), scales)

    def __repr__(self) -> str:
        return f"<Knapsack of {self.space.size:,} items and {len(self.capacities):,} capacities>"

    @cached_property
    def ranking(self) -> Ints:
        """The items, from the most useful to the least."""
        amounts, limits, _ = self.scaled
        return by_usefulness(amounts[0], amounts[1:], limits[1:])

    def kernel(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return profit_if_it_fits, (self.scaled,)

    def measuring_kernel(self) -> Callable[..., Any]:
        return profit_and_overload

    def pose(self, keywords: Keywords) -> tuple[CompiledFitness, Keywords]:
        # The empty choice always fits, and the repair turns it into the greedy one.
        return super().pose({"initial": [np.zeros(self.space.size, np.bool_)], **keywords})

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
def profit_and_overload(taken: Bools, scaled: ScaledAmounts) -> tuple[float, float]:
    profit = overload = 0.0
    for row in range(len(scaled.amounts)):
        total = _total(taken, scaled.amounts[row])
        if row == 0:
            profit = total / scaled.scales[row]
        elif total > scaled.limits[row]:
            overload += (total - scaled.limits[row]) / scaled.scales[row]
    return profit, overload


@inline
def profit_if_it_fits(taken: Bools, scaled: ScaledAmounts) -> float:
    profit, overload = profit_and_overload(taken, scaled)
    return -math.inf if overload else profit
