"""A tree as text, such as `add(x, mul(y, 0.5))`, and back. The text is never run."""

import re
import struct
from collections.abc import Hashable, Iterator
from typing import Any

from gamete.core import checks
from gamete.spaces.tree.symbols import (
    CONSTANT,
    FUNCTION,
    RANDOM_INTEGER,
    RANDOM_REAL,
    WORD,
    Symbol,
    number_in,
)

_TOKEN = re.compile(rf"[(),]|{WORD.pattern}")
#: Each node's symbol and its random constant, in prefix order.
Nodes = list[tuple[int, float]]
NODE = struct.Struct("qd")


def nodes_of(code: bytes) -> Nodes:
    """From the bytes of a row, as far as its last node."""
    return list(NODE.iter_unpack(code))


def code_of(nodes: Nodes) -> bytes:
    return b"".join(NODE.pack(*node) for node in nodes)


def constant_of(symbol: Symbol, value: float) -> Any:
    if symbol.kind == CONSTANT:
        return symbol.meaning
    return int(value) if symbol.kind == RANDOM_INTEGER else value


def text_of(symbols: list[Symbol], nodes: Nodes) -> str:
    stack: list[str] = []
    for number, value in reversed(nodes):
        symbol = symbols[number]
        if symbol.kind == FUNCTION:
            stack.append(f"{symbol.name}({', '.join([stack.pop() for _ in symbol.takes])})")
        else:
            stack.append(
                symbol.name if symbol.kind < CONSTANT else repr(constant_of(symbol, value))
            )
    return stack[0]


class Parser:
    """Reads one text. Raises ValueError at the first word that is wrong or passes a limit."""

    def __init__(self, symbols: list[Symbol], max_size: int, max_depth: int, text: str) -> None:
        self._symbols, self._max_size, self._max_depth = symbols, max_size, max_depth
        self._named = {s.name: number for number, s in enumerate(symbols) if s.kind < CONSTANT}
        self._tokens: Iterator[str] = (match[0] for match in _TOKEN.finditer(text))
        self._nodes: Nodes = []

    def nodes(self, root: Hashable) -> Nodes:
        self._read_subtree(root, 0)
        self._expect("", "the program is complete")
        return self._nodes

    def _expect(self, wanted: str, reason: str) -> None:
        if (token := next(self._tokens, "")) != wanted:
            raise ValueError(f"{reason}, so {_shown(wanted)} must come where {_shown(token)} does")

    def _read_subtree(self, wanted: Hashable, depth: int) -> None:
        if len(self._nodes) == self._max_size:
            raise ValueError(f"it has more nodes than max_size={self._max_size}")
        if depth > self._max_depth:
            raise ValueError(f"it is deeper than max_depth={self._max_depth}")
        word = next(self._tokens, "")
        if word not in self._named:
            self._nodes.append(self._constant(word, wanted))
            return
        self._nodes.append((self._named[word], 0.0))
        symbol = self._symbols[self._named[word]]
        if symbol.returns != wanted:
            raise ValueError(f"{word!r} is of the type {symbol.returns!r}, not {wanted!r}")
        if symbol.kind == FUNCTION:
            reason = f"{word!r} takes {len(symbol.takes)} argument{'s' * (len(symbol.takes) != 1)}"
            self._expect("(", reason)
            for index, kind in enumerate(symbol.takes):
                if index:
                    self._expect(",", reason)
                self._read_subtree(kind, depth + 1)
            self._expect(")", reason)

    def _constant(self, word: str, wanted: Hashable) -> tuple[int, float]:
        if (value := number_in(word)) is None:
            known = checks.shown(list(self._named))
            raise ValueError(f"a number or one of {known} must come where {_shown(word)} does")
        fitting = [
            (number, symbol)
            for number, symbol in enumerate(self._symbols)
            if symbol.kind >= CONSTANT and symbol.returns == wanted
        ]
        matches = [
            (number, symbol)
            for number, symbol in fitting
            if (symbol.meaning == value if symbol.kind == CONSTANT else _may_draw(symbol, value))
        ]
        if not matches:
            allowed = ", ".join(symbol.name for _, symbol in fitting) or "none"
            raise ValueError(f"{word} is not among the constants that can stand there: {allowed}")
        # 1, 1.0 and True may all be constants: the one that is spelt as this comes first.
        number, symbol = min(matches, key=lambda m: repr(constant_of(m[1], value + 0.0)) != word)
        return number, 0.0 if symbol.kind == CONSTANT else value + 0.0


def _may_draw(symbol: Symbol, value: float) -> bool:
    low, high = symbol.meaning
    return bool(low <= value <= high) and (symbol.kind == RANDOM_REAL or value == int(value))


def _shown(token: str) -> str:
    return checks.shown(token) if token else "the end"
