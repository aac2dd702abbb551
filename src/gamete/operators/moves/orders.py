"""Moves on an order, or on groups that each have an order.

Each move takes an item to a target. Most put three neighbouring stretches in the opposite order.
Any of those may be empty, and the outer two may be turned round.
"""

import numpy as np

from gamete.core.random import Stream, below, word
from gamete.core.state import Context
from gamete.jit.arrays import Array, Ints
from gamete.jit.intrinsics import copy_words
from gamete.jit.kernels import inline, routine
from gamete.jit.steps import Step
from gamete.operators.moves.distances import near, short_run, size_class
from gamete.operators.moves.move_set import Workbench, move_kernel
from gamete.operators.moves.notes import ITEM, KIND, PARTNER, add_feature, name_move
from gamete.operators.moves.order_index import IndexedOrder, group_around, item_at, new_order
from gamete.operators.moves.partners import draw_partner
from gamete.spaces.rows.parts import Part

#: A kind of move is one of these shapes, with one of these ways of finding its target. Between two
#: groups, REVERSE swaps one's head with the other's tail, and LONG_BLOCK swaps heads or tails.
INSERT, INSERT_BLOCK, SWAP, SWAP_BLOCKS, REVERSE, LONG_BLOCK, EMPTY = range(7)
ANYWHERE, NEARBY, AT_PARTNER = range(3)
_WAYS = 3
#: A plan has the four edges of the stretches, and then these. One to empty a group has its start
#: and stop, -1, and then for each of its items the place that it is to precede.
_FIRST_TURNED, _LAST_TURNED, _HERE, _THERE, _BEHIND = range(4, 9)
_DEALT = 3
#: What features are about.
_SIZE, _MOVER, _FROM, _PAIR, _NEIGHBOURS, _ZONE = range(6)


class OrderMoves:
    """Inserts, swaps and reverses. Between groups it also swaps tails, and empties one."""

    combines = True

    def __init__(self, part: Part) -> None:
        self._part = part
        self.kinds = EMPTY * _WAYS + (part.space.words > part.space.size)
        self.items = self.genes = part.space.size

    def bind(self, bench: Workbench, context: Context) -> list[Step]:
        order, index = new_order(self._part, bench, context)
        return [index, _move.bind(order, bench)]


@inline
def _draw(
    order: IndexedOrder,
    partners: Array,
    row: Ints,
    stream: Stream,
    site: float,
    note: Ints,
    plan: Ints,
) -> bool:
    shape, way, item = note[KIND] // _WAYS, note[KIND] % _WAYS, int(site * order.end_mark)
    here, partner = order.places[np.uint64(item)], draw_partner(partners, item, stream)
    if shape == EMPTY:
        return _plan_deal(order, partners, row, stream, here, plan)
    if way == AT_PARTNER and partner >= 0:
        there = order.places[np.uint64(partner)]
    elif way == NEARBY:
        there = here + near(stream, 1, order.length)
    else:
        there = below(stream, 1, order.length)
    if there == here or not 0 <= there < order.length:
        return False
    target = item_at(order, row, there)
    is_item = target != order.end_mark
    note[ITEM], note[PARTNER] = item, target if is_item else -1
    plan[_HERE], plan[_THERE] = here, there
    plan[_BEHIND] = np.int64(stream >> np.uint64(63)) * is_item
    if shape == SWAP:
        start, stop = min(here, there), max(here, there)
        _set(plan, start, start + 1, stop, stop + 1, 0, 0)
        return is_item and order.names[np.uint64(item)] != order.names[np.uint64(target)]
    if shape == REVERSE and group_around(order, here) == group_around(order, there):
        start, stop = min(here, there) + plan[_BEHIND], max(here, there) + plan[_BEHIND]
        _set(plan, start, stop, stop, stop, 1, 0)
        return bool(stop - start > 1)
    return _plan_exchange(order, stream, shape, plan)


@inline
def _set(plan: Ints, a: int, b: int, c: int, d: int, first_turned: int, last_turned: int) -> None:
    plan[0], plan[1], plan[2], plan[3] = a, b, c, d
    plan[_FIRST_TURNED], plan[_LAST_TURNED] = first_turned, last_turned


@inline
def _plan_exchange(order: IndexedOrder, stream: Stream, shape: int, plan: Ints) -> bool:
    """Exchange a stretch that ends in the item with one that is beside the target."""
    here, behind, gap = plan[_HERE], plan[_BEHIND], plan[_THERE] + plan[_BEHIND]
    low, high = group_around(order, here)
    other_low, other_high = group_around(order, plan[_THERE])
    size, other_size, turned = 1, 0, int(np.int64(stream >> np.uint64(62))) & (shape != INSERT)
    if shape == INSERT_BLOCK:
        size = 1 + short_run(stream >> np.uint64(16))
    elif shape == SWAP_BLOCKS:
        size, other_size = short_run(stream >> np.uint64(16)), short_run(stream >> np.uint64(24))
    elif shape != INSERT and low != other_low:
        size, other_size, turned = order.length, order.length, int(shape == REVERSE)
    elif shape != INSERT:
        size = 1 + below(stream, 2, high - low)
    a, b = (
        (here, min(here + size, high))
        if behind != turned
        else (max(here + 1 - size, low), here + 1)
    )
    c, d = (
        (gap, min(gap + other_size, other_high))
        if behind
        else (max(gap - other_size, other_low), gap)
    )
    if c < a:
        a, b, c, d = c, d, a, b
    _set(plan, a, b, c, d, turned, turned)
    return bool(b < c or (b == c and a < b and c < d))


@routine
def _plan_deal(
    order: IndexedOrder, partners: Array, row: Ints, stream: Stream, here: int, plan: Ints
) -> bool:
    """Empty a group: each of its items goes before a partner, or else anywhere."""
    low, high = group_around(order, here)
    outside = order.length - (high - low + 1)
    if not outside or _DEALT + high - low > len(plan):
        return False
    plan[0], plan[1], plan[2] = low, high, -1
    for offset in range(high - low):
        own = word(stream, 2 + offset)
        partner = draw_partner(partners, item_at(order, row, low + offset), own)
        there = order.places[partner] if partner >= 0 else low
        if low <= there <= high:
            there = below(own, 0, outside)
            there += (there >= low) * (high - low + 1)
        plan[_DEALT + offset] = there
    return True


@inline
def _describe(order: IndexedOrder, row: Ints, note: Ints, plan: Ints) -> None:
    shape, item, here, there = note[KIND] // _WAYS, note[ITEM], plan[_HERE], plan[_THERE]
    if shape == EMPTY:
        name_move(note, item_at(order, row, plan[0]), 2 * shape)
        add_feature(note, _SIZE, shape, plan[1] - plan[0], 1)
        return
    target = item_at(order, row, there)
    a, b = (min(item, target), max(item, target)) if shape == SWAP else (item, target)
    side = plan[_BEHIND] * (shape != SWAP)
    name_move(note, a, 16 * b + 2 * shape + side)
    add_feature(note, _PAIR, a, 8 * b + 4 * (shape == SWAP) + 2 * (shape == REVERSE) + side, 1)
    add_feature(note, _SIZE, shape, size_class(abs(there - here)), 1)
    add_feature(note, _MOVER, item, there > here, 1)
    add_feature(note, _FROM, here, 0, 1)
    zone, other_zone = order.zones[np.uint64(here)], order.zones[np.uint64(there)]
    if zone != other_zone:
        add_feature(note, _ZONE, item, other_zone, 1)
        add_feature(note, _ZONE, item, zone, -1)
        if shape == SWAP:
            add_feature(note, _ZONE, target, zone, 1)
            add_feature(note, _ZONE, target, other_zone, -1)
    _describe_neighbours(order, row, note, plan)


@inline
def _is_turned(plan: Ints, stretch: int) -> bool:
    return stretch != 1 and plan[_FIRST_TURNED + stretch // 2] != 0


@inline
def _link(note: Ints, a: int, b: int, sign: int) -> None:
    add_feature(note, _NEIGHBOURS, min(a, b), max(a, b), sign)


@inline
def _describe_neighbours(order: IndexedOrder, row: Ints, note: Ints, plan: Ints) -> None:
    """The pairs of neighbours that a move parts, and those that it joins."""
    old = new = item_at(order, row, plan[0] - 1)
    for stretch in range(3):
        start, stop = plan[stretch], plan[stretch + 1]
        if start < stop:
            _link(note, old, item_at(order, row, start), -1)
            old = item_at(order, row, stop - 1)
        start, stop = plan[2 - stretch], plan[3 - stretch]
        if start < stop:
            head, tail = (stop - 1, start) if _is_turned(plan, 2 - stretch) else (start, stop - 1)
            _link(note, new, item_at(order, row, head), 1)
            new = item_at(order, row, tail)
    after = item_at(order, row, plan[3])
    _link(note, old, after, -1)
    _link(note, new, after, 1)


@inline
def _make(order: IndexedOrder, row: Ints, plan: Ints) -> None:
    genes, old, place = row[order.first :], order.spare, plan[0]
    if plan[2] < 0:
        _deal(genes, old, plan)
        return
    copy_words(genes[place:], old[place:], plan[3] - place)
    for stretch in range(2, -1, -1):
        start, stop = plan[stretch], plan[stretch + 1]
        if _is_turned(plan, stretch):
            for offset in range(stop - start):
                genes[np.uint64(place + offset)] = old[np.uint64(stop - 1 - offset)]
        elif start < stop:
            copy_words(old[start:], genes[place:], stop - start)
        place += stop - start


@routine
def _deal(genes: Ints, old: Ints, plan: Ints) -> None:
    low, high, written = plan[0], plan[1], 0
    copy_words(genes, old, len(old))
    for place in range(len(old)):
        for offset in range(high - low):
            if plan[_DEALT + offset] == place:
                genes[written], written = old[low + offset], written + 1
        if not low <= place < high:
            genes[written], written = old[place], written + 1


_move = move_kernel(_draw, _describe, _make)
