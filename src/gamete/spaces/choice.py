"""Genes that take one of a list of options, in no order."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.jit.arrays import Array
from gamete.spaces.items import Items
from gamete.spaces.space import Shape, Space, When


class Choice(Space):
    """The fitness receives the option itself, or with `shape` a list of options."""

    stored_as = received_as = np.int64
    is_numeric = False

    def __init__(self, options: Iterable[Any], shape: Shape | None = None, *, when: When = None):
        self._set_shape(shape)
        self._set_when(when)
        self.items = Items("options", options)
        self.count = len(self.items.values)

    def own_arguments(self) -> dict[str, Any]:
        return {"options": self.items.values} | ({"shape": self.shape} if self.shape else {})

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        return rng.integers(0, self.count, (count, self.size))

    def pack(self, solution: Any) -> Array:
        level = [solution]
        for length in self.shape:
            if not all(
                isinstance(x, list | tuple | np.ndarray) and len(x) == length for x in level
            ):
                raise ValueError(f"its shape is not {self.shape}: {checks.shown(solution)}")
            level = [item for row in level for item in row]
        return np.array([self.items.matches(item)[0] for item in level], np.int64)

    def solutions(self, buffer: Array) -> Iterable[Any]:
        return self.items.at(buffer)

    def stacked(self, buffer: Array) -> Any:
        return self.items.at(buffer)
