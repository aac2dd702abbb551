"""Settings and outputs as JSON, and back, with no pickle.

What JSON lacks is an object whose "$" names its kind. Of an object that is not Gamete's own, only
its text is kept.
"""

import dataclasses
import hashlib
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import gamete
from gamete.operators.families import FAMILIES, family_of
from gamete.run.store.source import is_function, source_digest
from gamete.spaces.space import Space
from gamete.spaces.stored import space_from, stored_form

_MAX_DEPTH = 40
_MAX_SETTING_ITEMS = 10_000
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def encode(value: Any, depth: int = 0) -> Any:
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        value = float(value) if value.dtype.kind == "f" else value.item()
    if type(value) is float and not math.isfinite(value):
        return {"$": "float", "text": str(value)}
    if value is None or type(value) in (bool, int, float, str):
        return value
    if depth > _MAX_DEPTH:
        return {"$": "object", "text": "..."}
    if isinstance(value, list | tuple):
        items = [encode(item, depth + 1) for item in value]
        return items if isinstance(value, list) else {"$": "tuple", "items": items}
    if isinstance(value, Mapping):
        if all(type(key) is str and key != "$" for key in value):
            return {key: encode(item, depth + 1) for key, item in value.items()}
        return {"$": "dict", "items": encode(list(map(list, value.items())), depth)}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        return {"$": "array", "dtype": value.dtype.str, "items": encode(value.tolist())}
    return _encode_object(value, depth)


def _encode_object(value: Any, depth: int) -> Any:
    if isinstance(value, Space):
        name, arguments = stored_form(value)
        return {"$": "gamete", "name": name, "arguments": encode(arguments, depth)}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = [field.name for field in dataclasses.fields(value) if field.init and field.compare]
        arguments = {name: _abridged(getattr(value, name)) for name in fields}
    elif is_function(value):
        return {"$": "object", "text": value.__name__, "source": source_digest(value)}
    else:
        text = sorted(map(repr, value)) if isinstance(value, set | frozenset) else value
        return {"$": "object", "text": _ADDRESS.sub("", repr(text))[:1000]}
    family, kind = family_of(value), type(value)
    if not kind.__module__.startswith("gamete."):
        return {"$": "object", "text": _ADDRESS.sub("", repr(value))[:1000]}
    name = f"{family}.{kind.__name__}" if family else kind.__name__
    return {"$": "gamete", "name": name, "arguments": encode(arguments, depth)}


def _abridged(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.size > _MAX_SETTING_ITEMS:
        return f"array {hashlib.sha256(value.tobytes()).hexdigest()[:16]}"
    return value


def build(name: str, arguments: dict[str, Any]) -> Any:
    """Make one of Gamete's public spaces or settings, and nothing else."""
    if (space := space_from(name, arguments)) is not None:
        return space
    family, _, kind = name.rpartition(".")
    made = getattr(getattr(gamete, family) if family in FAMILIES else gamete, kind, None)
    if not (isinstance(made, type) and dataclasses.is_dataclass(made)):
        raise ValueError(f"this Gamete has no {name}")
    return made(**arguments)


def decode(data: Any, make: Callable[[str, dict[str, Any]], Any] = build) -> Any:
    """The value, with text in place of each foreign object."""
    if isinstance(data, list):
        return [decode(item, make) for item in data]
    if not isinstance(data, dict):
        return data
    match data.get("$"):
        case None:
            return {key: decode(item, make) for key, item in data.items()}
        case "float":
            return float(data["text"])
        case "tuple":
            return tuple(decode(data["items"], make))
        case "dict":
            return dict(decode(data["items"], make))
        case "array":
            return np.array(decode(data["items"]), data["dtype"])
        case "gamete":
            return make(data["name"], decode(data["arguments"], make))
    return data["text"]


class Description:
    """What a stored algorithm or operator was: its settings are attributes, and it cannot run."""

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({listed})"


def describe(name: str, arguments: dict[str, Any]) -> Description:
    description: Description = type(name.rpartition(".")[2], (Description,), {})()
    vars(description).update(arguments)
    return description
