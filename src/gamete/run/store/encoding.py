"""Settings as JSON, and both settings and outputs back from it, with no pickle.

What JSON lacks is an object whose "$" names its kind. Of an object that is not Gamete's own, only
its text is kept.
"""

import dataclasses
import hashlib
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import gamete
from gamete.evaluation.plain_data import is_function, text_of
from gamete.operators.families import FAMILIES, family_of
from gamete.run.store.outputs import BUILDERS
from gamete.spaces.space import Space
from gamete.spaces.stored import space_from, stored_form

_MAX_DEPTH = 40
_MAX_SETTING_ITEMS = 10_000


def encode(value: Any, foreign: list[Any] | None = None, depth: int = 0) -> Any:
    """A setting. Each object of which only the text is kept is added to `foreign`."""
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        value = float(value) if value.dtype.kind == "f" else value.item()
    if type(value) is float and not math.isfinite(value):
        return {"$": "float", "text": str(value)}
    if value is None or type(value) in (bool, int, float, str):
        return value
    if depth > _MAX_DEPTH:
        return {"$": "object", "text": "..."}
    if isinstance(value, list | tuple):
        items = [encode(item, foreign, depth + 1) for item in value]
        return items if isinstance(value, list) else {"$": "tuple", "items": items}
    if isinstance(value, Mapping):
        if all(type(key) is str and key != "$" for key in value):
            return {key: encode(item, foreign, depth + 1) for key, item in value.items()}
        return {"$": "dict", "items": encode(list(map(list, value.items())), foreign, depth)}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        return {"$": "array", "dtype": value.dtype.str, "items": encode(value.tolist())}
    return _encode_object(value, [] if foreign is None else foreign, depth)


def _encode_object(value: Any, foreign: list[Any], depth: int) -> Any:
    kind = type(value)
    if isinstance(value, Space):
        name, arguments = stored_form(value)
    elif dataclasses.is_dataclass(kind) and kind.__module__.startswith("gamete."):
        fields = [field.name for field in dataclasses.fields(value) if field.init and field.compare]
        arguments = {name: _abridged(getattr(value, name)) for name in fields}
        name = f"{family}.{kind.__name__}" if (family := family_of(value)) else kind.__name__
    else:
        foreign.append(value)
        return {"$": "object", "text": value.__name__ if is_function(value) else text_of(value)}
    return {"$": "gamete", "name": name, "arguments": encode(arguments, foreign, depth)}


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
        case kind if kind in BUILDERS:
            try:
                return BUILDERS[kind](*decode(data["parts"], make))
            except ImportError:  # As where a DataFrame is read without pandas.
                return f"<{kind}>"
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
