"""Comparing and copying a user's own objects."""

import copy
import gc
from collections.abc import Callable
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
    if isinstance(item, dict):
        return kind, frozenset(map(value_key, item.items()))
    if isinstance(item, set):
        return kind, frozenset(map(value_key, item))
    if isinstance(item, np.ndarray):
        content = value_key(item.tolist()) if item.dtype == object else item.tobytes()
        return kind, item.dtype, item.shape, content
    return kind, item if is_hashable(item) else value_key(item.__getstate__())


def are_equal(a: Any, b: Any) -> bool:
    """`a == b`, for arrays and tables too."""
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.array_equal(a, b)
    if isinstance(a, list | tuple) and type(a) is type(b):
        return len(a) == len(b) and all(map(are_equal, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(are_equal(a[key], b[key]) for key in a)
    try:
        return a is b or bool(a.equals(b) if hasattr(a, "equals") else a == b)
    except (TypeError, ValueError, RuntimeError):  # What `==` gave is no single truth value.
        return type(a) is type(b) and value_key(a) == value_key(b)


def copier(item: Any) -> Callable[[], Any] | None:
    """A function that gives a fresh copy, or None for an object that is to be shared.

    What can be hashed is shared, at any depth. It either cannot change, or is known by its
    identity, so that a copy would be another thing.
    """
    if is_hashable(item):
        return None
    shared, changeable, unread = {}, set(), [item]
    while unread:
        if is_hashable(part := unread.pop()):
            shared[id(part)] = part
        elif id(part) not in changeable:
            changeable.add(id(part))
            holds_objects = isinstance(part, np.ndarray) and part.dtype == object
            unread += part.flat if holds_objects else gc.get_referents(part)
    if type(item) in (list, dict, set, np.ndarray) and len(changeable) == 1:
        shallow: Callable[[], Any] = item.copy
        return shallow
    return lambda: copy.deepcopy(item, shared.copy())
