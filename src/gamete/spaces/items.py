"""The user's own labels, and the positions that stand for them in a row."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.jit.arrays import Array, Ints


class Items:
    """A list of any objects. They may be unhashable, and may repeat."""

    def __init__(self, name: str, items: Any) -> None:
        if isinstance(items, set | frozenset):
            raise TypeError(
                f"{name} must have a fixed order, so that a seed repeats the run:"
                f" give a list, not the set {checks.shown(items)}"
            )
        if not isinstance(items, Iterable):
            raise TypeError(f"{name} must be a list, not {checks.shown(items)}")
        self.values = list(items)
        if not self.values:
            raise ValueError(f"{name} must hold at least one item, not {checks.shown(items)}")
        self._objects = np.fromiter(self.values, object, len(self.values))
        self._by_identity: dict[int, list[int]] = defaultdict(list)
        self._by_value: dict[Any, list[int]] = defaultdict(list)
        for position, item in enumerate(self.values):
            self._by_identity[id(item)].append(position)
            if _is_hashable(item):
                self._by_value[item].append(position)

    def __reduce__(self) -> tuple[Any, ...]:
        return Items, ("items", self.values)  # Identities do not survive a copy.

    def at(self, positions: Array) -> list[Any]:
        """The items, in nested lists of the positions' shape."""
        found: list[Any] = self._objects[positions].tolist()
        return found

    def matches(self, item: Any) -> list[int]:
        """The positions that hold this item. Raises ValueError if there are none."""
        if _is_hashable(item):
            found = self._by_value.get(item, [])
            # 1, 1.0 and True are equal, and yet may be three different options.
            found = [at for at in found if type(self.values[at]) is type(item)] or found
        else:
            found = self._by_identity.get(id(item)) or [
                at for at, value in enumerate(self.values) if _alike(value, item)
            ]
        if not found:
            raise ValueError(f"{checks.shown(item)} is not one of {checks.shown(self.values)}")
        return found

    def distinct_positions(self, solution: Any, count: int) -> Ints:
        """The positions of `count` items, each used no more often than it is listed."""
        if not isinstance(solution, Iterable) or len(solution := list(solution)) != count:
            raise ValueError(f"it must be a list of {count} items, not {checks.shown(solution)}")
        taken: dict[int, None] = {}
        for item in solution:
            position = next((at for at in self.matches(item) if at not in taken), None)
            if position is None:
                raise ValueError(f"{checks.shown(item)} is in it too often")
            taken[position] = None
        return np.fromiter(taken, np.int64, count)


def _is_hashable(item: Any) -> bool:
    try:
        hash(item)
    except TypeError:
        return False
    return True


def _alike(a: Any, b: Any) -> bool:
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.array_equal(a, b)
    return bool(a == b)
