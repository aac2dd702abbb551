"""What a chain did lately: the candidates that it offered, and the moves that it accepted."""

from typing import NamedTuple

import numpy as np

from gamete.core.random import word
from gamete.core.state import Context
from gamete.jit.arrays import Ints, Words
from gamete.jit.kernels import inline
from gamete.operators.moves.notes import ITEM, PARTNER, SET
from gamete.spaces.rows.layout import Layout

_SLOTS = 2**13
_WINDOW = 8  # A move is wholly new again after this many others were accepted for each gene.


class Recent(NamedTuple):
    """Two tables by hash, in which the later of two entries that meet takes the slot.

    Attributes:
        salts: The multipliers that make a row's hash.
        stamps: For a pair of items, the count of accepted moves at its last. Last, that count now.
    """

    rows: Words
    salts: Words
    stamps: Ints
    window: int


def new_recent(context: Context, layout: Layout) -> Recent:
    salts = np.random.default_rng(0).integers(2**64, size=layout.words, dtype=np.uint64)
    stamps = context.array("stamps", _SLOTS + 1, np.int64)
    stamps[-1] = window = _WINDOW * layout.size
    return Recent(context.array("rows", _SLOTS, np.uint64), salts | np.uint64(1), stamps, window)


@inline
def is_repeat(recent: Recent, genes: Words) -> bool:
    """Whether a row was offered lately. From now on it was."""
    total = np.uint64(0)
    for index in range(len(genes)):  # A slip costs one more draw, so this need be no fingerprint.
        total += (genes[index] ^ genes[index] >> np.uint64(32)) * recent.salts[index]
    slot = word(total, 0) & np.uint64(_SLOTS - 1)
    known, recent.rows[slot] = recent.rows[slot], total
    return bool(known == total)


@inline
def _slot(note: Ints) -> np.uint64:
    pair = (min(note[ITEM], note[PARTNER]) << 32) + max(note[ITEM], note[PARTNER])
    return word(np.uint64(pair), note[SET]) & np.uint64(_SLOTS - 1)


@inline
def novelty(recent: Recent, note: Ints) -> float:
    """From 0, if a move on these items was just accepted, to 1."""
    if note[SET] < 0 or note[ITEM] < 0:
        return 1.0 if note[SET] >= 0 else 0.0
    return float(min((recent.stamps[-1] - recent.stamps[_slot(note)]) / recent.window, 1.0))


@inline
def note_accepted(recent: Recent, note: Ints) -> None:
    recent.stamps[-1] += 1
    if note[ITEM] >= 0:
        recent.stamps[_slot(note)] = recent.stamps[-1]
