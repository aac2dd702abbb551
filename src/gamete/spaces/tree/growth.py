"""Random trees: Koza's full, grow and ramped half-and-half methods, within types and limits."""

import numpy as np

from gamete.core.random import Stream, below, uniform, word
from gamete.jit.arrays import Floats, Words
from gamete.jit.kernels import inline, kernel, routine
from gamete.spaces.tree.grammar import Grammar
from gamete.spaces.tree.rows import Workspace, set_constant
from gamete.spaces.tree.symbols import RANDOM_INTEGER, RANDOM_REAL


@routine
def weighted_choice(weights: Floats, count: int, chance: float) -> int:
    """A position below `count`, in proportion to its weight, or -1 if all are 0."""
    left, chosen = 0.0, -1
    for index in range(count):
        left += weights[index]
    left *= chance
    for index in range(count):
        if weights[index] > 0:
            chosen, left = index, left - weights[index]
            if left < 0:
                break
    return chosen


@inline
def put_symbol(grammar: Grammar, row: Words, node: int, symbol: int, chance: float) -> None:
    """Write a node. `chance`, from 0 to 1, places a random constant between its bounds."""
    low, high, value = grammar.low[symbol], grammar.high[symbol], 0.0
    if grammar.kind[symbol] == RANDOM_REAL:
        value = min(low + chance * (high - low), high)
    elif grammar.kind[symbol] == RANDOM_INTEGER:
        value = low + np.floor(chance * (high - low + 1))
    row[2 * node] = symbol
    set_constant(row, node, value)


@routine
def grow(
    grammar: Grammar,
    row: Words,
    work: Workspace,
    stream: Stream,
    root: int,
    height: int,
    room: int,
    bare: int,
) -> int:
    """Write a random tree of the type `root` at the start of a row, and give its size.

    Each node is uniform among the symbols with which the tree can be finished in `room` nodes and
    this height, or the least height that its type needs. The top `bare` levels avoid leaves.
    """
    while grammar.least_of_type[height, root] > room:
        height += 1
    types, heights, weights = work.open_types, work.open_heights, work.weights
    types[0], heights[0] = root, height
    size, waiting, reserved = 0, 1, grammar.least_of_type[height, root]
    while waiting:
        waiting -= 1
        wanted, left = types[waiting], heights[waiting]
        reserved -= grammar.least_of_type[left, wanted]
        leaf = 1e-30 if height - left < bare else 1.0  # As good as never, unless no function fits.
        for symbol in range(len(grammar.arity)):
            fits = grammar.least[left, symbol] <= room - size - reserved
            weight = 1.0 if grammar.arity[symbol] else leaf
            weights[symbol] = weight * (fits and grammar.returns[symbol] == wanted)
        symbol = weighted_choice(weights, len(grammar.arity), uniform(stream, 2 * size))
        put_symbol(grammar, row, size, symbol, uniform(stream, 2 * size + 1))
        size += 1
        for argument in range(grammar.arity[symbol] - 1, -1, -1):
            types[waiting], heights[waiting] = grammar.takes[symbol, argument], left - 1
            reserved += grammar.least_of_type[left - 1, types[waiting]]
            waiting += 1
    return size


@inline
def ramped(grammar: Grammar, row: Words, work: Workspace, stream: Stream) -> None:
    """Make a row a random tree: of a uniform depth, and as likely to be full as grown."""
    depth = grammar.shallowest + below(stream, 0, grammar.deepest - grammar.shallowest + 1)
    bare = depth if below(stream, 1, 2) else 1
    size = grow(grammar, row, work, word(stream, 2), np.int64(0), depth, grammar.max_size, bare)  # type: ignore[arg-type]
    for index in range(2 * size, len(row)):
        row[index] = 0
    row[-1] = size


@kernel
def fill_ramped(grammar: Grammar, rows: Words, work: Workspace, streams: Words) -> None:
    for index in range(len(rows)):
        ramped(grammar, rows[index], work, streams[index])
