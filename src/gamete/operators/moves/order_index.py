"""Finding items and groups in a row that is an order, or groups that each have an order."""

from typing import NamedTuple

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Ints
from gamete.jit.kernels import inline
from gamete.jit.records import Count
from gamete.jit.steps import Step, step
from gamete.operators.moves.move_set import Request, Workbench
from gamete.spaces.rows.parts import Part

_ZONES = 8


class IndexedOrder(NamedTuple):
    """One part of the current solution.

    Attributes:
        end_mark: The number of items. It ends each group, and stands for all beyond the row.
        places: Where each item is.
        zones: For each place, its group; or without groups, which eighth of the order it is in.
        ends: Group g has the places between ends[g] and ends[g + 1].
        names: For each item, the first that is equal to it.
    """

    first: int
    length: int
    end_mark: int
    places: Ints
    zones: Ints
    ends: Ints
    names: Ints
    spare: Ints


def new_order(part: Part, bench: Workbench, context: Context) -> tuple[IndexedOrder, Step]:
    """The index, and a step that brings it up to date."""
    size, length = part.space.size, part.space.words
    zones = context.array("zones", length, np.int64)
    ends = context.array("ends", max(length - size, 1) + 1, np.int64)
    zones[:], ends[0], ends[-1] = np.arange(length) * _ZONES // length, -1, length
    places, spare = context.array("places", size + 1, np.int64), np.zeros(length, np.int64)
    equal = part.space.equal_values()
    names = equal.first_equal.astype(np.int64) if equal else np.arange(size)
    order = IndexedOrder(part.first, length, size, places, zones, ends, names, spare)
    indexed = context.record("indexed", Count(-1))
    return order, _index.bind(bench.request, indexed, bench.genes, part.first, places, zones, ends)


@step
def _index(
    request: Request, indexed: Count, genes: Ints, first: int, places: Ints, zones: Ints, ends: Ints
) -> None:
    if indexed.count == request.version:
        return
    indexed.count, row = request.version, genes[request.row, first:]
    for place in range(len(zones)):
        places[np.uint64(row[place])] = place
    group, end_mark = 0, len(places) - 1
    for place in range(len(zones) if len(zones) > end_mark else 0):
        zones[place], ends[np.uint64(group + 1)] = group, place
        group += row[place] == end_mark


@inline
def item_at(order: IndexedOrder, row: Ints, place: int) -> int:
    is_inside = np.uint64(place) < np.uint64(order.length)
    return int(row[np.uint64(order.first + place)]) if is_inside else order.end_mark


@inline
def group_around(order: IndexedOrder, place: int) -> tuple[int, int]:
    """The start and the stop of the group that a place is in, or of the whole order."""
    group = np.uint64(order.zones[np.uint64(place)] * (order.length > order.end_mark))
    return order.ends[group] + 1, order.ends[group + np.uint64(1)]
