"""Looking into the user's objects without running any of their code."""

import inspect
import types
from contextlib import suppress
from typing import Any

from gamete.run.store.edits.bytecode import Key
from gamete.run.store.edits.ownership import is_own, is_own_class

MISSING: Any = object()


def part_of(value: Any, step: str | Key) -> Any:
    """An item or attribute, or MISSING if only running code would give it."""
    if isinstance(step, Key):
        return value.get(step.text, MISSING) if type(value) is dict else MISSING
    if isinstance(value, types.ModuleType):
        return vars(value).get(step, MISSING) if is_own(vars(value)) else MISSING
    kind = value if isinstance(value, type) else type(value)
    is_plain = isinstance(value, types.FunctionType) or kind.__name__.endswith("Namespace")
    if not (is_plain or is_own_class(kind)):
        return MISSING
    part = inspect.getattr_static(value, step, MISSING)
    if part is not inspect.getattr_static(kind, step, MISSING):
        return part
    if isinstance(part, staticmethod | classmethod):
        return part.__get__(None, kind)
    if value is kind:
        return part
    if isinstance(part, types.FunctionType):
        return types.MethodType(part, value)
    if inspect.ismemberdescriptor(part):
        return getattr(value, step, MISSING)
    return MISSING if hasattr(type(part), "__get__") else part


def own_call(value: Any) -> Any:
    """An object's `__call__` method if the user wrote it, or else the object."""
    call = inspect.getattr_static(type(value), "__call__", None)
    is_users = isinstance(call, types.FunctionType) and is_own(call.__globals__)
    return types.MethodType(call, value) if call and is_users else value


def closure_of(function: types.FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            values[name] = cell.cell_contents
    return values


def attributes_of(value: Any) -> dict[str, Any]:
    members = (item for base in type(value).__mro__[:-1] for item in vars(base).items())
    slots = [name for name, member in members if type(member) is types.MemberDescriptorType]
    return {name: getattr(value, name, None) for name in slots} | getattr(value, "__dict__", {})


def members_of(kind: type) -> dict[str, Any]:
    """What the user wrote in a class and its bases."""
    return {
        name: member
        for base in reversed(kind.__mro__)
        if is_own_class(base)
        for name, member in vars(base).items()
        if inspect.isfunction(member) or not name.startswith(("__", "_abc_"))
    }
