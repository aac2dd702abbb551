"""How varied a population's edges are.

If a share p of the members have an edge, it adds -p log p to the entropy. The counts always have
the same sum, so the entropy falls in proportion as the sum of count * log(count) rises.
"""

from typing import NamedTuple

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Array, Floats
from gamete.jit.kernels import inline, routine
from gamete.problems.tours.eax.child import ChildTour
from gamete.problems.tours.eax.cycles import has_link
from gamete.problems.tours.graph import wide
from gamete.problems.tours.neighbours import WIDTH

_SLOTS = 32


class EdgeCounts(NamedTuple):
    """How many members have each edge, in the row of its lower node.

    An edge to one of that node's neighbours has a slot to itself. The rare others share the rest.
    """

    counts: Array
    neighbours: Array
    terms: Floats


def new_edge_counts(context: Context, neighbours: Array, members: int) -> EdgeCounts:
    counts = np.arange(2 * members + 3.0)
    terms = counts * np.log(np.maximum(counts, 1))
    return EdgeCounts(
        context.array("counts", (len(neighbours), _SLOTS), np.int16), neighbours, terms
    )


@inline
def _slot(edges: EdgeCounts, node: int, other: int) -> int:
    found = WIDTH + other % (_SLOTS - WIDTH)
    for slot in range(WIDTH):
        found = slot if edges.neighbours[np.uint64(node), slot] == other else found
    return found


@inline
def count_edge(edges: EdgeCounts, node: int, other: int, change: int) -> None:
    if node < other:
        edges.counts[node, _slot(edges, node, other)] += change


@routine
def count_tour(edges: EdgeCounts, links: Array, change: int) -> None:
    for node in range(len(links)):
        for side in range(2):
            count_edge(edges, node, wide(links[node, side]), change)


@routine
def entropy_lost(edges: EdgeCounts, parent: Array, child: ChildTour) -> float:
    """What the population would lose if a child replaced its parent, times its size."""
    lost = 0.0
    for index in range(child.used.count):
        node = wide(child.changed[index])
        for side in range(4):
            own, other, change = (parent, child.links, -1) if side < 2 else (child.links, parent, 1)
            end = wide(own[node, side & 1])
            if node < end and not has_link(other, node, end):
                count = edges.counts[node, _slot(edges, node, end)]
                lost += edges.terms[count + change] - edges.terms[count]
    return lost
