"""A fitness's other outputs as JSON, whole and with no pickle. `encoding.decode` reads them.

A value that JSON lacks is {"$": its kind, "parts": the arguments of that kind's builder}.
"""

import base64
import collections
import dataclasses
import datetime
import decimal
import fractions
import importlib
import math
import pathlib
import types
import uuid
import zoneinfo
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from gamete.evaluation.plain_data import text_of
from gamete.run.store import pandas_outputs

MAX_DEPTH, MAX_CONTAINERS = 60, 1_000_000


def encode_outputs(outputs: Any) -> Any:
    """Where a value contains itself, or passes a limit, the text "..." stands for the rest."""
    ancestors: set[int] = set()
    containers = 0

    def encode(value: Any) -> Any:
        nonlocal containers
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            value = float(value) if value.dtype.kind == "f" else value.item()
        if type(value) is float and not math.isfinite(value):
            return {"$": "float", "text": str(value)}
        if type(value) is int and value.bit_length() > 1024:  # JSON's parser refuses long numbers.
            return {"$": "integer", "parts": [hex(value), 16]}
        if value is None or type(value) in (bool, int, float, str):
            return value
        containers += 1
        if id(value) in ancestors or len(ancestors) > MAX_DEPTH or containers > MAX_CONTAINERS:
            return {"$": "object", "text": "..."}
        ancestors.add(id(value))
        try:
            if isinstance(value, list):
                return list(map(encode, value))
            if isinstance(value, Mapping) and all(type(k) is str and k != "$" for k in value):
                return {key: encode(item) for key, item in value.items()}
            with suppress(Exception):  # An odd output must not end a run.
                if found := _standard(value) or pandas_outputs.parts_of(value) or _numeric(value):
                    return {"$": found[0], "parts": list(map(encode, found[1:]))}
            return {"$": "object", "text": text_of(value)}
        finally:
            ancestors.remove(id(value))

    return encode(outputs)


def _standard(value: Any) -> tuple[Any, ...] | None:
    if type(value) in (set, frozenset, collections.deque):
        return type(value).__name__, list(value)
    if type(value) in (datetime.date, decimal.Decimal, fractions.Fraction, uuid.UUID):
        return type(value).__name__, str(value)
    if type(value) in (datetime.datetime, datetime.time):
        return type(value).__name__, value.isoformat(), getattr(value.tzinfo, "key", None)
    if type(value) is datetime.timedelta:
        return "timedelta", value.days, value.seconds, value.microseconds
    match value:
        case Mapping():
            return "mapping", list(map(list, value.items()))
        case tuple():
            return (
                "sequence",
                list(value),
                type(value).__name__,
                list(getattr(value, "_fields", ())),
            )
        case complex():
            return "complex", value.real, value.imag
        case bytes() | bytearray():
            return "bytes", base64.b64encode(value).decode()
        case range():
            return "range", value.start, value.stop, value.step
        case pathlib.PurePath():
            return "path", str(value)
        case types.SimpleNamespace():
            return "namespace", vars(value)
    if dataclasses.is_dataclass(type(value)):
        return "namespace", {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
    for kind in (int, float, str):  # Such as a member of an IntEnum.
        if isinstance(value, kind):
            return "plain", str.__str__(value) if kind is str else kind(value)
    return None


def _numeric(value: Any) -> tuple[Any, ...] | None:
    if isinstance(value, np.ma.MaskedArray):
        return "masked", value.data, np.ma.getmaskarray(value)
    if type(value).__module__.startswith("scipy.sparse"):
        found, is_matrix = value.tocoo(), type(value).__name__.endswith("matrix")
        return "sparse", found.data, found.coords, found.shape, value.format, is_matrix
    if not hasattr(value, "__array__"):
        return None
    array = np.asarray(value.detach().cpu().numpy() if hasattr(value, "detach") else value)
    if array.dtype.hasobject:
        return "objects", array.ravel().tolist(), array.shape
    kind = "scalar" if isinstance(value, np.generic) else "ndarray"
    return kind, dtype_to_descr(array.dtype), array.shape, array.tobytes()


def _array(kind: Any, shape: tuple[int, ...], data: bytes) -> Any:
    # NumPy refuses to make objects from a buffer.
    return np.frombuffer(bytearray(data), descr_to_dtype(kind)).reshape(shape)


def _sequence(items: list[Any], name: str, fields: list[str]) -> tuple[Any, ...]:
    # namedtuple takes nothing but identifiers.
    return collections.namedtuple(name, fields, rename=True)(*items) if fields else tuple(items)


def _datetime(text: str, zone: str | None) -> datetime.datetime:
    moment = datetime.datetime.fromisoformat(text)
    with suppress(zoneinfo.ZoneInfoNotFoundError):
        return moment.astimezone(zoneinfo.ZoneInfo(zone)) if zone else moment
    return moment


def _sparse(data: Any, places: Any, shape: Any, form: str, is_matrix: bool) -> Any:
    sparse = importlib.import_module("scipy.sparse")
    make = sparse.coo_matrix if is_matrix else sparse.coo_array
    return make((data, places), shape).asformat(form)


#: All that a file can have made, by kind.
BUILDERS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: kind for kind in (set, frozenset, collections.deque, complex, range)},
    **{kind.__name__: kind for kind in (decimal.Decimal, fractions.Fraction, uuid.UUID)},
    "integer": int,
    "plain": lambda value: value,
    "mapping": dict,
    "sequence": _sequence,
    "namespace": lambda members: types.SimpleNamespace(**members),
    "bytes": base64.b64decode,
    "path": pathlib.Path,
    "date": datetime.date.fromisoformat,
    "time": lambda text, _: datetime.time.fromisoformat(text),
    "datetime": _datetime,
    "timedelta": datetime.timedelta,
    "ndarray": _array,
    "scalar": lambda *parts: _array(*parts)[()],
    "objects": lambda items, shape: np.fromiter(items, object, len(items)).reshape(shape),
    "masked": np.ma.MaskedArray,
    "sparse": _sparse,
    **pandas_outputs.BUILDERS,
}
