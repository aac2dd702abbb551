"""The digest by which Gamete 0.1.0 knew a fitness. Its stores need it, so it must not change."""

import functools
import hashlib
import inspect
import json
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from gamete.evaluation.command.command import Command
from gamete.evaluation.evaluators.choice import CompiledFitness
from gamete.evaluation.plain_data import is_function
from gamete.run.store.edits.ownership import SCRIPTS
from gamete.run.store.edits.source_text import source_text


def source_digest(fitness: Any) -> str:
    """It covers the functions that this one closes over, and those it names in its own module."""
    digest, seen, unread = hashlib.sha256(), {}, [fitness]
    while unread:
        item = unread.pop()
        if id(item) not in seen or not callable(item):
            seen[id(item)] = item
            text, inner = _parts(item)
            digest.update(text)
            unread += inner
    return digest.hexdigest()[:16]


def _parts(item: Any) -> tuple[bytes, list[Any]]:
    """What an item itself adds to the digest, and the items that it leads to."""
    if isinstance(item, Command):
        paths = [
            Path(p) for at, p in item.files.items() if not at or Path(p).suffix.lower() in SCRIPTS
        ]
        # An interpreter, named by its full path, is upgraded without changing the fitness.
        own = paths[
            0 in item.files and Path(item.arguments[0]).is_absolute() and not paths[0].suffix :
        ]
        scripts = [path.read_bytes() for path in own if path.is_file()]
        return json.dumps([item.arguments, item.templates, item.output]).encode(), scripts
    if isinstance(item, CompiledFitness):
        return type(item).__name__.encode(), list(item.kernel()[1])
    if isinstance(item, bytes | np.ndarray):
        return item if isinstance(item, bytes) else item.tobytes(), []
    if item is None or isinstance(item, str | int | float | np.generic):
        return str(item).encode(errors="replace"), []
    if isinstance(item, tuple):
        return b"", list(item)
    if isinstance(item, functools.partial):
        return b"", [item.func, *item.args, *item.keywords.items()]
    if isinstance(item, FunctionType):
        return source_text(item.__code__).encode(errors="replace"), _helpers(item)
    for name in ("py_func", "__func__", "__wrapped__"):
        if is_function(getattr(item, name, None)):
            return b"", [getattr(item, name)]
    members = [
        inspect.getattr_static(item, "__call__", None),
        *getattr(item, "__dict__", {}).values(),
    ]
    name = getattr(item, "__name__", type(item).__name__)
    return str(name).encode(), list(filter(is_function, members))


def _helpers(function: FunctionType) -> list[Any]:
    closed = []
    for cell in function.__closure__ or ():
        try:
            closed.append(cell.cell_contents)
        except ValueError:
            continue  # A variable that has no value yet.
    named = [function.__globals__.get(name) for name in _names(function.__code__)]
    own = [f for f in named if is_function(f) and f.__module__ == function.__module__]
    return [*filter(is_function, closed), *own, *(c for c in closed + named if type(c) is Command)]


def _names(code: CodeType) -> list[str]:
    nested = [name for c in code.co_consts if isinstance(c, CodeType) for name in _names(c)]
    return sorted({*code.co_names, *nested})
