"""A tree as a row: two words for each node in prefix order, zeros, and last the node count.

A node's first word is its symbol. The second has the bits of a random constant as a float.
"""

from typing import NamedTuple

import numpy as np

from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.kernels import inline, routine
from gamete.spaces.tree.grammar import Grammar


class Outline(NamedTuple):
    """For each node: the size and the height of its subtree, and its own depth."""

    sizes: Ints
    heights: Ints
    depths: Ints


class Workspace(NamedTuple):
    """Scratch arrays, for one thread.

    Attributes:
        own, other: The outlines of two trees.
        spare, second_spare: Rows.
        weights: One for each node or symbol, from which one is drawn.
        open_types, open_heights: A stack of the arguments that a growing tree still lacks.
    """

    own: Outline
    other: Outline
    spare: Words
    second_spare: Words
    weights: Floats
    open_types: Ints
    open_heights: Ints


def new_workspace(grammar: Grammar) -> Workspace:
    nodes = np.zeros((8, grammar.max_size), np.int64)
    rows = np.zeros((2, 2 * grammar.max_size + 1), np.uint64)
    weights = np.zeros(max(grammar.max_size, len(grammar.arity)))
    return Workspace(
        Outline(*nodes[:3]), Outline(*nodes[3:6]), rows[0], rows[1], weights, *nodes[6:]
    )


@inline
def size_of(row: Words) -> int:
    return int(np.int64(row[-1]))


@inline
def symbol_at(row: Words, node: int) -> int:
    return int(np.int64(row[2 * node]))


@inline
def constant_at(row: Words, node: int) -> float:
    return float(np.uint64(row[2 * node + 1]).view(np.float64))


@inline
def set_constant(row: Words, node: int, value: float) -> None:
    row[2 * node + 1] = np.float64(value + 0.0).view(np.uint64)  # -0.0 and 0.0 are one constant.


@routine
def measure(arity: Ints, row: Words, outline: Outline) -> None:
    """Fill in the outline of a tree."""
    sizes, heights, depths = outline
    for node in range(size_of(row) - 1, -1, -1):
        child, height = node + 1, 0
        for _ in range(arity[symbol_at(row, node)]):
            height = max(height, heights[child] + 1)
            child += sizes[child]
        sizes[node], heights[node] = child - node, height
    depths[0] = 0
    for node in range(size_of(row)):
        child = node + 1
        while child < node + sizes[node]:
            depths[child] = depths[node] + 1
            child += sizes[child]


@routine
def graft(row: Words, node: int, removed: int, donor: Words, first: int, added: int) -> None:
    """Put `added` nodes of another row, from its `first`, in the place of `removed` nodes."""
    tail, end, shift = 2 * (node + removed), 2 * size_of(row), 2 * (added - removed)
    for moved in range(end - tail):
        index = end - 1 - moved if shift > 0 else tail + moved
        row[index + shift] = row[index]
    for index in range(end + shift, end):
        row[index] = 0
    for index in range(2 * added):
        row[2 * node + index] = donor[2 * first + index]
    row[-1] = (end + shift) // 2
