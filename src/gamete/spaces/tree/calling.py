"""Turning a tree into a Python function.

Closures, one for each call in the tree, are quick to make. One compiled expression takes about ten
times as long to make, and runs two to four times as fast. No name or text of the user's is in
the source of either.
"""

import operator
import secrets
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from gamete.spaces.tree.symbols import FUNCTION, VARIABLE, Symbol
from gamete.spaces.tree.text import Nodes, constant_of

Function = Callable[..., Any]

#: Functions that Python's own syntax does just the same as, without a call.
_SYNTAX = {
    id(getattr(operator, name)): f"({form})"
    for name, form in {
        "add": "{} + {}",
        "sub": "{} - {}",
        "mul": "{} * {}",
        "truediv": "{} / {}",
        "and_": "{} & {}",
        "or_": "{} | {}",
        "xor": "{} ^ {}",
        "invert": "~{}",
        "lt": "{} < {}",
        "le": "{} <= {}",
        "gt": "{} > {}",
        "ge": "{} >= {}",
        "eq": "{} == {}",
        "ne": "{} != {}",
        "neg": "-{}",
        "not_": "not {}",
    }.items()
}

# A subtree becomes one of four things, and each has its way of giving a value. `v` is the tuple of
# the program's arguments.
_POSITION, _VALUE, _OPEN, _CLOSED = "v[{}]", "{}", "{}(v)", "{}()"


class FunctionMaker:
    """Makes the functions of one space's trees. Its copies in other processes share its `token`."""

    def __init__(self, symbols: list[Symbol]) -> None:
        self.symbols, self.token = symbols, secrets.token_bytes(16)
        self._forms = [_call_form(symbol) if symbol.kind == FUNCTION else "" for symbol in symbols]
        self.variables = [symbol.name for symbol in symbols if symbol.kind == VARIABLE]

    def closures(self, nodes: Nodes) -> Function:
        """A function of the tuple of the program's arguments."""
        symbols, forms = self.symbols, self._forms
        ways: list[str] = []
        parts: list[Any] = []
        for number, value in reversed(nodes):
            _, kind, part, _, takes, lazy = symbol = symbols[number]
            if takes:
                first = -len(takes)
                way, make = _closure_maker(forms[number], lazy, *ways[first:])
                part = make(part, *parts[first:])
                del ways[first:], parts[first:]
            elif kind == VARIABLE:
                way = _POSITION
            elif kind == FUNCTION:
                way = _CLOSED
            else:
                way, part = _VALUE, constant_of(symbol, value)
            ways.append(way)
            parts.append(part)
        root: Function = parts[0] if ways[0] == _OPEN else _root_maker(ways[0])(parts[0])
        return root

    def compiled(self, nodes: Nodes) -> Function:
        """A function of the program's arguments."""
        stack: list[str] = []
        names: dict[str, Any] = {}
        for number, value in reversed(nodes):
            symbol = self.symbols[number]
            if symbol.kind == FUNCTION:
                names[f"f{number}"] = symbol.meaning
                arguments = [_argument(stack.pop(), symbol.lazy) for _ in symbol.takes]
                stack.append(self._forms[number].format(*arguments, f=f"f{number}"))
            elif symbol.kind == VARIABLE:
                stack.append(f"x{symbol.meaning}")
            else:
                stack.append(name := f"c{len(names)}")
                names[name] = constant_of(symbol, value)
        parameters = ", ".join(f"x{position}" for position in range(len(self.variables)))
        function: Function = eval(f"lambda {parameters}: {stack[0]}", names)
        return function


def _call_form(symbol: Symbol) -> str:
    """The source of a call, with {f} for the function and {} for each argument."""
    call = f"{{f}}({', '.join(['{}'] * len(symbol.takes))})"
    return call if symbol.lazy else _SYNTAX.get(id(symbol.meaning), call)


def _argument(source: str, lazy: bool) -> str:
    return f"lambda: {source}" if lazy else source


@lru_cache(maxsize=4096)
def _closure_maker(form: str, lazy: bool, *ways: str) -> tuple[str, Function]:
    """What makes the closure of a call from its function and its arguments, the last first."""
    names = [f"a{index}" for index in range(len(ways))]
    arguments = [
        name if lazy and way == _CLOSED else _argument(way.format(name), lazy)
        for way, name in zip(ways, names, strict=True)
    ]
    is_open, call = _POSITION in ways or _OPEN in ways, form.format(*arguments[::-1], f="f")
    source = f"lambda f, {', '.join(names)}: lambda {'v' * is_open}: {call}"
    return _OPEN if is_open else _CLOSED, eval(source, {})


@lru_cache
def _root_maker(way: str) -> Any:
    return eval(f"lambda a: lambda v: {way.format('a')}", {})
