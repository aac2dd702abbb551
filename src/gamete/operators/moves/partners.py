"""For each item, the few others with which a move has done least harm. Moves often aim at them."""

import numpy as np

from gamete.core.random import Stream
from gamete.core.state import Context
from gamete.jit.arrays import Array
from gamete.jit.kernels import inline

_SLOTS = 8
_FORGETTING = 0.2  # How far a partner's rise moves towards a later, larger one.


def new_partners(context: Context, items: int) -> tuple[Array, Array]:
    """Each item's partners, or -1; and the rises of cost that they are known for, largest last."""
    partners = context.array("partners", (items, _SLOTS), np.int32)
    rises = context.array("rises", (items, _SLOTS), np.float32)
    partners[:], rises[:] = -1, np.inf
    return partners, rises


@inline
def draw_partner(partners: Array, item: int, stream: Stream) -> int:
    """One of an item's partners, or -1."""
    return int(partners[np.uint64(item), stream >> np.uint64(8) & np.uint64(_SLOTS - 1)])


@inline
def meet(partners: Array, rises: Array, other: int, rise: float) -> None:
    """Note a move's rise in one item's rows."""
    slot = _SLOTS - 1
    for index in range(_SLOTS - 1):
        slot = index if partners[index] == other else slot
    if partners[slot] == other:
        rise = min(rise, rises[slot] + _FORGETTING * (rise - rises[slot]))
    elif rise >= rises[slot]:
        return
    partners[slot], rises[slot] = other, rise
    for index in range(_SLOTS - 1):
        if rises[index] > rises[-1]:
            partners[index], partners[-1] = partners[-1], partners[index]
            rises[index], rises[-1] = rises[-1], rises[index]
