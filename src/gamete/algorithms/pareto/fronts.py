"""Sorting the feasible rows of a population into fronts, and along each objective."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gamete.core.feasibility import is_feasible
from gamete.core.pareto import front_numbers
from gamete.core.sort_keys import position_bits, write_keys
from gamete.jit.arrays import Floats, Ints
from gamete.jit.records import Count
from gamete.jit.steps import Step, step

_HUGE = 1e300  # Stands for an infinite objective, so that differences stay numbers.


class Fronts(NamedTuple):
    """Point i, for i below used.count, is row rows[i], and lies in front numbers[i].

    Attributes:
        values: For each objective, each point's value.
        orders: For each objective, the points from the lowest to the highest.
    """

    used: Count
    rows: Ints
    numbers: Ints
    values: Floats
    orders: Ints


def sort_into_fronts(scores: Floats, objectives: int, places: int) -> tuple[list[Step], Fronts]:
    """Steps that fill a `Fronts`. If the first front fills all places, the rest count as one."""
    rows, numbers = np.zeros((2, len(scores)), np.int64)
    shape = objectives, len(scores)
    fronts = Fronts(Count(), rows, numbers, np.zeros(shape), np.zeros(shape, np.int64))
    lined_up = np.zeros(shape[::-1])

    def sort() -> None:
        fronts.orders[:, : fronts.used.count].sort()

    def number() -> None:
        count = fronts.used.count
        numbers[fronts.orders[-1, :count]] = front_numbers(lined_up[:count], places)

    return [_gather.bind(scores, fronts), sort, _line_up.bind(fronts, lined_up), number], fronts


def in_python(spread: Callable[[Floats, Ints], Floats], fronts: Fronts, cost: Floats) -> Step:
    """A step that sets the points' costs to `spread(points, front_numbers)`."""

    def set_costs() -> None:
        if count := fronts.used.count:
            points = fronts.values[:, :count].T.copy()
            cost[fronts.rows[:count]] = spread(points, fronts.numbers[:count])

    return set_costs


@step
def _gather(scores: Floats, fronts: Fronts) -> None:
    used, count = fronts.used, 0
    for row in range(len(scores)):
        fronts.rows[np.uint64(count)] = row
        count += is_feasible(scores[row], len(fronts.values))
    for objective in range(len(fronts.values)):
        values = fronts.values[objective, :count]
        for point in range(count):
            value = scores[np.uint64(fronts.rows[point]), objective]
            values[point] = min(max(value, -_HUGE), _HUGE)
        write_keys(values, fronts.orders[objective])
    used.count = count


@step
def _line_up(fronts: Fronts, lined_up: Floats) -> None:
    """Turn the sorted keys into orders, and copy the points in the order of the last objective."""
    count = fronts.used.count
    bits, last = position_bits(count), fronts.orders[-1]
    for objective in range(len(fronts.values)):
        for place in range(count):
            fronts.orders[objective, place] &= bits
        for place in range(count):
            lined_up[place, objective] = fronts.values[objective, np.uint64(last[place] & bits)]
