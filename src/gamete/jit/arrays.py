"""Names for the array types that kernels take."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Words = NDArray[np.uint64]


def aligned_zeros(shape: Any, dtype: DTypeLike = np.float64) -> Array:
    """Zeros that start at a cache line, so that fewer vectors straddle two."""
    items = int(math.prod(shape) if isinstance(shape, tuple | list) else shape)
    size = items * np.dtype(dtype).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
