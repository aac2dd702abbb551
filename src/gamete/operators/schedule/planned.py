"""Schedules that are fixed before the run begins."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gamete.core import checks
from gamete.core.counters import Counters, progress
from gamete.jit.arrays import Floats
from gamete.jit.steps import step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Quantity, Schedule, require_horizon

_LINEAR, _EXPONENTIAL, _STEPS = range(3)


@dataclass(frozen=True)
class _Slope(Schedule):
    start: float
    end: float
    generations: int | None = None
    shape: ClassVar[int]

    def __post_init__(self) -> None:
        for name in ("start", "end"):
            checks.number(name, getattr(self, name), 0, above=self.shape == _EXPONENTIAL)
        if self.generations is not None:
            checks.whole("generations", self.generations, 1)

    def levels(self) -> Iterable[float]:
        return self.start, self.end

    def bind(self, breeding: Breeding, quantity: Quantity) -> Floats:
        return _follow(breeding, quantity, self.generations, self.shape, [0, 1], self.levels())


class Linear(_Slope):
    """From `start` to `end` in a straight line, over the horizon or so many generations."""

    shape = _LINEAR


class Exponential(_Slope):
    """From `start` to `end` by a constant factor, over the horizon or so many generations."""

    shape = _EXPONENTIAL


@dataclass(frozen=True)
class Steps(Schedule):
    """Values that hold for a while.

    A list shares the horizon, or so many `generations`, equally among its values. A dict such as
    `{0: 0.1, 50: 0.01}` gives the generation from which each value applies.
    """

    values: Sequence[float] | Mapping[int, float]
    generations: int | None = None

    def __post_init__(self) -> None:
        values = self.values
        if not isinstance(values, Mapping | list | tuple | np.ndarray) or not len(values):
            raise TypeError(f"values must be a list or a dict of numbers, not {values!r}")
        for level in self.levels():
            checks.number("each of values", level, 0)
        if self.generations is not None:
            checks.whole("generations", self.generations, 1)
        if isinstance(values, Mapping):
            first = min(checks.whole("each generation in values", key) for key in values)
            if first > 1:
                raise ValueError(f"values must begin at generation 0, not {first}")
            if self.generations is not None:
                raise ValueError("generations is for a list of values: a dict names its own")

    def levels(self) -> Iterable[float]:
        return self.values.values() if isinstance(self.values, Mapping) else self.values

    def bind(self, breeding: Breeding, quantity: Quantity) -> Floats:
        if isinstance(self.values, Mapping):
            starts = sorted(self.values)
            span, levels = starts[-1] + 1, [self.values[start] for start in starts]
            shares = [(start - 0.5) / span for start in starts]
            return _follow(breeding, quantity, span, _STEPS, shares, levels)
        shares = [index / len(self.values) for index in range(len(self.values))]
        return _follow(breeding, quantity, self.generations, _STEPS, shares, self.values)


def _follow(
    breeding: Breeding,
    quantity: Quantity,
    generations: int | None,
    shape: int,
    shares: Sequence[float],
    levels: Iterable[float],
) -> Floats:
    if generations is None:
        require_horizon(breeding, quantity)
    knots, current = np.array([shares, list(levels)], float), breeding.context.array("value", 1)
    current[0] = knots[1, 0]
    counters = breeding.context.counters
    breeding.before.append(_set.bind(counters, int(generations or 0), shape, knots, current))
    return current


@step
def _set(counters: Counters, generations: int, shape: int, knots: Floats, current: Floats) -> None:
    share = min(counters.generation / generations, 1.0) if generations else progress(counters)
    start, end = knots[1, 0], knots[1, -1]
    if shape == _LINEAR:
        current[0] = (1 - share) * start + share * end
    elif shape == _EXPONENTIAL:
        current[0] = math.pow(start, 1 - share) * math.pow(end, share)
    else:
        for index in range(knots.shape[1]):
            if index == 0 or share > knots[0, index]:
                current[0] = knots[1, index]
