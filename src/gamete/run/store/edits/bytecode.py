"""What a function's compiled code does, and which values outside it that code uses or changes."""

import dis
import functools
from bisect import bisect_left
from collections.abc import Iterator
from types import CodeType
from typing import Any, Literal, NamedTuple

#: Instructions that depend on the layout of the source, or on what was compiled with it.
_PADDING = frozenset({"NOP", "RESUME", "EXTENDED_ARG", "PUSH_NULL", "PRECALL", "NOT_TAKEN"})
_SAME_AS = {"LOAD_METHOD": "LOAD_ATTR", "LOAD_SMALL_INT": "LOAD_CONST", "LOAD_NAME": "LOAD_GLOBAL"}
_MUTATORS = frozenset(
    {"append", "appendleft", "extend", "insert", "add", "update", "setdefault", "pop", "clear"}
)


class Instruction(NamedTuple):
    name: str
    argument: Any


class Key(NamedTuple):
    """A step from a dict to its item, where a plain string is a step to an attribute."""

    text: str


class Use(NamedTuple):
    """A variable and the steps that follow it, as in `config.limits["mass"]`.

    Attributes:
        effect: "rebinds" for `x = ...` or `x += ...`; "fills" for `x.append(...)` or `x[k] = ...`.
    """

    scope: Literal["global", "local"]
    variable: str
    steps: tuple[str | Key, ...]
    effect: Literal["reads", "rebinds", "fills"]


def code_text(code: Any) -> str:
    """The same for the same code under one Python version, whatever its comments and layout."""
    if not isinstance(code, CodeType):
        return repr(sorted(map(repr, code)) if isinstance(code, frozenset) else code)
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    body = (f"{name} {code_text(argument)}" for name, argument in _instructions(code))
    return "\n".join([repr(parameters), *body])


def uses(code: CodeType) -> Iterator[Use]:
    """Each use of a variable, in nested functions too."""
    listed = [*_instructions(code), *[Instruction("END", None)] * 3]
    for at, (name, argument) in enumerate(listed):
        if name == "STORE_GLOBAL":
            yield Use("global", argument, (), "rebinds")
        elif name == "STORE_DEREF" and argument in code.co_freevars:
            yield Use("local", argument, (), "rebinds")
        elif name == "LOAD_GLOBAL":
            yield Use("global", argument, *_follow(listed, at + 1))
        elif name == "LOAD_DEREF" or (name == "LOAD_FAST" and argument not in code.co_cellvars):
            yield Use("local", argument, *_follow(listed, at + 1))
        elif isinstance(argument, CodeType):
            for use in uses(argument):
                if use.scope == "global" or use.variable in argument.co_freevars:
                    yield use


def imports(code: CodeType) -> Iterator[str]:
    """The modules that the code may import as it runs. A relative one starts with dots."""
    listed = _instructions(code)
    for at, (name, argument) in enumerate(listed):
        if name == "IMPORT_NAME":
            module = "." * listed[at - 2].argument + argument
            yield module
            yield from (f"{module}{'.' * bool(argument)}{n}" for n in listed[at - 1].argument or ())
        elif isinstance(argument, CodeType):
            yield from imports(argument)


def _follow(
    listed: list[Instruction], at: int
) -> tuple[tuple[str | Key, ...], Literal["reads", "rebinds", "fills"]]:
    steps: list[str | Key] = []
    while True:
        match listed[at : at + 2]:
            case [("LOAD_ATTR", method), _] if method in _MUTATORS:
                return (*steps, method), "fills"
            case [("LOAD_ATTR", attribute), _]:
                steps, at = [*steps, attribute], at + 1
            case [("LOAD_CONST", str(key)), ("BINARY_SUBSCR", _)]:
                steps, at = [*steps, Key(key)], at + 2
            case [("STORE_ATTR", attribute), _] | [("COPY", 1), ("LOAD_ATTR", attribute)]:
                return (*steps, attribute), "rebinds"
            case [("LOAD_CONST", str(key)), ("STORE_SUBSCR", _) | ("COPY", 2)]:
                return (*steps, Key(key)), "rebinds"
            case [("LOAD_CONST" | "LOAD_FAST", _), ("STORE_SUBSCR", _) | ("COPY", 2)]:
                return tuple(steps), "fills"
            case _:
                return tuple(steps), "reads"


@functools.lru_cache(maxsize=1024)
def _instructions(code: CodeType) -> list[Instruction]:
    kept = [each for each in dis.get_instructions(code) if each.opname not in _PADDING]
    parts = [_split(each, code) for each in kept]
    offsets = [each.offset for each, split in zip(kept, parts, strict=True) for _ in split]
    return [
        Instruction(name, bisect_left(offsets, argument) if _jumps(each) else argument)
        for each, split in zip(kept, parts, strict=True)
        for name, argument in split
    ]


def _jumps(instruction: dis.Instruction) -> bool:
    return instruction.opcode in dis.hasjrel


def _split(instruction: dis.Instruction, code: CodeType) -> list[Instruction]:
    """One instruction under its common name, or the two that newer Pythons join on one line."""
    name, argument = _SAME_AS.get(instruction.opname, instruction.opname), instruction.argval
    name = name.removesuffix("_CHECK").replace("_BORROW", "")
    if name.count("_FAST") == 2:
        first = name.index("_FAST") + len("_FAST")
        return [Instruction(name[:first], argument[0]), Instruction(name[first + 1 :], argument[1])]
    if name == "KW_NAMES":
        argument = code.co_consts[instruction.arg or 0]
    elif name == "BINARY_OP" and instruction.argrepr == "[]":
        name = "BINARY_SUBSCR"
    return [Instruction(name, argument)]
