"""Telling solutions apart by a 128-bit fingerprint, whatever their size."""

from typing import NamedTuple

import numpy as np

from gamete.core.random import word
from gamete.jit.arrays import Bools, Words
from gamete.jit.kernels import inline
from gamete.spaces.conditions import Conditions, blank_inactive
from gamete.spaces.layout import Layout


class Identity(NamedTuple):
    """What `fingerprint` needs to know of a space, and its scratch arrays."""

    conditions: Conditions
    active: Bools
    blanked: Words


def new_identity(layout: Layout) -> Identity:
    active = np.zeros(len(layout.parts), np.bool_)
    return Identity(layout.conditions, active, np.zeros(layout.words, np.uint64))


@inline
def fingerprint(identity: Identity, row: Words) -> tuple[np.uint64, np.uint64]:
    """Two words that differ between solutions. Inactive genes do not count."""
    if len(identity.conditions.rules):
        blank_inactive(identity.conditions, row, identity.active, identity.blanked)
        row = identity.blanked
    first, second = np.uint64(0), np.uint64(0)
    for index in range(len(row)):
        # Each word is mixed with its position, so the sums vectorise and yet depend on the order.
        mixed = word(word(row[index], 0), index)
        first += mixed
        second += word(mixed, 0)
    return first, second
