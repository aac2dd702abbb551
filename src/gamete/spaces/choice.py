"""Genes that take one of a list of options, in no order."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.core.errors import FormError
from gamete.jit.arrays import Array
from gamete.spaces.items import Items
from gamete.spaces.space import Shape, Space, When
from gamete.spaces.traits import Alleles, EqualValues, FeatureColumns


class Choice(Space):
    """The fitness receives one of the options, or with `shape` a list of them.

    Equal options of one type are one solution. A list, a dict, an array or any other option that
    cannot be hashed is received as a copy.
    """

    stored_as = received_as = np.int64
    is_numeric = False
    is_categorical = True

    def __init__(self, options: Iterable[Any], shape: Shape | None = None, *, when: When = None):
        if isinstance(options, str | bytes):
            given = checks.shown(options)
            raise TypeError(
                f"options must be a list, not the text {given}: write [{given}] for one option,"
                f" or list({given}) for its letters"
            )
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
                raise FormError(f"its shape is not {self.shape}: {checks.shown(solution)}")
            level = [item for row in level for item in row]
        return np.array([self.items.matches(item)[0] for item in level], np.int64)

    def solutions(self, buffer: Array) -> Iterable[Any]:
        return self.items.each(buffer)

    def stacked(self, buffer: Array) -> Any:
        return self.items.at(buffer)

    def alleles(self) -> Alleles:
        return Alleles([0] * self.size, [self.count] * self.size)

    def equal_values(self) -> EqualValues | None:
        return EqualValues(self.items.first_equal, self.size) if self.items.repeats else None

    @property
    def feature_count(self) -> int:
        return self.size * len(np.unique(self.items.first_equal))

    def feature_columns(self) -> FeatureColumns:
        options = np.unique(self.items.first_equal)
        return FeatureColumns(
            np.arange(self.size).repeat(len(options)), np.tile(options, self.size)
        )

    def feature_values(self, buffer: Array) -> Array:
        return self.items.first_equal[buffer] if self.items.repeats else buffer
