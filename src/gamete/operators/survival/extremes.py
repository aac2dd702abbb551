"""Finding the best or the worst row in one pass, which is all that a single child needs."""

import numpy as np

from gamete.jit.arrays import Floats
from gamete.jit.kernels import inline, routine

LOWEST, HIGHEST = 0, -1
_TOP = 2**63 - 1


@inline
def _key(value: float, end: int) -> int:
    """An integer in the same order, NaN being highest; reversed for HIGHEST."""
    bits = np.float64(value + 0.0).view(np.int64)  # Adding 0 turns -0 into 0.
    return int((bits ^ (bits >> 63 & _TOP) if value == value else _TOP - 1) ^ end)


@routine
def extreme_row(values: Floats, end: int, spared: int) -> int:
    """The first row at one end of the order, other than `spared`. NaN is highest."""
    least = _TOP
    for row in range(len(values)):  # A minimum of integers vectorises, unlike one of floats.
        key = _key(values[row], end)
        least = min(least, _TOP if row == spared else key)
    found = len(values)
    for row in range(len(values)):
        matches = (_key(values[row], end) == least) & (row != spared)
        found = min(found, row if matches else _TOP)
    return found
