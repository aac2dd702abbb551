"""Making `a[i:j], b[i:j] = b[i:j], a[i:j]` a swap, as it is in operators written for lists.

A slice of an array is a view. The first assignment overwrites what the second is to read, so that
NumPy leaves `b` as it was.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from gamete.jit.arrays import Array

_TRIAL_CALLS = 1000


class SwapGuard:
    """Calls `function(*solutions, rng)` with arrays on which such a swap works.

    Those arrays are slower, so a function that has made no swap in its first calls gets plain ones.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._calls, self._has_swapped = function, 0, False
        self.writes = 0
        self._last: tuple[Array, Array, Array] | None = None

    def current(self) -> Callable[..., Any]:
        """What to call for the next block of children."""
        return self._call if self._has_swapped or self._calls < _TRIAL_CALLS else self._function

    def _call(self, *arguments: Any) -> Any:
        self._calls, self._last = self._calls + 1, None
        return self._function(*map(self._guarded, arguments))

    def _guarded(self, value: Any) -> Any:
        if type(value) is dict:
            value.update({name: self._guarded(inner) for name, inner in value.items()})
        elif type(value) is np.ndarray:
            value = value.view(_GuardedArray)
            value.guard = self
        return value

    def source_for(self, target: Array, source: "_GuardedArray") -> Array:
        """What to write: in the second half of a swap, the values that the first overwrote."""
        if self._last and source.made_at < self.writes:
            last_target, last_source, overwritten = self._last
            is_reverse = _is_same_view(source, last_target) and _is_same_view(target, last_source)
            if is_reverse and np.array_equal(source, target):
                self._has_swapped, self._last = True, None
                return overwritten
        self._last, self.writes = (target, source, target.copy()), self.writes + 1
        return source


class _GuardedArray(np.ndarray[Any, Any]):
    guard: SwapGuard | None
    made_at: int

    def __array_finalize__(self, parent: Any) -> None:
        self.guard = getattr(parent, "guard", None)
        self.made_at = self.guard.writes if self.guard else 0

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array  # A sum is a number, as of a plain array.

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __setitem__(self, key: Any, value: Any) -> None:
        if self.guard and isinstance(value, _GuardedArray):
            value = self.guard.source_for(np.asarray(self)[key], value)
        super().__setitem__(key, value)


def _is_same_view(a: Array, b: Array) -> bool:
    return a.__array_interface__ == b.__array_interface__
