"""Logarithms and powers without calls or branches, so that loops over them vectorise.

The relative error is below 1e-9, or 1e-6 in single precision, which is ample for random steps.
"""

import math

import numpy as np

from gamete.jit.kernels import arithmetic

_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
_SQRT_HALF_SINGLE_BITS = 0x3F3504F3
_LN_2 = math.log(2)
_F = np.float32


@arithmetic
def log(x: float) -> float:
    """The natural logarithm of x > 0. Zero gives about -709."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _SQRT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    # With the mantissa between sqrt(1/2) and sqrt(2), the series of 2·artanh converges quickly.
    s = (mantissa - 1.0) / (mantissa + 1.0)
    t = s * s
    series = 2 + t * (2 / 3 + t * (2 / 5 + t * (2 / 7 + t * (2 / 9 + t * (2 / 11)))))
    return float(exponent * _LN_2 + s * series)


@arithmetic
def exp(x: float) -> float:
    """e to the x, with x held between -700 and 700."""
    x = min(max(x, -700.0), 700.0)
    exponent = np.rint(x * (1 / _LN_2))
    r = x - exponent * _LN_2
    tail = 1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320)))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * tail))))
    return float(series * np.int64((np.int64(exponent) + 1023) << 52).view(np.float64))


@arithmetic
def power(base: float, exponent: float) -> float:
    """base to the exponent, for base >= 0."""
    return exp(exponent * log(base))


@arithmetic
def log_single(x: np.float32) -> np.float32:
    """`log` in single precision, of which a processor does twice as many at once."""
    bits = np.float32(x).view(np.int32)
    exponent = np.int32(bits - _SQRT_HALF_SINGLE_BITS) >> 23
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    s = (mantissa - _F(1)) / (mantissa + _F(1))
    t = s * s
    series = _F(2) + t * (_F(2 / 3) + t * (_F(2 / 5) + t * _F(2 / 7)))
    return _F(_F(np.int32(exponent)) * _F(_LN_2) + s * series)


@arithmetic
def expm1_single(x: np.float32) -> np.float32:
    """e to the x, less 1, for x between -80 and 80. It keeps its precision near 0."""
    exponent = np.rint(x * _F(1 / _LN_2))
    r = x - exponent * _F(_LN_2)
    tail = _F(1 / 6) + r * (_F(1 / 24) + r * (_F(1 / 120) + r * _F(1 / 720)))
    scale = np.int32((np.int32(exponent) + 127) << 23).view(np.float32)
    return _F(scale * (r + r * r * (_F(1 / 2) + r * tail)) + (scale - _F(1)))
