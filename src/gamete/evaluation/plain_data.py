"""Solutions and outputs as other programs read and write them."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from types import FunctionType
from typing import Any

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])[dD](?=[-+]?\d)")


def plain(value: Any) -> Any:
    """A value as strict JSON can hold it. NaN, an infinity and any other object become text."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def text_of(value: Any) -> str:
    """What is kept of an object of no known kind."""
    with suppress(Exception):
        shown = sorted(map(repr, value)) if isinstance(value, set | frozenset) else value
        return _ADDRESS.sub("", repr(shown))[:1000]
    return f"<{type(value).__name__}>"


def is_function(value: Any) -> bool:
    return isinstance(getattr(value, "py_func", value), FunctionType)


def read_outputs(text: str) -> Any:
    """A JSON object or list, a number, or numbers with spaces between. Raises ValueError."""
    text = text.strip()
    if text.startswith(("{", "[")):
        try:
            return json.loads(text)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
    numbers = [float(word) for word in _FORTRAN_EXPONENT.sub("e", text).split() or [text]]
    return numbers if len(numbers) > 1 else numbers[0]
