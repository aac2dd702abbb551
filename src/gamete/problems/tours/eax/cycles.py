"""AB-cycles: closed walks that take an edge of parent A and an edge of parent B in turn.

Edges that the parents share are left out. A tour is given by its *links*: each node's two
neighbours, in no order.
"""

from typing import NamedTuple

import numpy as np

from gamete.core.random import Stream, below, word
from gamete.jit.arrays import Array
from gamete.jit.kernels import inline, routine
from gamete.problems.tours.graph import wide


class Cycles(NamedTuple):
    """Cycle c is nodes[starts[c] : starts[c + 1]]. Its first two nodes are an edge of A."""

    nodes: Array
    starts: Array


class CycleScratch(NamedTuple):
    """Room to trace in.

    Attributes:
        seen: Where a node last stood on the path, at an even and at an odd place.
        taken: Four bits a node, for its links in A and in B. It is all zero between calls.
    """

    path: Array
    seen: Array
    taken: Array


def new_cycles(size: int) -> tuple[Cycles, CycleScratch]:
    def room(*shape: int) -> Array:
        return np.zeros(shape, np.int32)

    scratch = CycleScratch(room(2 * size + 2), room(size, 2), np.zeros(size, np.uint8))
    return Cycles(room(2 * size), room(size // 2 + 2)), scratch


@inline
def has_link(links: Array, node: int, other: int) -> bool:
    at = np.uint64(node)
    return bool((links[at, 0] == other) | (links[at, 1] == other))


@inline
def _free_links(own: Array, other: Array, taken: int, node: int) -> int:
    """A bit for each link of a node that is neither shared nor taken."""
    at = np.uint64(node)
    shared = has_link(other, node, wide(own[at, 0])) + 2 * has_link(other, node, wide(own[at, 1]))
    return 3 & ~(shared | taken)


@routine
def trace_cycles(
    a: Array, b: Array, stream: Stream, most: int, scratch: CycleScratch, cycles: Cycles
) -> int:
    """Split the parents' differences into cycles at random, up to `most`. Return how many."""
    path, seen, taken = scratch
    size, count, used, draws = len(a), 0, 0, 0
    root, scanned, depth = below(stream, 0, size), 0, 0
    while count < most and scanned < size:
        if depth == 0:
            if not _free_links(a, b, wide(taken[np.uint64(root)]), root):
                root, scanned = root + 1 if root + 1 < size else 0, scanned + 1
                continue
            path[0], seen[root, 0] = root, 0
        node, side = wide(path[depth]), depth & 1
        own, other = (b, a) if side else (a, b)
        slot = _free_links(own, other, wide(taken[node]) >> 2 * side, node) - 1
        if slot == 2:
            draws += 1
            slot = wide(word(stream, draws) >> np.uint64(63))
        reached = own[node, slot]
        taken[node] |= 1 << 2 * side + slot
        taken[reached] |= 1 << 2 * side + int(own[reached, 0] != node)
        depth += 1
        path[depth], before = reached, wide(seen[reached, 1 - side])
        if before < depth and before & 1 != side and path[before] == reached:
            first = before + (before & 1)
            for place in range(depth - before):
                cycles.nodes[used + place] = path[first + place]
            used += depth - before
            count += 1
            cycles.starts[count], depth = used, before
        else:
            seen[reached, 1 - side] = depth
    for place in range(used):
        taken[cycles.nodes[place]] = 0
    for place in range(depth + 1):
        taken[path[place]] = 0
    return count
