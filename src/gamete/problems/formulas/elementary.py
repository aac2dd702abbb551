"""exp, log and sin as series without branches. Loops over the C library's do not vectorise."""

import math

import numpy as np

from gamete.jit.kernels import arithmetic

_EXP = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_ATANH = tuple(1 / power for power in range(19, 0, -2))
_SIN = tuple((-1) ** (power // 2) / math.factorial(power) for power in range(19, 0, -2))
_LOG_2 = math.log(2)
_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LARGEST = 708.0


@arithmetic
def exp(x: float) -> float:
    """It levels off near the limits of a float."""
    x = _LARGEST if x > _LARGEST else x
    x = -_LARGEST if x < -_LARGEST else x
    twos = np.rint(x * (1 / _LOG_2)) if x == x else 0.0
    rest, series = x - twos * _LOG_2, 0.0
    for coefficient in _EXP:
        series = series * rest + coefficient
    return float(series * np.int64((np.int64(np.int32(twos)) + 1023) << 52).view(np.float64))


@arithmetic
def log(x: float) -> float:
    """NaN unless x is positive and finite."""
    bits = np.float64(x).view(np.int64)
    twos = (bits - _ROOT_HALF) >> 52
    near_one = np.int64(bits - (twos << 52)).view(np.float64)
    ratio, series = (near_one - 1) / (near_one + 1), 0.0
    square = ratio * ratio
    for coefficient in _ATANH:
        series = series * square + coefficient
    value = float(np.int32(twos) * _LOG_2 + 2 * ratio * series)
    return value if (x > 0) & (x < math.inf) else math.nan


@arithmetic
def sin(x: float) -> float:
    half_turns = np.rint(x * (1 / math.pi))
    rest, series = x - half_turns * math.pi, 0.0
    square = rest * rest
    for coefficient in _SIN:
        series = series * square + coefficient
    is_even = np.rint(half_turns * 0.5) * 2 == half_turns
    return float(rest * series if is_even else -rest * series)
