"""The description of a move, which travels with its candidate as a row of integers."""

import numpy as np

from gamete.jit.arrays import Ints
from gamete.jit.kernels import inline

#: Its set of moves, or -1 for no move; its kind there; the two items that it is about, or -1; how
#: it was screened; a hash of the whole move; the number of its features; and those.
SET, KIND, ITEM, PARTNER, SCREEN, NAME, COUNT, FEATURES = range(8)
NOTE_WIDTH = FEATURES + 24
NAME_BITS, FEATURE_BITS = 32, 18

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_WHOLE_MOVE = 63


@inline
def _hash(note: Ints, topic: int, a: int, b: int, bits: int) -> int:
    key = np.uint64((note[SET] << 50) + (a << 28) + (b << 6) + topic) * _MIXER
    return int(np.int64((key ^ key >> np.uint64(32)) * _MIXER >> np.uint64(64 - bits)))


@inline
def name_move(note: Ints, a: int, b: int) -> None:
    """Name a move by two numbers, so that it is known when it is drawn again."""
    note[NAME] = _hash(note, _WHOLE_MOVE, a, b, NAME_BITS)


@inline
def add_feature(note: Ints, topic: int, a: int, b: int, sign: int) -> None:
    """Say that a move makes a fact about `a` and `b` true, or with a sign of -1 false."""
    note[np.uint64(FEATURES + note[COUNT])] = 2 * _hash(note, topic, a, b, FEATURE_BITS) + (
        sign < 0
    )
    note[COUNT] += 1
