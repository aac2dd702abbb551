"""Checking what a fitness function returns. Nothing is reshaped to fit."""

import decimal
import numbers
from collections.abc import Mapping, Sized
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.jit.arrays import Array

_NUMBERS = (numbers.Real, np.bool_, decimal.Decimal)
# Asking whether a value is a `Real` or a `Mapping` is slow, so the usual types are tried first.
_FLOATS = frozenset({float, np.float64})
_NO_MAPPINGS = _FLOATS | {int, tuple, list, np.ndarray}


def read_one(returned: Any, names: tuple[str, ...]) -> list[float]:
    """One solution's outputs, in the order of `names`. Raises ValueError with the reason."""
    kind = type(returned)
    if kind in _FLOATS and len(names) == 1:
        return [float(returned)]
    if kind is tuple or kind is list:
        items = returned
    elif kind is dict or (kind not in _NO_MAPPINGS and isinstance(returned, Mapping)):
        items = _by_name(returned, names)
    elif isinstance(returned, tuple | list) or getattr(returned, "ndim", 0) == 1:
        items = list(returned)
    else:
        items = [returned]
    if len(items) != len(names):
        raise ValueError(f"{_wanted(names)}, not {len(items)}: {checks.shown(returned)}")
    return [float(item) if type(item) in _FLOATS else _number(item, names) for item in items]


def has_extras(returned: Any, names: Sized) -> bool:
    """Whether it names more outputs than the objectives and the constraints."""
    is_named = type(returned) not in _NO_MAPPINGS and isinstance(returned, Mapping)
    return is_named and len(returned) > len(names)


def read_batch(returned: Any, names: tuple[str, ...], count: int) -> Array:
    """The outputs of `count` solutions, with one row each. Raises ValueError with the reason."""
    if type(returned) is np.ndarray and returned.shape == (count,) and len(names) == 1:
        if returned.dtype.kind == "f":
            return returned[:, None]
    elif isinstance(returned, Mapping):
        columns = zip(names, _by_name(returned, names), strict=True)
        return np.hstack([read_batch(column, (name,), count) for name, column in columns])
    if isinstance(returned, list | tuple) and len(returned) == count:
        return np.array([read_one(row, names) for row in returned])
    values = np.asarray(returned, object if isinstance(returned, list | tuple) else None)
    shapes = [(count,), (count, 1)] if len(names) == 1 else [(count, len(names))]
    if values.shape not in shapes or values.dtype.kind not in "biuf":
        raise ValueError(
            f"with batch=True it must return numbers of shape {shapes[0]}, one row a solution,"
            f" not {values.dtype} of shape {values.shape}"
        )
    return values.reshape(count, len(names))


def _by_name(returned: Mapping[str, Any], names: tuple[str, ...]) -> list[Any]:
    for name in names:
        if name not in returned:
            raise ValueError(f"it returned no {name!r}, only {checks.shown(list(returned))}")
    return [returned[name] for name in names]


def _number(item: Any, names: tuple[str, ...]) -> float:
    if not isinstance(item, _NUMBERS) and getattr(item, "ndim", None) == 0:
        item = item.item()  # An array or a tensor that holds one number.
    if not isinstance(item, _NUMBERS):
        raise ValueError(f"{_wanted(names)}, not {checks.shown(item)}")
    try:
        return float(item)
    except OverflowError:
        raise ValueError(f"{checks.shown(item)} is too large for a float") from None


def _wanted(names: tuple[str, ...]) -> str:
    if len(names) == 1:
        return "it must return one number"
    return f"it must return {len(names)} numbers ({', '.join(names)})"
