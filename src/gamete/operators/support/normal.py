"""Normally distributed draws."""

import math

from gamete.core.random import Stream, uniform
from gamete.core.vector_math import log
from gamete.jit.kernels import arithmetic


@arithmetic
def normal(stream: Stream, index: int) -> float:
    """A standard normal number (Box and Muller, 1958). Uses draws index and index + 1."""
    # The sine of an angle within a half turn has the right law, and its series vectorises.
    angle = math.pi * (uniform(stream, index + 1) - 0.5)
    t = angle * angle
    tail = 1 / 362880 - t * (1 / 39916800 - t * (1 / 6227020800))
    sine = angle * (1 - t * (1 / 6 - t * (1 / 120 - t * (1 / 5040 - t * tail))))
    return math.sqrt(max(-2 * log(uniform(stream, index)), 0.0)) * sine
