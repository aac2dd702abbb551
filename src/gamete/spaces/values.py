"""Comparing and copying a user's own objects."""

import contextlib
import copy
import gc
from collections.abc import Callable, Container
from dataclasses import is_dataclass
from functools import partial
from typing import Any

import numpy as np


def is_hashable(item: Any) -> bool:
    try:
        hash(item)
    except TypeError:
        return False
    return True


def value_key(item: Any) -> Any:
    """A key that objects share if they have one type and one value, at every depth.

    1, 1.0 and True are equal, and yet may be three different options.
    """
    kind = type(item)
    if isinstance(item, list | tuple):
        return kind, *map(value_key, item)
    if kind is dict or kind is set:
        return kind, frozenset(map(value_key, item.items() if kind is dict else item))
    if isinstance(item, np.ndarray):
        content = value_key(item.tolist()) if item.dtype == object else item.tobytes()
        return kind, item.dtype, item.shape, content
    if is_hashable(item):
        return kind, item
    # What `copy` would make it from: arguments, a state, and iterators over any contents.
    _, *parts = item.__reduce_ex__(4)
    return kind, value_key([*parts[:2], *(list(contents or ()) for contents in parts[2:4])])


def are_equal(a: Any, b: Any) -> bool:
    """`a == b`, for arrays and tables too."""
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.array_equal(a, b)
    with contextlib.suppress(TypeError, ValueError, RuntimeError):  # No single truth value.
        return bool(a.equals(b) if hasattr(a, "equals") else a == b)
    return False


def copier(item: Any, listed: Container[int]) -> Callable[[], Any] | None:
    """A function that gives a fresh copy, or None for an object that is to be shared.

    What can be hashed is shared, at any depth. It either cannot change, or is known by its
    identity, so that a copy would be another thing. So is an item that links to one whose `id` is
    `listed`, as a job does to those before it, and one that cannot be copied.
    """
    if is_hashable(item):
        return None
    shared, changeable, unread = {}, {id(item)}, _held_by(item)
    while unread:
        if is_hashable(part := unread.pop()):
            shared[id(part)] = part
        elif id(part) in listed:
            return None
        elif id(part) not in changeable:
            changeable.add(id(part))
            unread += _held_by(part)
    if type(item) in (list, dict, set, np.ndarray) and len(changeable) == 1:
        shallow: Callable[[], Any] = item.copy
        return shallow
    if is_dataclass(item) and hasattr(item, "__dict__") and is_hashable((*vars(item).values(),)):
        return partial(_copy_flat, item)
    try:
        value_key(copy.deepcopy(item, shared.copy()))
    except (TypeError, RuntimeError):
        return None
    return lambda: copy.deepcopy(item, shared.copy())


def _held_by(item: Any) -> list[Any]:
    holds_objects = isinstance(item, np.ndarray) and item.dtype == object
    return list(item.flat) if holds_objects else gc.get_referents(item)


def _copy_flat(item: Any) -> Any:
    fresh = object.__new__(type(item))  # Several times as fast as copy.copy.
    fresh.__dict__.update(item.__dict__)
    return fresh
