"""A function's source, in a form that comments, layout and the Python version do not change."""

import ast
import functools
import inspect
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any

from gamete.run.store.edits.bytecode import code_text


def has_current_source(code: CodeType) -> bool:
    """False also if the file was edited after this code had been compiled from it."""
    try:
        compiled = _compiled("".join(inspect.findsource(code)[0]))
    except (OSError, SyntaxError):
        return False
    same_line = (each for each in compiled if each.co_firstlineno == code.co_firstlineno)
    return code_text(code) in map(code_text, same_line)


def source_text(code: CodeType) -> str:
    try:
        nodes = _definitions("".join(inspect.findsource(code)[0])).get(code.co_firstlineno, [])
    except (OSError, SyntaxError):
        nodes = []
    # One line may have several lambdas, and the rest of the line may hold a budget that changes.
    places = [(line, start) for line, _, start, end in code.co_positions() if line and start != end]
    for node in reversed(nodes):
        body = [node.body] if isinstance(node, ast.Lambda) else node.body
        first, last = (body[0].lineno, body[0].col_offset), body[-1]
        inside = [first <= place <= (last.end_lineno, last.end_col_offset) for place in places]
        if isinstance(node, ast.Lambda) != (code.co_name == "<lambda>"):
            continue
        if isinstance(node, ast.FunctionDef):
            body = body[ast.get_docstring(node) is not None :]
        elif len(nodes) > 1 and not all(inside):
            continue
        return "\n".join(map(ast.unparse, [node.args, *body]))
    return _compiled_text(code)


@functools.lru_cache(maxsize=16)
def _definitions(source: str) -> dict[int, list[Any]]:
    """A file's functions by their first lines, outer ones first."""
    found: dict[int, list[Any]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
            found.setdefault(first, []).append(node)
    return found


@functools.lru_cache(maxsize=16)
def _compiled(source: str) -> list[CodeType]:
    with warnings.catch_warnings(action="ignore"):
        return list(_nested(compile(source, "<source>", "exec", dont_inherit=True)))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _compiled_text(code: Any) -> str:
    """For a function with no source, as one typed at a prompt."""
    if isinstance(code, CodeType):
        return repr((code.co_code, code.co_names, list(map(_compiled_text, code.co_consts))))
    return repr(sorted(map(repr, code)) if isinstance(code, frozenset) else code)
