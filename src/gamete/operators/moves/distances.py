"""Distances on a scale of powers of two."""

import numpy as np

from gamete.core.random import Stream, word
from gamete.jit.intrinsics import lowest_bit
from gamete.jit.kernels import inline


@inline
def size_class(size: int) -> int:
    """The number of binary digits of a size above 0."""
    return int(np.float64(size).view(np.int64) >> 52) - 1022


@inline
def near(stream: Stream, index: int, reach: int) -> int:
    """A step of either sign and below `reach`, give or take. Each power of two is as likely."""
    bits = np.int64(word(stream, index) >> np.uint64(1))
    power = 1 << ((bits & 0xFFF) * max(size_class(reach) - 2, 1) >> 12)
    return int((power + (bits >> 13 & power - 1)) * (1 - (bits >> 11 & 2)))


@inline
def short_run(bits: np.uint64) -> int:
    """From 1 to 6, each half as likely as the one before. It reads five bits."""
    return 1 + lowest_bit(bits | np.uint64(32))
