"""Running a tree in compiled code that calls the user's functions, with nothing to build."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NoReturn

import numpy as np

from gamete.jit import python_api as python
from gamete.spaces.tree.symbols import CONSTANT, FUNCTION, RANDOM_REAL, VARIABLE, Symbol

# The table has a header of the variable count and the address of what refuses another count. Then
# it has each symbol's kind, arity, and position as a variable or else the address of its meaning.
_HEADER, _FIELDS = 2, 3
_OWN_ARGUMENTS = 3  # The table, what keeps its addresses alive, and the nodes.


def interpreter_of(symbols: list[Symbol]) -> Callable[[bytes], Callable[..., Any]]:
    """What makes a function of the bytes of a row's nodes. No symbol may be lazy."""
    variables = [symbol.name for symbol in symbols if symbol.kind == VARIABLE]
    refuse = partial(refuse_arguments, variables)
    table = [len(variables), id(refuse)]
    for _, kind, meaning, _, takes, _ in symbols:
        table += kind, len(takes), meaning if kind == VARIABLE else id(meaning)
    return partial(partial, _builtin(), np.array(table, np.int64).tobytes(), (refuse, *symbols))


def refuse_arguments(variables: list[str]) -> NoReturn:
    raise TypeError(f"the program takes one value for each of its variables, {variables}")


@cache
def _builtin() -> Callable[..., Any]:
    return python.as_builtin(program)


def program(_: int, arguments: Any, count: int) -> int:
    """Evaluate the nodes from left to right. A call is made once its last argument has a value."""
    table, nodes = python.words_in(arguments[0]), python.words_in(arguments[2])
    if count != _OWN_ARGUMENTS + table[0]:
        return python.call(table[1], 0, 0, 0)  # type: ignore[no-any-return]
    size = python.bytes_length(arguments[2]) // 16
    memory = python.allocate(24 * size)
    if not memory:
        return python.no_memory()  # type: ignore[no-any-return]
    # Three stacks: values, the calls that wait for them, and where each call's values will end.
    values = python.words_at(memory)
    calls, ends = python.words_at(memory + 8 * size), python.words_at(memory + 16 * size)
    held, waiting, value = 0, 0, 0
    for node in range(size):
        entry = _HEADER + _FIELDS * nodes[2 * node]
        kind, meaning = table[entry], table[entry + 2]
        if table[entry + 1]:
            calls[waiting], ends[waiting] = entry, held + table[entry + 1]
            waiting += 1
            continue
        if kind in (VARIABLE, CONSTANT):
            value = arguments[_OWN_ARGUMENTS + meaning] if kind == VARIABLE else meaning
            python.retain(value)
        elif kind == FUNCTION:
            value = python.call(meaning, 0, 0, 0)
        else:
            number = np.int64(nodes[2 * node + 1]).view(np.float64)
            value = (
                python.new_float(number) if kind == RANDOM_REAL else python.new_integer(int(number))
            )
        while value and waiting and held + 1 == ends[waiting - 1]:
            waiting -= 1
            values[held], arity = value, table[calls[waiting] + 1]
            held -= arity - 1
            value = python.call(table[calls[waiting] + 2], memory + 8 * held, arity, 0)
            for place in range(held, held + arity):
                python.release(values[place])
        if not (value and waiting):  # A call has raised, or this is the result.
            break
        values[held] = value
        held += 1
    for place in range(held):
        python.release(values[place])
    python.free(memory)
    return value
