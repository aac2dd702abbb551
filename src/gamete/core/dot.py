"""The dot product for kernels, which cannot call BLAS."""

from gamete.jit.arrays import Floats
from gamete.jit.kernels import arithmetic


@arithmetic
def dot(a: Floats, b: Floats, count: int) -> float:
    total = 0.0
    for index in range(count):
        total += a[index] * b[index]
    return total
