"""Changes to trees, for kernels. Each works in place, and keeps to the types and the limits.

A tree for which no such change exists is left as it is.
"""

import math

import numpy as np

from gamete.core.population import copy_row
from gamete.core.random import Stream, below, uniform, word
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.kernels import inline, routine
from gamete.spaces.tree.grammar import Grammar
from gamete.spaces.tree.growth import grow, put_symbol, weighted_choice
from gamete.spaces.tree.rows import (
    Outline,
    Workspace,
    constant_at,
    graft,
    measure,
    set_constant,
    size_of,
    symbol_at,
)
from gamete.spaces.tree.symbols import RANDOM_REAL

FUNCTION_SHARE = 0.9  # Koza's: most nodes are leaves, and exchanging those changes little.
NEW_HEIGHT = 2
_TRIES = 20


@inline
def _type_at(grammar: Grammar, row: Words, node: int) -> int:
    return int(grammar.returns[symbol_at(row, node)])


@routine
def _crossover_point(allowed: Floats, sizes: Ints, count: int, stream: Stream) -> int:
    """One of the allowed nodes, which is a function 9 times in 10 if both kinds are, or -1."""
    functions, leaves = 0.0, 0.0
    for node in range(count):
        functions += allowed[node] * (sizes[node] > 1)
        leaves += allowed[node] * (sizes[node] == 1)
    is_function = functions > 0 and (leaves == 0 or uniform(stream, 0) < FUNCTION_SHARE)
    for node in range(count):
        allowed[node] *= (sizes[node] > 1) == is_function
    return weighted_choice(allowed, count, uniform(stream, 1))


@inline
def _any_crossover_point(work: Workspace, outline: Outline, stream: Stream) -> int:
    for node in range(outline.sizes[0]):
        work.weights[node] = 1.0
    return _crossover_point(work.weights, outline.sizes, outline.sizes[0], stream)


@inline
def _fits(grammar: Grammar, host: Outline, node: int, donor: Outline, first: int) -> bool:
    size = host.sizes[0] - host.sizes[node] + donor.sizes[first]
    return bool(
        size <= grammar.max_size and host.depths[node] + donor.heights[first] <= grammar.max_depth
    )


@inline
def cross_subtrees(grammar: Grammar, a: Words, b: Words, work: Workspace, stream: Stream) -> None:
    """Exchange a subtree of each (Koza, 1992)."""
    own, other = work.own, work.other
    measure(grammar.arity, a, own)
    measure(grammar.arity, b, other)
    for attempt in range(_TRIES):
        node = _any_crossover_point(work, own, word(stream, 2 * attempt))
        for mate in range(size_of(b)):
            work.weights[mate] = (
                _type_at(grammar, a, node) == _type_at(grammar, b, mate)
                and _fits(grammar, own, node, other, mate)
                and _fits(grammar, other, mate, own, node)
            )
        mate = _crossover_point(
            work.weights, other.sizes, size_of(b), word(stream, 2 * attempt + 1)
        )
        if mate >= 0:
            copy_row(a, work.spare)
            graft(a, node, own.sizes[node], b, mate, other.sizes[mate])
            graft(b, mate, other.sizes[mate], work.spare, node, own.sizes[node])
            return


@inline
def cross_size_fair(grammar: Grammar, a: Words, b: Words, work: Workspace, stream: Stream) -> None:
    """Each takes a subtree of the other's, on average as large as the one it loses."""
    copy_row(a, work.spare)
    copy_row(b, work.second_spare)
    _take_fairly(grammar, a, work.second_spare, work, word(stream, 0))
    _take_fairly(grammar, b, work.spare, work, word(stream, 1))


@routine
def _take_fairly(
    grammar: Grammar, row: Words, donor: Words, work: Workspace, stream: Stream
) -> None:
    own, other, count = work.own, work.other, size_of(donor)
    measure(grammar.arity, row, own)
    measure(grammar.arity, donor, other)
    for attempt in range(_TRIES):
        node = _any_crossover_point(work, own, word(stream, 2 * attempt))
        for mate in range(count):
            work.weights[mate] = (
                _type_at(grammar, row, node) == _type_at(grammar, donor, mate)
                and other.sizes[mate] <= 1 + 2 * own.sizes[node]
                and _fits(grammar, own, node, other, mate)
            )
        _weigh_fairly(work.weights, other.sizes, count, own.sizes[node])
        mate = weighted_choice(work.weights, count, uniform(stream, 2 * attempt + 1))
        if mate >= 0:
            graft(row, node, own.sizes[node], donor, mate, other.sizes[mate])
            return


@inline
def _weigh_fairly(allowed: Floats, sizes: Ints, count: int, removed: int) -> None:
    """Turn marks into chances under which the mean size is `removed`."""
    smaller, equal, larger, loss, gain = 0.0, 0.0, 0.0, 0.0, 0.0
    for node in range(count):
        mark, change = allowed[node], sizes[node] - removed
        smaller, loss = smaller + mark * (change < 0), loss + mark * max(-change, 0)
        larger, gain = larger + mark * (change > 0), gain + mark * max(change, 0)
        equal += mark * (change == 0)
    # Each smaller subtree in proportion to all gains and each larger to all losses: they cancel.
    total = smaller * gain + larger * loss
    unequal = (1 - 1 / removed) / total if total else 0.0
    for node in range(count):
        if sizes[node] == removed:
            allowed[node] /= removed * max(equal, 1.0)
        else:
            allowed[node] *= unequal * (gain if sizes[node] < removed else loss)


@inline
def mutate_subtree(grammar: Grammar, row: Words, work: Workspace, stream: Stream) -> None:
    """Grow a new subtree in the place of a uniform node's."""
    measure(grammar.arity, row, work.own)
    node = below(stream, 0, size_of(row))
    removed, root = work.own.sizes[node], _type_at(grammar, row, node)
    height = min(NEW_HEIGHT, grammar.max_depth - work.own.depths[node])
    room = grammar.max_size - size_of(row) + removed
    added = grow(
        grammar, work.spare, work, word(stream, 1), root, height, room, below(stream, 2, 2)
    )
    graft(row, node, removed, work.spare, np.int64(0), added)  # type: ignore[arg-type]


@inline
def _other_symbol(grammar: Grammar, work: Workspace, old: int, leaf: bool, chance: float) -> int:
    """A symbol that can take this one's place: any leaf of its type, or one with its signature."""
    for new in range(len(grammar.arity)):
        is_leaf = grammar.arity[new] == 0 and grammar.returns[new] == grammar.returns[old]
        is_alike = grammar.signature[new] == grammar.signature[old]
        differs = new != old or grammar.kind[new] >= RANDOM_REAL
        work.weights[new] = differs and (is_leaf if leaf else is_alike)
    return weighted_choice(work.weights, len(grammar.arity), chance)


@inline
def mutate_point(grammar: Grammar, row: Words, work: Workspace, stream: Stream) -> None:
    """Give a uniform node another symbol with the same types, or a new random constant."""
    for attempt in range(_TRIES):
        draws = word(stream, attempt)
        node = below(draws, 0, size_of(row))
        symbol = _other_symbol(grammar, work, symbol_at(row, node), False, uniform(draws, 1))
        if symbol >= 0:
            put_symbol(grammar, row, node, symbol, uniform(draws, 2))
            return


@inline
def _any_function(work: Workspace, chance: float) -> int:
    for node in range(work.own.sizes[0]):
        work.weights[node] = work.own.sizes[node] > 1
    return weighted_choice(work.weights, work.own.sizes[0], chance)


@inline
def hoist(grammar: Grammar, row: Words, work: Workspace, stream: Stream) -> None:
    """Replace a uniform call by a uniform subtree from inside it."""
    measure(grammar.arity, row, work.own)
    sizes = work.own.sizes
    for attempt in range(_TRIES if size_of(row) > 1 else 0):
        node = _any_function(work, uniform(stream, 2 * attempt))
        for inner in range(size_of(row)):
            is_inside = node < inner < node + sizes[node]
            is_alike = _type_at(grammar, row, inner) == _type_at(grammar, row, node)
            work.weights[inner] = is_inside and is_alike
        inner = weighted_choice(work.weights, size_of(row), uniform(stream, 2 * attempt + 1))
        if inner >= 0:
            copy_row(row, work.spare)
            graft(row, node, sizes[node], work.spare, inner, sizes[inner])
            return


@inline
def shrink(grammar: Grammar, row: Words, work: Workspace, stream: Stream) -> None:
    """Replace a uniform call by a uniform leaf."""
    measure(grammar.arity, row, work.own)
    for attempt in range(_TRIES if size_of(row) > 1 else 0):
        draws = word(stream, attempt)
        node = _any_function(work, uniform(draws, 0))
        symbol = _other_symbol(grammar, work, symbol_at(row, node), True, uniform(draws, 1))
        if symbol >= 0:
            put_symbol(grammar, work.spare, node, symbol, uniform(draws, 2))
            graft(row, node, work.own.sizes[node], work.spare, node, np.int64(1))  # type: ignore[arg-type]
            return


@inline
def move_constant(grammar: Grammar, row: Words, work: Workspace, stream: Stream) -> None:
    """Move a uniform real constant up or down by 10**-4 to 1 of its range, log-uniformly."""
    for node in range(size_of(row)):
        work.weights[node] = grammar.kind[symbol_at(row, node)] == RANDOM_REAL
    node = weighted_choice(work.weights, size_of(row), uniform(stream, 0))
    if node >= 0:
        low, high = grammar.low[symbol_at(row, node)], grammar.high[symbol_at(row, node)]
        change = (high - low) * math.pow(10.0, -4 * uniform(stream, 1))
        moved = constant_at(row, node) + (change if below(stream, 2, 2) else -change)
        set_constant(row, node, min(max(moved, low), high))
