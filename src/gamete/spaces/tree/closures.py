"""A tree as Python closures, one for each call, which a lazy function can take as its arguments."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from gamete.spaces.tree.interpreter import refuse_arguments
from gamete.spaces.tree.symbols import FUNCTION, VARIABLE, Symbol
from gamete.spaces.tree.text import constant_of, nodes_of

# A subtree becomes a variable's position, a value, a function of the tuple `v` of the program's
# arguments, or if it reads none of them a function of nothing. These give the value of each.
_POSITION, _VALUE, _OPEN, _CLOSED = "v[{}]", "{}", "{}(v)", "{}()"


def as_closures(symbols: list[Symbol], code: bytes) -> Callable[..., Any]:
    ways: list[str] = []
    parts: list[Any] = []
    for number, value in reversed(nodes_of(code)):
        _, kind, part, _, takes, lazy = symbol = symbols[number]
        if takes:
            first = -len(takes)
            way, make = _closure_maker(lazy, *ways[first:])
            part = make(part, *parts[first:])
            del ways[first:], parts[first:]
        elif kind in (VARIABLE, FUNCTION):
            way = _POSITION if kind == VARIABLE else _CLOSED
        else:
            way, part = _VALUE, constant_of(symbol, value)
        ways.append(way)
        parts.append(part)
    variables = [symbol.name for symbol in symbols if symbol.kind == VARIABLE]
    refuse = partial(refuse_arguments, variables)
    function: Callable[..., Any] = _root_maker(ways[0])(parts[0], len(variables), refuse)
    return function


@lru_cache(maxsize=4096)
def _closure_maker(lazy: bool, *ways: str) -> tuple[str, Any]:
    """What makes the closure of a call from its function and its arguments, the last first.

    A closure that is written for its kinds of argument is several times as fast as a general one.
    No name or text of the user's is in its source.
    """
    names = [f"a{index}" for index in range(len(ways))]
    arguments = [
        name if lazy and way == _CLOSED else "lambda: " * lazy + way.format(name)
        for way, name in zip(ways, names, strict=True)
    ]
    is_open = _POSITION in ways or _OPEN in ways
    closure = f"lambda {'v' * is_open}: f({', '.join(reversed(arguments))})"
    return _OPEN if is_open else _CLOSED, eval(f"lambda f, {', '.join(names)}: {closure}", {})


@lru_cache
def _root_maker(way: str) -> Any:
    return eval(
        f"lambda a, n, refuse: lambda *v: {way.format('a')} if len(v) == n else refuse()", {}
    )
