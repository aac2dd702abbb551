"""The rules of a Tree as tables that kernels read: arities, types (Montana, 1995) and limits."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from gamete.core import checks
from gamete.jit.arrays import Floats, Ints
from gamete.spaces.tree.symbols import RANDOM_REAL, Symbol

IMPOSSIBLE = 2**40


class Grammar(NamedTuple):
    """Types are numbered, and the root's is 0. A leaf has height 0, and the root depth 0.

    Attributes:
        kind, arity, returns, low, high: For each symbol. The bounds are a random constant's.
        takes: [symbol, argument] is the type of that argument.
        signature: A number that symbols share if they take and return the same types.
        least: [height, symbol] is the size of the smallest tree with that root and at most that
            height, or IMPOSSIBLE.
        least_of_type: Likewise, for [height, type].
        shallowest, deepest: The range of depths of random trees.
    """

    kind: Ints
    arity: Ints
    returns: Ints
    takes: Ints
    signature: Ints
    low: Floats
    high: Floats
    least: Ints
    least_of_type: Ints
    max_size: int
    max_depth: int
    shallowest: int
    deepest: int


def new_grammar(
    symbols: list[Symbol], root: Hashable, max_size: int, max_depth: int, ramp: tuple[int, int]
) -> Grammar:
    """Raises ValueError if no tree can be made, or a symbol can be in none."""
    types = _numbered_types(symbols, root)
    arity = np.array([len(symbol.takes) for symbol in symbols], np.int64)
    returns = np.array([types[symbol.returns] for symbol in symbols], np.int64)
    takes = np.zeros((len(symbols), max(1, arity.max())), np.int64)
    for row, symbol in zip(takes, symbols, strict=True):
        row[: len(symbol.takes)] = [types[kind] for kind in symbol.takes]

    least = np.full((max_depth + 1, len(symbols)), IMPOSSIBLE, np.int64)
    of_type = np.full((max_depth + 1, len(types)), IMPOSSIBLE, np.int64)
    is_argument = np.arange(takes.shape[1]) < arity[:, None]
    for height in range(max_depth + 1):
        below = of_type[height - 1, takes] if height else IMPOSSIBLE
        least[height] = np.minimum(1 + (below * is_argument).sum(axis=1), IMPOSSIBLE)
        np.minimum.at(of_type[height], returns, least[height])
    _require_trees(symbols, types, of_type[-1].tolist(), max_size, max_depth)

    signatures: dict[Hashable, int] = {}
    signature = [signatures.setdefault((s.returns, s.takes), len(signatures)) for s in symbols]
    bounds = [symbol.meaning if symbol.kind >= RANDOM_REAL else (0, 0) for symbol in symbols]
    low, high = np.array(bounds, np.float64).T.copy()
    kind = np.array([symbol.kind for symbol in symbols], np.int64)
    tables = kind, arity, returns, takes, np.array(signature, np.int64), low, high, least, of_type
    return Grammar(*tables, max_size, max_depth, *ramp)


def _numbered_types(symbols: list[Symbol], root: Hashable) -> dict[Hashable, int]:
    for symbol in symbols:
        if any((kind is None) != (root is None) for kind in (symbol.returns, *symbol.takes)):
            raise TypeError(
                f"{symbol.name!r} has a type, so the Tree needs returns=, the type of its result"
                if root is None
                else f"with returns=, {symbol.name!r} needs its types too: write gm.Primitive("
                "function, [float, float], bool), {'x': float} for variables, and {float: [1.0]}"
                " for constants"
            )
    types, unread = {root: 0}, [root]
    while unread:
        wanted = unread.pop()
        for kind in (kind for s in symbols if s.returns == wanted for kind in s.takes):
            if kind not in types:
                types[kind] = len(types)
                unread.append(kind)
    for symbol in symbols:
        if symbol.returns not in types:
            raise ValueError(
                f"{symbol.name!r} can be in no tree: nothing that leads to returns="
                f"{checks.shown(root)} takes its type, {checks.shown(symbol.returns)}"
            )
    return types


def _require_trees(
    symbols: list[Symbol], types: dict[Hashable, int], least: list[int], size: int, depth: int
) -> None:
    if all(symbol.takes for symbol in symbols):
        raise ValueError("a Tree needs a variable, a constant or a function of no arguments")
    for kind in reversed(types):
        if least[types[kind]] == IMPOSSIBLE:
            raise ValueError(
                f"no tree within max_depth={depth} has the type {checks.shown(kind)}: it needs a"
                " variable, a constant, or a function of other types"
            )
    if least[0] > size:
        raise ValueError(f"max_size must be at least {least[0]}, the smallest tree, not {size}")
