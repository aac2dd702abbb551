"""Taking pandas' objects apart for `outputs`, and making them again."""

import importlib
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np


def parts_of(value: Any) -> tuple[Any, ...] | None:
    """The kind and the arguments of its builder, or None if pandas has no part in the value."""
    if not (pd := sys.modules.get("pandas")):
        return None
    match value:
        case pd.DataFrame():
            return "DataFrame", [column.array for _, column in value.items()], *value.axes
        case pd.Series():
            return "Series", value.array, value.index, value.name
        case pd.MultiIndex():
            return "MultiIndex", list(value.levels), list(value.codes), list(value.names)
        case pd.RangeIndex():
            return "RangeIndex", range(value.start, value.stop, value.step), value.name
        case pd.Index():
            return "Index", value.array, value.name, getattr(value, "freqstr", None)
        case pd.Categorical():
            return "Categorical", value.codes, value.categories, value.ordered
        case pd.Timestamp():
            return "Timestamp", value.to_datetime64(), value.tz and str(value.tz)
        case pd.Timedelta():
            return "Timedelta", value.to_timedelta64()
        case pd.Period():
            return "Period", str(value), value.freqstr
        case pd.Interval():
            return "Interval", value.left, value.right, value.closed
        case _ if value is pd.NA or value is pd.NaT:
            return "missing", value is pd.NA
        case pd.api.extensions.ExtensionArray():
            return "column", np.asarray(value, _plain_type(value)), str(value.dtype)
    return None


def _plain_type(column: Any) -> Any:
    """None where NumPy has the column's own type."""
    is_wrapped = type(column).__name__ in ("NumpyExtensionArray", "PandasArray")
    return None if is_wrapped or isinstance(column.dtype, np.dtype) else object


def _pandas() -> Any:
    return importlib.import_module("pandas")


def _column(values: Any, kind: str) -> Any:
    if kind != str(values.dtype):
        with suppress(TypeError, ValueError):  # This pandas lacks the type.
            return _pandas().array(values, kind)
    return values


def _series(values: Any, index: Any = None, name: Any = None) -> Any:
    return _pandas().Series(values, index, values.dtype, name)


def _frame(columns: list[Any], index: Any, labels: Any) -> Any:
    frame = _pandas().DataFrame(dict(enumerate(map(_series, columns))), range(len(index)))
    return frame.set_axis(index).set_axis(labels, axis=1)


def _index(values: Any, name: Any, frequency: str | None) -> Any:
    index = _pandas().Index(values, values.dtype, name=name, tupleize_cols=False)
    if frequency and index.dtype.kind in "Mm":
        with suppress(ValueError):
            index.freq = frequency
    return index


def _timestamp(moment: Any, zone: str | None) -> Any:
    stamp = _pandas().Timestamp(moment, tz="UTC" if zone else None)
    with suppress(LookupError, ValueError):  # This machine lacks the zone.
        return stamp.tz_convert(zone) if zone else stamp
    return stamp


BUILDERS: dict[str, Callable[..., Any]] = {
    "DataFrame": _frame,
    "Series": _series,
    "MultiIndex": lambda levels, codes, names: _pandas().MultiIndex(levels, codes, names=names),
    "RangeIndex": lambda steps, name: _pandas().RangeIndex(steps, name=name),
    "Index": _index,
    "Categorical": lambda *parts: _pandas().Categorical.from_codes(*parts),
    "Timestamp": _timestamp,
    "Timedelta": lambda length: _pandas().Timedelta(length),
    "Period": lambda *parts: _pandas().Period(*parts),
    "Interval": lambda *parts: _pandas().Interval(*parts),
    "missing": lambda is_general: _pandas().NA if is_general else _pandas().NaT,
    "column": _column,
}
