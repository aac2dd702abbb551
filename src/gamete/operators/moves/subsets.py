"""Moves on a subset: a member gives way to an outsider."""

from typing import NamedTuple

import numpy as np

from gamete.core.random import Stream, below
from gamete.core.state import Context
from gamete.jit.arrays import Array, Ints
from gamete.jit.kernels import inline
from gamete.jit.steps import Step
from gamete.operators.moves.distances import near
from gamete.operators.moves.move_set import Workbench, move_kernel
from gamete.operators.moves.notes import ITEM, KIND, PARTNER, add_feature, name_move
from gamete.operators.moves.partners import draw_partner
from gamete.spaces.rows.parts import Part

#: How the outsider is found.
ANYWHERE, NEARBY, AT_PARTNER, AT_PARTNERS_PARTNER = range(4)
#: What features are about.
_KIND, _JOINS, _LEAVES, _PAIR = range(4)


class SubsetMembers(NamedTuple):
    first: int
    size: int
    items: int


class SubsetMoves:
    kinds, combines = 4, False

    def __init__(self, part: Part, count: int) -> None:
        self._members = SubsetMembers(part.first, part.space.size, count)
        self.items, self.genes = count, part.space.size

    def bind(self, bench: Workbench, context: Context) -> list[Step]:
        return [_move.bind(self._members, bench)]


@inline
def _draw(
    own: SubsetMembers,
    partners: Array,
    row: Ints,
    stream: Stream,
    site: float,
    note: Ints,
    plan: Ints,
) -> bool:
    members, place = row[own.first : own.first + own.size], int(site * own.size)
    old = members[place]
    new = draw_partner(partners, old, stream) if note[KIND] >= AT_PARTNER else -1
    if note[KIND] == AT_PARTNERS_PARTNER and new >= 0:
        new = draw_partner(partners, new, stream >> np.uint64(8))
    if note[KIND] == NEARBY:
        new = old + near(stream, 1, own.items)
    elif new < 0:
        new = below(stream, 1, own.items)
    rank, span = 0, own.size
    while span > 1:  # The last member that is not above the new one, or else the first.
        rank += span // 2 * (members[np.uint64(rank + span // 2)] <= new)
        span -= span // 2
    plan[0], plan[1], note[ITEM], note[PARTNER] = place, new, old, new
    return bool(members[rank] != new and 0 <= new < own.items)


@inline
def _describe(own: SubsetMembers, row: Ints, note: Ints, plan: Ints) -> None:
    old, new = note[ITEM], note[PARTNER]
    name_move(note, old, new)
    add_feature(note, _KIND, note[KIND], 0, 1)
    add_feature(note, _JOINS, new, note[KIND], 1)
    add_feature(note, _LEAVES, old, note[KIND], 1)
    add_feature(note, _PAIR, min(old, new), max(old, new), 1)


@inline
def _make(own: SubsetMembers, row: Ints, plan: Ints) -> None:
    members, place, new = row[own.first : own.first + own.size], plan[0], plan[1]
    while place > 0 and members[place - 1] > new:
        members[place], place = members[place - 1], place - 1
    while place + 1 < own.size and members[place + 1] < new:
        members[place], place = members[place + 1], place + 1
    members[place] = new


_move = move_kernel(_draw, _describe, _make)
