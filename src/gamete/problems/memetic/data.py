"""Checks on the data of a problem."""

from typing import Any

import numpy as np

from gamete.core import checks
from gamete.jit.arrays import Floats

MAX_NUMBER = 1e15


def number_array(name: str, value: Any, low: float = -MAX_NUMBER) -> Floats:
    """A copy of a list or a table of numbers, each from `low` to MAX_NUMBER."""
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.zeros(0)
    if array.dtype.kind not in "biuf" or not array.size:
        raise ValueError(
            f"{name} must be numbers, in rows of one length, not {checks.shown(value)}"
        )
    array = np.array(array, np.float64, order="C", ndmin=1)
    within = (array >= low) & (array <= MAX_NUMBER)
    if not within.all():
        place = np.unravel_index(np.argmin(within), within.shape)
        raise ValueError(
            f"{name}[{', '.join(map(str, place))}] must be from {low:g} to {MAX_NUMBER:g},"
            f" not {array[place]}"
        )
    return array
