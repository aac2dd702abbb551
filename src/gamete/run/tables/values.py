"""A value as one cell, and a cell's number as a spreadsheet may have rounded it."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gamete.evaluation.plain_data import plain
from gamete.files.numbers import StoredNumber

#: Spreadsheets spell truth in their user's language when they save CSV.
TRUTHS = dict.fromkeys(("true", "yes", "wahr", "vrai", "verdadero", "vero", "waar"), 1.0)
TRUTHS |= dict.fromkeys(("false", "no", "falsch", "faux", "falso", "onwaar"), 0.0)


class Shown(NamedTuple):
    """A cell's number, its count of significant digits, and the worth of the last of them."""

    number: float
    digits: int
    unit: float

    @classmethod
    def of(cls, cell: str, number: float) -> "Shown":
        figures = re.sub(r"\D", "", re.split("[eE]", cell)[0])
        digits = len(figures.lstrip("0"))
        first = math.floor(math.log10(abs(number))) if number else 0
        return cls(number, digits, 10.0 ** (first + 1 - (digits or len(figures) or 1)))

    def may_be(self, value: float) -> bool:
        """Whether rounding the value to these digits gives this number."""
        return is_same(self.number, value) or abs(self.number - value) <= 0.500001 * self.unit


def is_same(a: float, b: float) -> bool:
    """Equal in the 15 digits that a spreadsheet keeps."""
    return math.isclose(a, b, rel_tol=2e-14) or (a != a and b != b)


def as_cell(value: Any) -> Any:
    """A number, a bool, a text or None. A list or a dict becomes its JSON."""
    if not isinstance(value, float):
        value = plain(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def as_read(cell: Any) -> str:
    """A cell as the reader of a workbook gives it."""
    if isinstance(cell, int | float) and not isinstance(cell, bool) and math.isfinite(cell):
        return StoredNumber(repr(plain(cell)).removesuffix(".0"))
    return "" if cell is None else str(cell)


def item_titles(name: str, shape: tuple[int, ...]) -> list[str]:
    """`x[0]`, `x[1]` and so on, or without a shape the name itself."""
    return [f"{name}[{','.join(map(str, at))}]" if at else name for at in np.ndindex(shape)]


def flatten(value: Any, name: str = "") -> dict[str, Any]:
    """Named outputs as columns: `a.b` for a nested one, and `a[0]` for an item of an array."""
    if isinstance(value, np.ndarray) and value.ndim:
        return dict(zip(item_titles(name, value.shape), value.ravel().tolist(), strict=True))
    if not isinstance(value, Mapping):
        return {name: value}
    columns: dict[str, Any] = {}
    for key, inner in value.items():
        columns |= flatten(inner, f"{name}.{key}" if name else str(key))
    return columns
