"""Ordering values by sorting plain integers, which NumPy does three times as fast as `argsort`.

A key has a value's leading bits, and then its position. So equal values keep their order, and so
may those that differ by less than a billionth of their distance from the lowest.
"""

import math

import numpy as np

from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import inline, kernel


@inline
def position_bits(count: int) -> int:
    """The bits of a key that hold the position, among so many values."""
    bits = 1
    while bits < count:
        bits = 2 * bits + 1
    return bits


@inline
def write_keys(values: Floats, keys: Ints) -> None:
    """The values must be finite."""
    lowest, leading = math.inf, ~position_bits(len(values))
    for place in range(len(values)):
        lowest = min(lowest, values[place])
    for place in range(len(values)):
        height = np.float64(abs(values[place] / 2 - lowest / 2))
        keys[place] = height.view(np.int64) & leading | place


_write_keys = kernel(write_keys)


def rising_order(values: Floats) -> Ints:
    keys = np.empty(len(values), np.int64)
    _write_keys(np.ascontiguousarray(values), keys)
    keys.sort()
    return keys & position_bits(len(values))
