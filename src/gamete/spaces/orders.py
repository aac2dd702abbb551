"""Orders and subsets of items."""

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.jit.arrays import Array
from gamete.spaces.items import Items
from gamete.spaces.numbers import as_whole
from gamete.spaces.space import MAX_GENES, Space, When, require_all


class DistinctItems(Space):
    """Rows of distinct positions below `count`, which may stand for the user's own items."""

    stored_as = received_as = np.int64
    items: Items | None = None

    def __init__(self, n_or_items: int | Iterable[Any], when: When) -> None:
        self._set_when(when)
        if isinstance(n_or_items, numbers.Number):
            self.count = checks.whole("n_or_items", n_or_items, 1, MAX_GENES)
        else:
            self.items = Items("n_or_items", n_or_items)
            self.count = len(self.items.values)
            self.is_numeric = False

    def own_arguments(self) -> dict[str, Any]:
        return {"n_or_items": self.items.values if self.items else self.count}

    def pack(self, solution: Any) -> Array:
        if self.items:
            return self.items.distinct_positions(solution, self.size)
        values = as_whole(self._numbers(solution))
        require_all((values >= 0) & (values < self.count), values, f"outside 0 to {self.count - 1}")
        rising = np.sort(values)
        if (repeats := rising[1:][rising[1:] == rising[:-1]]).size:
            raise ValueError(f"{repeats[0]} is in it more than once")
        return values

    def solutions(self, buffer: Array) -> Iterable[Any]:
        return self.items.at(buffer) if self.items else super().solutions(buffer)

    def stacked(self, buffer: Array) -> Any:
        return self.items.at(buffer) if self.items else super().stacked(buffer)


class Permutation(DistinctItems):
    """An order of 0 .. n - 1, received as an `int64` array, or of any items, received as a list."""

    def __init__(self, n_or_items: int | Iterable[Any], *, when: When = None) -> None:
        super().__init__(n_or_items, when)
        self._set_shape(self.count)

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        rows = np.tile(np.arange(self.size), (count, 1))
        return rng.permuted(rows, axis=1, out=rows)


class Subset(DistinctItems):
    """`k` of 0 .. n - 1, received as a rising `int64` array, or of any items, as a list."""

    def __init__(self, n_or_items: int | Iterable[Any], k: int, *, when: When = None) -> None:
        super().__init__(n_or_items, when)
        self._set_shape(checks.whole("k", k, 1, self.count))

    def own_arguments(self) -> dict[str, Any]:
        return super().own_arguments() | {"k": self.size}

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        rows = [rng.choice(self.count, self.size, replace=False) for _ in range(count)]
        return np.sort(rows, axis=1)

    def pack(self, solution: Any) -> Array:
        return np.sort(super().pack(list(solution) if isinstance(solution, set) else solution))
