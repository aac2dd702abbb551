"""The functions, variables and constants that a tree is made of, checked and numbered."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.spaces.numbers import Integer, Real
from gamete.spaces.tree.symbols import (
    CONSTANT,
    FUNCTION,
    RANDOM_INTEGER,
    RANDOM_REAL,
    VARIABLE,
    WORD,
    Symbol,
    number_in,
)

MAX_ARITY, MAX_SYMBOLS = 32, 10_000


@dataclass(frozen=True)
class Primitive:
    """A function of a `Tree`, with what its signature does not tell.

    Args:
        takes: The number of arguments, or a list of their types. By default, as many as it needs.
        returns: The type of its result. A type is any label, such as `float` or "angle".
        lazy: It gets each argument unevaluated, as a function of no arguments to call or not.
    """

    function: Callable[..., Any]
    takes: int | list[Hashable] | tuple[Hashable, ...] | None = None
    returns: Hashable = None
    _: KW_ONLY
    lazy: bool = False


def symbols_of(functions: Any, variables: Any, constants: Any) -> list[Symbol]:
    """The functions, then the variables, then the constants."""
    if not isinstance(functions, Mapping) or not functions:
        raise TypeError(
            'functions must be a dict of names and functions, such as {"add": operator.add},'
            f" not {checks.shown(functions)}"
        )
    symbols = [_function(_name("functions", name), given) for name, given in functions.items()]
    names = _listed("variables", variables, '["x", "y"]')
    for position, name in enumerate(names):
        kind = variables[name] if isinstance(variables, Mapping) else None
        symbols.append(Symbol(_name("variables", name), VARIABLE, position, kind))
    taken = set()
    for symbol in symbols:
        if symbol.name in taken:
            raise ValueError(f"{symbol.name!r} names two functions or variables")
        taken.add(symbol.name)
    symbols += _constants(constants)
    if len(symbols) > MAX_SYMBOLS:
        raise ValueError(f"a Tree may have {MAX_SYMBOLS:,} functions, variables and constants")
    return symbols


def _listed(argument: str, given: Any, example: str) -> list[Any]:
    if isinstance(given, str | set | frozenset) or not isinstance(given, Iterable):
        raise TypeError(f"{argument} must be a list such as {example}, not {checks.shown(given)}")
    return list(given)


def _name(argument: str, name: Any) -> str:
    if not isinstance(name, str) or not WORD.fullmatch(name) or number_in(name) is not None:
        raise ValueError(
            f"a name in {argument} must be text that is no number and has no comma or"
            f" parenthesis, not {checks.shown(name)}"
        )
    return str(name)


def _function(name: str, given: Any) -> Symbol:
    primitive = given if isinstance(given, Primitive) else Primitive(given)
    where, function, takes = f"functions[{name!r}]", primitive.function, primitive.takes
    if not callable(function):
        raise TypeError(f"{where} must be a function, not {checks.shown(function)}")
    if takes is None:
        takes = _arity(where, function)
    count = len(takes) if isinstance(takes, list | tuple) else takes
    count = checks.whole(f"takes of {where}", count, 0, MAX_ARITY)
    checks.function(where, function, *(f"x{index}" for index in range(count)))
    types = tuple(takes) if isinstance(takes, list | tuple) else (None,) * count
    lazy = checks.flag(f"lazy of {where}", primitive.lazy)
    return Symbol(name, FUNCTION, function, primitive.returns, types, lazy)


def _arity(where: str, function: Callable[..., Any]) -> int:
    if isinstance(function, np.ufunc):
        return function.nin
    with suppress(ValueError):  # Some built-in functions publish no signature.
        parameters = inspect.signature(function).parameters.values()
        if not any(each.kind == each.VAR_POSITIONAL for each in parameters):
            positional = (each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD)
            return sum(each.default is each.empty for each in positional)
    raise TypeError(
        f"{where} does not tell how many arguments it takes: write gm.Primitive(function, n)"
    )


def _constants(constants: Any) -> Iterator[Symbol]:
    for kind, given in constants.items() if isinstance(constants, Mapping) else [(None, constants)]:
        alone = isinstance(given, Real | Integer)
        for constant in [given] if alone else _listed("constants", given, "[0, 1, gm.Real(-1, 1)]"):
            yield _constant(constant.item() if isinstance(constant, np.generic) else constant, kind)


def _constant(given: Any, kind: Hashable) -> Symbol:
    if type(given) in (bool, int, float) and number_in(repr(given)) is not None:
        return Symbol(repr(given), CONSTANT, given, kind)
    if isinstance(given, Real | Integer) and set(given.arguments()) == {"low", "high"}:
        bounds, is_whole = (given.low.item(), given.high.item()), isinstance(given, Integer)
        if max(map(abs, bounds)) <= (2**50 if is_whole else 1e300):
            return Symbol(repr(given), RANDOM_INTEGER if is_whole else RANDOM_REAL, bounds, kind)
    raise TypeError(
        "a constant must be a finite number, True, False, or a gm.Real or gm.Integer with only"
        f" two finite bounds, not {checks.shown(given)}: give any other as a function of no"
        " arguments"
    )


def arguments_of(symbols: list[Symbol]) -> dict[str, Any]:
    """What `symbols_of` makes these symbols from."""
    functions, variables = {}, {}
    constants: dict[Hashable, list[Any]] = {}
    for name, kind, meaning, returns, takes, lazy in symbols:
        if kind == FUNCTION:
            functions[name] = Primitive(meaning, takes, returns, lazy=lazy)
        elif kind == VARIABLE:
            variables[name] = returns
        else:
            space = Real if kind == RANDOM_REAL else Integer
            constant = meaning if kind == CONSTANT else space(*meaning)
            constants.setdefault(returns, []).append(constant)
    return {"functions": functions, "variables": variables, "constants": constants}
