"""Making a child: an E-set trades A's edges for B's, and the subtours that result are joined."""

import math

import numpy as np

from gamete.jit.arrays import Array
from gamete.jit.kernels import inline, routine
from gamete.problems.tours.eax.blocks import edge_place
from gamete.problems.tours.eax.child import MOST_CHANGED, ChildTour, relink
from gamete.problems.tours.eax.cycles import Cycles
from gamete.problems.tours.eax.pieces import (
    Pieces,
    add_cut,
    find_subtours,
    merge_into,
    take_smallest,
)
from gamete.problems.tours.graph import Graph, cost, wide
from gamete.problems.tours.neighbours import WIDTH, Neighbours


@routine
def assemble(
    graph: Graph,
    near: Neighbours,
    order: Array,
    position: Array,
    cycles: Cycles,
    e_set: Array,
    e_count: int,
    pieces: Pieces,
    child: ChildTour,
    limit: float,
) -> float:
    """Make the child of an E-set. Return its length less A's, or NaN if it is given up.

    Joining subtours seldom shortens a child, so it is given up as soon as that is above `limit`.
    """
    nodes, starts = cycles
    change, edges, count = 0.0, 0, 0
    for entry in range(e_count):
        first, stop = starts[e_set[entry]], starts[e_set[entry] + 1]
        edges += stop - first
        for index in range(first, stop):
            before = wide(nodes[index - 1 if index > first else stop - 1])
            change += (1 - 2 * (index & 1)) * cost(graph, before, wide(nodes[index]))
    if change > limit or edges > MOST_CHANGED:
        return math.nan

    for entry in range(e_count):
        first, stop = starts[e_set[entry]], starts[e_set[entry] + 1]
        for index in range(first, stop, 2):
            a, b = wide(nodes[index]), wide(nodes[index + 1])
            relink(child, a, b, wide(nodes[index - 1 if index > first else stop - 1]))
            relink(child, b, a, wide(nodes[index + 2 if index + 2 < stop else first]))
            add_cut(pieces.cuts, count, edge_place(position, a, b))
            count += 1

    for _ in range(find_subtours(order, position, child.links, pieces, count) - 1):
        if change > limit:
            return math.nan
        name, listed = take_smallest(order, pieces, count)
        price, a, b, c, d = _cheapest_exchange(graph, near, position, pieces, listed, child)
        relink(child, a, b, c)
        relink(child, b, a, d)
        relink(child, c, d, a)
        relink(child, d, c, b)
        merge_into(pieces, count, name, wide(position[c]))
        change += price
    return change if child.used.count <= MOST_CHANGED else math.nan


@inline
def _cheapest_exchange(
    graph: Graph, near: Neighbours, position: Array, pieces: Pieces, listed: int, child: ChildTour
) -> tuple[float, int, int, int, int]:
    """Its cost, and a, b, c, d: (a, b) inside and (c, d) outside become (a, c) and (b, d)."""
    links, best = child.links, (math.inf, 0, 0, 0, 0)
    is_far, index = False, 0
    while True:
        if index == listed:
            if best[0] < math.inf:
                return best
            # No neighbour is outside, but the nodes at the cuts always offer a way out.
            is_far, index = True, 0
        a = wide(np.uint32(pieces.members[index]))
        index += 1
        if is_far and not child.is_changed[a]:
            continue
        b0, b1 = wide(links[a, 0]), wide(links[a, 1])
        ab0, ab1 = cost(graph, a, b0), cost(graph, a, b1)
        longest = ab0 if ab0 > ab1 or ab1 != ab1 else ab1
        for slot in range(child.used.count if is_far else WIDTH):
            if is_far:
                c = wide(np.uint32(child.changed[slot]))
                ac = cost(graph, a, c)
            else:
                c, ac = wide(np.uint32(near.nodes[a, slot])), near.costs[a, slot]
                # A cheaper exchange costs under half as much at one of its two ends.
                if not 2 * (ac - longest) < best[0]:
                    break
            if pieces.is_inside[np.uint32(position[c])]:
                continue
            for side in range(2):
                d = wide(links[c, side])
                rest = ac - cost(graph, c, d)
                by_b0, by_b1 = rest - ab0 + cost(graph, b0, d), rest - ab1 + cost(graph, b1, d)
                if by_b0 < best[0]:
                    best = (by_b0, a, b0, c, d)
                if by_b1 < best[0]:
                    best = (by_b1, a, b1, c, d)
