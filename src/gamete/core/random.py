"""Counter-based random numbers.

A draw is a pure function of (seed, stage, batch, row, index), so blocks can be made in any order
and there is no generator state to save. `Context.key` hashes the seed and the stage. The mixing
function is SplitMix64's (Steele, Lea and Flood, 2014).
"""

import numpy as np

from gamete.jit.kernels import inline

Stream = np.uint64

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def word(stream: Stream, index: int) -> np.uint64:
    """Draw number `index` of a stream: 64 random bits. It is also a stream of its own."""
    bits = stream + np.uint64(np.int64(index + 1)) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def batch_stream(key: int, batch_number: int) -> Stream:
    """One stage's stream for one batch. `word(stream, row)` is then a row's stream."""
    return word(np.uint64(key), batch_number)


@inline
def uniform(stream: Stream, index: int) -> float:
    """Uniform between 0 and 1, and never either."""
    return (float(np.int64(word(stream, index) >> np.uint64(12))) + 0.5) * 2.0**-52


@inline
def below(stream: Stream, index: int, count: int) -> int:
    """Uniform on 0 .. count - 1, for counts far below 2**52."""
    return int(uniform(stream, index) * count)


@inline
def two_below(stream: Stream, index: int, count: int) -> tuple[int, int]:
    """Two distinct values below count >= 2, the smaller first. Uses draws index and index + 1."""
    first = below(stream, index, count)
    second = below(stream, index + 1, count - 1)
    second += second >= first
    return min(first, second), max(first, second)


@inline
def gap_scale(rate: float) -> float:
    """What `gap` needs to know of a rate."""
    # Never above 0, even for a rate of -0.0: callers step along arrays by the gaps.
    return float(-1.0 / abs(np.log1p(-min(rate, 1.0))))


@inline
def gap(log_uniform: float, scale: float) -> int:
    """The failures before the next success, so that a low rate needs no draw for each trial."""
    return int(min(log_uniform * scale, 2.0**61))


@inline
def mask(stream: Stream, probability: float) -> np.uint64:
    """64 bits, each set with this probability. It takes one draw for 1/2, and about 7 otherwise."""
    # Each bit compares a uniform number with the probability, one binary digit at a time.
    chosen, undecided, index = np.uint64(0), ~np.uint64(0), 0
    while undecided and probability > 0:
        bits = word(stream, index)
        probability *= 2
        if probability >= 1:
            probability -= 1
            chosen |= undecided & bits
            bits = ~bits
        undecided &= bits
        index += 1
    return chosen
