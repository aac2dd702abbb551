"""Runs of bits in a row of words. Bit i is bit i % 64 of word i // 64."""

import numpy as np

from gamete.jit.arrays import Words
from gamete.jit.kernels import inline

_ONE, _LAST = np.uint64(1), np.uint64(63)


@inline
def read_bits(row: Words, start: int, count: int) -> np.uint64:
    """From 1 to 64 bits, the first lowest."""
    index, offset = np.uint64(start >> 6), np.uint64(start & 63)
    following = row[min(index + _ONE, np.uint64(len(row) - 1))]
    bits = row[index] >> offset | following << _ONE << _LAST - offset
    return np.uint64(bits & ~np.uint64(0) >> np.uint64(64 - count))


@inline
def flip_bits(row: Words, start: int, flips: np.uint64) -> None:
    """Flip bit start + i wherever `flips` has bit i."""
    index, offset = np.uint64(start >> 6), np.uint64(start & 63)
    row[index] ^= flips << offset
    row[min(index + _ONE, np.uint64(len(row) - 1))] ^= flips >> _ONE >> _LAST - offset


@inline
def swap_bits(a: Words, start_a: int, b: Words, start_b: int, count: int) -> None:
    differences = read_bits(a, start_a, count) ^ read_bits(b, start_b, count)
    flip_bits(a, start_a, differences)
    flip_bits(b, start_b, differences)


@inline
def mirrored(bits: np.uint64, count: int) -> np.uint64:
    """The lowest `count` bits in reverse."""
    bits = _swap_neighbours(bits, 0x5555555555555555, 1)
    bits = _swap_neighbours(bits, 0x3333333333333333, 2)
    bits = _swap_neighbours(bits, 0x0F0F0F0F0F0F0F0F, 4)
    bits = _swap_neighbours(bits, 0x00FF00FF00FF00FF, 8)
    bits = _swap_neighbours(bits, 0x0000FFFF0000FFFF, 16)
    bits = _swap_neighbours(bits, 0x00000000FFFFFFFF, 32)
    return bits >> np.uint64(64 - count)


@inline
def _swap_neighbours(bits: np.uint64, lower: int, distance: int) -> np.uint64:
    mask, shift = np.uint64(lower), np.uint64(distance)
    return (bits & mask) << shift | (bits >> shift) & mask
