"""Digests of all the user's own code and values that a function reaches.

Each is listed under the path by which it was reached, such as "fitness > helper > LOAD".
"""

import collections
import copyreg
import enum
import functools
import hashlib
import inspect
import os
import re
import types
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.lib.recfunctions import repack_fields

from gamete.evaluation.command.command import Command
from gamete.evaluation.evaluators.choice import CompiledFitness
from gamete.run.store.edits.bytecode import Key, Use, code_text, imports, uses
from gamete.run.store.edits.inspection import (
    MISSING,
    attributes_of,
    closure_of,
    members_of,
    own_call,
    part_of,
)
from gamete.run.store.edits.ownership import (
    command_parts,
    is_of_this_process,
    is_own,
    is_own_class,
    own_module,
)
from gamete.run.store.edits.source_text import has_current_source, source_text

ARROW = " > "
_MAX_DEPTH, _MAX_OBJECTS, _MAX_NAMED, _MAX_BYTES = 100, 1_000_000, 200, 2**28
_PLAIN = frozenset({type(None), bool, int, float, complex, str})
#: Objects of these packages are machinery, whose state says nothing about a fitness's values.
_MACHINERY = re.compile(
    r"_?(io|thread|threading|queue|multiprocessing|concurrent|asyncio|logging|socket|subprocess"
    r"|tempfile|sqlite3|csv|weakref|random|itertools|os|abc|pytest|unittest|distributed|tqdm|rich"
    r"|matplotlib|IPython|numpy\.random)(\.|$)"
)
#: What a library's object notes about its making, and not about its behaviour.
_INCIDENTAL = re.compile(r"(^|_)(time|timestamp|version|uuid|cache|hash|hooks)(_|$)")
_FILLED = (list, dict, set, collections.deque)


class Reach:
    """One walk from some roots.

    Attributes:
        digests: By path. That of a function is of its bytecode.
        sources: By path, that of its source too if it has one, which no Python version changes.
    """

    def __init__(self, roots: Mapping[str, Any], options: Iterable[str], skip: set[str]) -> None:
        self.digests: dict[str, str] = {}
        self.sources: dict[str, str] = {}
        self._skip = skip
        # An option with nothing in it to tell it by is still told by its place in the space.
        self._places = {id(roots[path]): path for path in options}
        self._seen: dict[
            tuple[int, int], tuple[str, Any]
        ] = {}  # Held, so that no id is used twice.
        self._slots: dict[str, tuple[object, object]] = {}
        self._changed: set[object] = set()
        self._functions: collections.deque[tuple[str, Any, Any]] = collections.deque()
        self._depth = self._objects = 0
        for path, value in roots.items():
            # Of an object that is only called, that method shows what matters.
            self._list(path, value if id(value) in self._places else own_call(value), None)
        while self._functions:
            self._list_uses(*self._functions.popleft())

    def changed_by_code(self) -> set[str]:
        """The paths of values that the reached code assigns or adds to."""
        return {path for path, slots in self._slots.items() if self._changed.intersection(slots)}

    def _list(self, path: str, value: Any, slot: object) -> None:
        """List a value, which is held in `slot`, with an entry for each of its named parts."""
        if path in self.digests or (path in self._skip and isinstance(value, list | set)):
            return
        self._slots[path], self._objects = (slot, id(value)), 0
        is_passing = type(value).__module__ in ("builtins", "datetime") and is_of_this_process(
            value, path.rpartition(ARROW)[2]
        )
        self.digests[path] = _hashed("" if is_passing else self._text(path, value, listing=True))

    def _text(self, path: str, value: Any, *, listing: bool = False) -> str:
        """What stands for a value. If `listing`, its named parts get entries of their own."""
        if type(value) in _PLAIN:
            return hex(value) if type(value) is int else repr(value)
        is_bound = isinstance(value, types.MethodType)
        key = (id(value.__func__), id(value.__self__)) if is_bound else (id(value), 0)
        if key not in self._seen:
            if self._depth > _MAX_DEPTH or self._objects > _MAX_OBJECTS:
                return ""
            self._seen[key] = "cycle", value
            self._depth, self._objects = self._depth + 1, self._objects + 1
            text = type(value).__name__
            with suppress(Exception):  # Any object may refuse to be looked into.
                text = self._describe(path, value, listing)
            self._depth -= 1
            self._seen[key] = _hashed(text + self._places.get(id(value), "")), value
        return self._seen[key][0]

    def _describe(self, path: str, value: Any, listing: bool) -> str:
        kind, parts = type(value), functools.partial(self._parts, path, value, listing)
        method = value.__func__ if isinstance(value, types.MethodType) else None
        if isinstance(method, types.FunctionType) and is_own(method.__globals__):
            return self._function(path, method, value.__self__)
        if isinstance(value, types.FunctionType):
            return self._function(path, value, MISSING)
        if isinstance(value, types.ModuleType):
            members = {k: v for k, v in vars(value).items() if not k.startswith("__")}
            return parts(members, always=True) if is_own(vars(value)) else value.__name__
        if isinstance(value, type):
            return self._class(path, value)
        if isinstance(value, Command):
            return parts(command_parts(value))
        if isinstance(value, CompiledFitness) and not is_own_class(kind):
            return kind.__name__ + self._text(path, value.kernel()[1])
        if isinstance(value, functools.partial):
            arguments = {f"argument {at}": item for at, item in enumerate(value.args)}
            return parts({"function": value.func} | arguments | value.keywords)
        if isinstance(value, enum.Enum):
            return value.name + self._text(path, value.value)
        if is_own_class(kind):
            return self._instance(path, value, listing)
        return self._library_object(path, value, listing)

    def _library_object(self, path: str, value: Any, listing: bool) -> str:
        if (text := self._container(path, value, listing)) is not None:
            return text
        name = type(value).__name__
        if _MACHINERY.match(type(value).__module__):
            return name
        for wrapped in ("py_func", "__wrapped__", "pyfunc", "fget", "func", "__func__"):
            if inspect.getattr_static(value, wrapped, MISSING) is not MISSING:
                members = {
                    "function": getattr(value, wrapped),
                    "self": getattr(value, "__self__", 0),
                }
                return self._parts(path, value, listing, members)
        if type(value).__module__.startswith("pandas") and hasattr(value, "index"):
            columns = value.items() if value.ndim == 2 else [(value.name, value)]
            return self._text(
                path, [value.index.to_numpy(), *((n, c.to_numpy()) for n, c in columns)]
            )
        if type(value).__module__.startswith("torch") and hasattr(value, "detach"):
            return self._text(path, value.detach().cpu().numpy())
        # What pickle would keep of it. Nothing is pickled, and nothing is made from it.
        reducer = copyreg.dispatch_table.get(type(value))
        reduced: Any = reducer(value) if reducer else value.__reduce_ex__(2)
        if isinstance(reduced, str):
            return reduced
        _, arguments, state, *items = [*list(reduced), None]
        if isinstance(state, dict):
            state = {k: v for k, v in state.items() if not _INCIDENTAL.search(str(k))}
            name += self._parts(path, value, listing, state)
        else:
            name += self._text(path, state)
        return name + self._text(path, [arguments, *(list(each or ()) for each in items[:2])])

    def _container(self, path: str, value: Any, listing: bool) -> str | None:
        if isinstance(value, os.PathLike):
            return "" if is_of_this_process(text := os.fspath(value)) else repr(text)
        if isinstance(value, bytes | bytearray):
            return hashlib.sha256(value).hexdigest()
        if isinstance(value, np.ndarray | np.generic):
            array = np.asarray(value)
            return self._text(path, array.tolist()) if array.dtype.hasobject else _array_text(array)
        if isinstance(value, dict | types.MappingProxyType):
            if all(type(key) is str for key in value):
                return self._parts(path, value, listing, {Key(k): v for k, v in value.items()})
            return repr(sorted(self._texts(path, list(value.items()))))
        if isinstance(value, set | frozenset):
            return repr(sorted(self._texts(path, list(value))))
        if isinstance(value, list | tuple | collections.deque):
            is_plain = set(map(type, value)) <= _PLAIN
            return repr(list(value) if is_plain else self._texts(path, list(value)))
        return None

    def _texts(self, path: str, items: list[Any]) -> list[str]:
        return [
            repr(item) if _is_flat(item) else self._text(f"{path}[{at}]", item)
            for at, item in enumerate(items)
        ]

    def _parts(
        self, path: str, owner: Any, listing: bool, parts: Mapping[Any, Any], always: bool = False
    ) -> str:
        named = sorted(((_step_text(step), step) for step in parts), key=lambda pair: pair[0])
        if not (always or (listing and len(parts) <= _MAX_NAMED)):
            return repr([(text, self._text(path + text, parts[step])) for text, step in named])
        for text, step in named:
            self._list(path + text, parts[step], (id(owner), step))
        return repr([text for text, _ in named])

    def _class(self, path: str, kind: type) -> str:
        if not is_own_class(kind):
            return kind.__name__
        bases = self._texts(path, [base for base in kind.__bases__ if base is not object])
        return self._parts(path, kind, True, members_of(kind), always=True) + repr(bases)

    def _instance(self, path: str, value: Any, listing: bool) -> str:
        if (call := own_call(value)) is not value:
            self._list(f"{path}.__call__", call, None)
        return "".join(
            [
                self._text(f"{path}.__class__", type(value)),
                self._parts(path, value, listing, attributes_of(value)),
                repr(+value) if isinstance(value, int | float) else "",
                str.__str__(value) if isinstance(value, str) else "",
                self._container(f"{path}.items", value, listing) or "",
            ]
        )

    def _function(self, path: str, function: types.FunctionType, bound_to: Any) -> str:
        if not is_own(function.__globals__):  # It may be a wrapper around the user's own.
            inner = closure_of(function) | {"__wrapped__": vars(function).get("__wrapped__")}
            if not function.__globals__["__name__"].startswith("gamete."):
                inner = {name: item for name, item in inner.items() if callable(item)}
            self._parts(path, function, True, inner)
            return function.__name__
        self.digests[f"{path}()"] = _hashed(code_text(function.__code__))
        if has_current_source(function.__code__):
            self.sources[f"{path}()"] = _hashed(source_text(function.__code__))
        self._functions.append((path, function, bound_to))
        return "function"

    def _list_uses(self, path: str, function: types.FunctionType, bound_to: Any) -> None:
        code, names = function.__code__, function.__globals__
        parameters = code.co_varnames[: code.co_argcount]
        defaults = dict(zip(parameters[::-1], (function.__defaults__ or ())[::-1], strict=False))
        outer = closure_of(function) | defaults | (function.__kwdefaults__ or {})
        if bound_to is not MISSING:
            outer[parameters[0] if parameters else "self"] = bound_to
            if "__class__" in code.co_freevars or not parameters:  # It hands itself on unseen.
                self._list(f"{path}{ARROW}(self)", bound_to, None)
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        for use in uses(code):
            scope = names if use.scope == "global" else outer
            holder = names if use.scope == "global" else cells.get(use.variable, function)
            slot = id(holder), use.variable
            if use.effect == "rebinds" and not use.steps:
                self._changed.add(slot)
            elif use.variable in scope:
                self._follow(path + ARROW + use.variable, scope[use.variable], slot, use)
        for name in imports(code):
            if module := own_module(name, names.get("__package__")):
                self._list(f"{path}{ARROW}import {name}", module, None)

    def _follow(self, path: str, value: Any, slot: object, use: Use) -> None:
        """List only the part of a variable that is used: the rest may be the run's own budget."""
        for at, step in enumerate(use.steps, 1):
            is_last = at == len(use.steps)
            if is_last and use.effect == "rebinds":
                self._changed.add((id(value), step))
                return
            if (part := part_of(value, step)) is MISSING:
                if is_last and use.effect == "fills" and isinstance(value, _FILLED):
                    self._changed.add(id(value))
                break
            path, slot, value = path + _step_text(step), (id(value), step), part
        else:
            is_counter = isinstance(value, list) and len(value) == 1
            if use.effect == "fills" and (isinstance(value, dict) or is_counter):
                self._changed.add(id(value))
        self._list(path, value, slot)


def _is_flat(value: Any) -> bool:
    if type(value) in (list, tuple):
        return len(value) <= _MAX_NAMED and _PLAIN.issuperset(map(type, value))
    return type(value) in _PLAIN


def _step_text(step: object) -> str:
    return f"[{step.text!r}]" if isinstance(step, Key) else f".{step}"


def _array_text(array: Any) -> str:
    every = 1 + array.nbytes // _MAX_BYTES
    sample = repack_fields(array[::every] if every > 1 else array)  # Padding holds stray bytes.
    data = np.ascontiguousarray(sample).reshape(-1).view(np.uint8)
    return f"{array.dtype} {array.shape} {zlib.crc32(data.data)}"


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
