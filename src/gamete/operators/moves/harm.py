"""Two ways to foresee the harm that a move will do, learned from the moves that were evaluated.

A linear model adds up a weight for each feature, such as "a comes next to b". It carries over to
moves that were never made. A memory has each move's last harm, and so misses no interaction.
"""

from typing import NamedTuple

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Array, Ints
from gamete.jit.kernels import inline
from gamete.operators.moves.notes import COUNT, FEATURE_BITS, FEATURES, NAME, NAME_BITS

_LEARNING_RATE = 0.2
_HOPE = 0.65  # A move that was never made is expected to do this share of the mean harm.
_CHECK_BITS, _STEPS = 16, 16  # The memory keeps some bits of a name, and a harm in sixteenths.


class Forecasts(NamedTuple):
    weights: Array  # By a feature's hash. The last is the mean harm.
    memory: Array


def new_forecasts(context: Context) -> Forecasts:
    return Forecasts(
        context.array("weights", 2**FEATURE_BITS + 1, np.float32),
        context.array("memory", 2 ** (NAME_BITS - _CHECK_BITS), np.int32),
    )


@inline
def predict(forecasts: Forecasts, note: Ints) -> float:
    total = 0.0
    for place in range(FEATURES, FEATURES + note[COUNT]):
        feature = note[np.uint64(place)]
        total += forecasts.weights[np.uint64(feature >> 1)] * (1 - 2 * (feature & 1))
    return total


@inline
def recall(forecasts: Forecasts, note: Ints) -> float:
    entry = forecasts.memory[np.uint64(note[NAME] >> _CHECK_BITS)]
    is_known = entry >> 8 == note[NAME] % 2**_CHECK_BITS
    return float((entry & 0xFF) / _STEPS if is_known else _HOPE * forecasts.weights[-1])


@inline
def train(forecasts: Forecasts, note: Ints, harm: float) -> None:
    """Take in a harm from 0 to 15. The model learns by normalised least mean squares."""
    weights, entry = forecasts.weights, note[NAME] % 2**_CHECK_BITS << 8 | int(_STEPS * harm)
    forecasts.memory[np.uint64(note[NAME] >> _CHECK_BITS)] = entry
    weights[-1] += 0.01 * (harm - weights[-1])
    change = _LEARNING_RATE * (harm - predict(forecasts, note)) / note[COUNT]
    for place in range(FEATURES, FEATURES + note[COUNT]):
        feature = note[np.uint64(place)]
        weights[np.uint64(feature >> 1)] += change * (1 - 2 * (feature & 1))
