"""A child, kept as the few nodes whose links differ from parent A's."""

from typing import NamedTuple

import numpy as np

from gamete.jit.arrays import Array
from gamete.jit.kernels import inline, routine
from gamete.jit.records import Count
from gamete.problems.tours.graph import wide

#: A child that would change more nodes is given up, which bounds its time and its memory.
MOST_CHANGED = 4096


class ChildTour(NamedTuple):
    """`links` are A's, except for the nodes changed[: used.count], for which `is_changed` is 1."""

    links: Array
    is_changed: Array
    changed: Array
    used: Count


def new_child(size: int) -> ChildTour:
    links, changed = np.zeros((size, 2), np.int32), np.zeros(size, np.int32)
    return ChildTour(links, np.zeros(size, np.uint8), changed, Count())


@inline
def note_change(child: ChildTour, node: int) -> None:
    used = child.used
    if not child.is_changed[node]:
        child.is_changed[node], child.changed[used.count] = 1, node
        used.count += 1


@inline
def relink(child: ChildTour, node: int, old: int, new: int) -> None:
    child.links[node, int(child.links[node, 0] != old)] = new
    note_change(child, node)


@inline
def forget_changes(child: ChildTour, parent: Array) -> None:
    used = child.used
    for index in range(used.count):
        node = child.changed[index]
        child.links[node, 0], child.links[node, 1] = parent[node, 0], parent[node, 1]
        child.is_changed[node] = 0
    used.count = 0


@inline
def save_changes(child: ChildTour, changes: Array) -> int:
    """Write a row of a node and its two links for each change, and return how many."""
    for index in range(child.used.count):
        node = changes[index, 0] = child.changed[index]
        changes[index, 1], changes[index, 2] = child.links[node, 0], child.links[node, 1]
    return child.used.count


@inline
def load_changes(child: ChildTour, changes: Array, count: int) -> None:
    for index in range(count):
        node = wide(changes[index, 0])
        child.links[node, 0], child.links[node, 1] = changes[index, 1], changes[index, 2]
        note_change(child, node)


@routine
def list_nodes(child: ChildTour, order: Array, position: Array, listed: Array, lead: int) -> int:
    """List a changed child's tour, given A's order. Return the place of `lead` in the list."""
    size, count, lead_at = len(order), 0, 0
    node = wide(child.changed[0])
    previous = wide(child.links[node, 0])
    while count < size:
        listed[count] = node
        lead_at = count if node == lead else lead_at
        count += 1
        previous, node = node, child.links[node, 0] + child.links[node, 1] - previous
        # Between changes the child runs along A, whose order is quicker to read than links.
        place = wide(position[node])
        way = 1 if order[place - 1] == previous else -1
        place -= size * (way > 0)
        while not child.is_changed[np.uint64(node)]:
            listed[np.uint64(count)] = node
            lead_at = count if node == lead else lead_at
            count += 1
            place += way
            previous, node = node, wide(order[place])
    return lead_at
