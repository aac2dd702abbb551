"""Parent A cut into pieces, so that a child's subtours are found without visiting every node."""

from typing import NamedTuple

import numpy as np

from gamete.jit.arrays import Array
from gamete.jit.kernels import inline, routine
from gamete.problems.tours.graph import wide

#: A subtour is joined to another within this many nodes of a cut. Looking further is no better.
_REACH = 10


class Pieces(NamedTuple):
    """Piece p ends at the place cuts[p] of A's order. Functions take the count of pieces.

    Attributes:
        subtour: For each piece, the piece that names its subtour.
        sizes: The nodes in each subtour, by its name; 0 for a name out of use.
        members: Nodes of the subtour that is being joined.
        is_inside: For each place in A, whether it is in that subtour. It is False between joins.
    """

    cuts: Array
    subtour: Array
    sizes: Array
    members: Array
    is_inside: Array


def new_pieces(size: int) -> Pieces:
    return Pieces(*(np.zeros(size, kind) for kind in [np.int64] * 3 + [np.int32, np.bool_]))


@inline
def add_cut(cuts: Array, count: int, place: int) -> None:
    while count and cuts[np.uint64(count - 1)] > place:
        cuts[np.uint64(count)] = cuts[np.uint64(count - 1)]
        count -= 1
    cuts[np.uint64(count)] = place


@inline
def piece_at(cuts: Array, count: int, place: int) -> int:
    low, width = 0, count
    while width > 1:
        half = width >> 1
        low += half * (cuts[np.uint64(low + half - 1)] < place)  # A branch here is a coin toss.
        width -= half
    return 0 if cuts[np.uint64(low)] < place else low


@inline
def _span(cuts: Array, count: int, piece: int, size: int) -> tuple[int, int]:
    """The first and the last place of a piece. The first is negative where it wraps round."""
    return cuts[piece - 1 if piece else count - 1] + 1 - size * (piece == 0), cuts[piece]


@routine
def find_subtours(order: Array, position: Array, links: Array, pieces: Pieces, count: int) -> int:
    """Follow a child's links from piece to piece. Return how many subtours it has."""
    cuts, subtour, sizes = pieces.cuts, pieces.subtour, pieces.sizes
    for piece in range(count):
        subtour[piece], sizes[piece] = -1, 0
    found = 0
    for name in range(count):
        found += subtour[name] < 0
        piece, node, previous = name, wide(order[cuts[name]]), -1
        while subtour[piece] < 0:
            first, last = _span(cuts, count, piece, len(order))
            subtour[piece] = name
            sizes[name] += last - first + 1
            # The walk came in at one end of the piece, and leaves by the other's new edge.
            end = wide(order[first])
            if first < last:
                previous = wide(order[last - 1 if node == end else first + 1])
                end = wide(order[last]) if node == end else end
            previous, node = end, wide(links[end, int(links[end, 0] == previous)])
            piece = piece_at(cuts, count, wide(position[node]))
    return found


@inline
def take_smallest(order: Array, pieces: Pieces, count: int) -> tuple[int, int]:
    """Mark the smallest subtour as inside. Return its name, and how many members are listed."""
    cuts, subtour, sizes, members, is_inside = pieces
    name, smallest, listed = 0, len(order), 0
    for piece in range(count):
        if 0 < sizes[piece] < smallest:
            name, smallest = piece, sizes[piece]
    for piece in range(count):
        if subtour[piece] == name:
            first, last = _span(cuts, count, piece, len(order))
            _mark(is_inside, first, last, True)
            skipped = last + 1 - first - 2 * _REACH if last - first >= 2 * _REACH else 0
            for step in range(last + 1 - first - skipped):
                members[listed + step] = order[first + step + skipped * (step >= _REACH)]
            listed += last + 1 - first - skipped
    return name, listed


@inline
def merge_into(pieces: Pieces, count: int, name: int, place: int) -> None:
    """Make the marked subtour a part of the one that holds a place."""
    cuts, subtour, sizes, _, is_inside = pieces
    into = subtour[piece_at(cuts, count, place)]
    sizes[into], sizes[name] = sizes[into] + sizes[name], 0
    for piece in range(count):
        if subtour[piece] == name:
            subtour[piece] = into
            first, last = _span(cuts, count, piece, len(is_inside))
            _mark(is_inside, first, last, False)


@inline
def _mark(is_inside: Array, first: int, last: int, value: bool) -> None:
    if first < 0:
        for place in range(first + len(is_inside), len(is_inside)):
            is_inside[np.uint64(place)] = value
        first = 0
    for place in range(first, last + 1):
        is_inside[np.uint64(place)] = value
