"""Numbers as people write them: with a decimal point or comma, and with marks for thousands."""

import math
import re
from collections.abc import Collection, Iterable
from itertools import islice

MARKS = ".,"


class StoredNumber(str):
    """A cell that a workbook holds as a number. It is spelt as in Python, and is never in doubt."""

    __slots__ = ()


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9][0-9]{{0,2}}(?:[{thousands}'\u2019\s][0-9]{{3}})+|[0-9]+"
    return re.compile(
        rf"[-+−]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_AS_PYTHON = {".": str.maketrans("−", "-", ",'\u2019"), ",": str.maketrans("−,", "-.", ".'\u2019")}


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _PATTERNS.values())


def parse(cell: str, mark: str) -> float:
    """NaN unless the cell is a number with this decimal mark."""
    if not _PATTERNS[mark].fullmatch(cell):
        return math.nan
    return float("".join(cell.translate(_AS_PYTHON[mark]).split()))


def has_mark(cell: str) -> bool:
    return "." in cell or "," in cell


def proven_marks(cells: Iterable[str]) -> list[str]:
    """The decimal mark of each cell that is a number with one of them only, up to 10,000 such."""
    marked = (cell for cell in cells if has_mark(cell) and type(cell) is not StoredNumber)
    fits = ([mark for mark in MARKS if _PATTERNS[mark].fullmatch(cell)] for cell in marked)
    return list(islice((marks[0] for marks in fits if len(marks) == 1), 10_000))


def suggests_thousands(cells: Collection[str]) -> bool:
    """Whether numbers such as 1.200 stand among whole ones such as 500, as thousands would.

    A program that pads decimals with zeros pads whole numbers too. Without such zeros, the sign
    is that the decimals would be far smaller than the whole numbers.
    """
    whole = max((abs(parse(cell, ".")) for cell in cells if not has_mark(cell)), default=0)
    marked = [cell.replace(",", ".") for cell in cells if has_mark(cell)]
    is_padded = any(cell.endswith("0") for cell in marked)
    return whole > 0 and (is_padded or whole > 50 * max(abs(parse(cell, ".")) for cell in marked))


def spell(value: float, mark: str = ".") -> str:
    """The shortest text of a number that cannot be read as another."""
    text = repr(float(value)).removesuffix(".0")
    if "." in text and _PATTERNS[","].fullmatch(text):
        text += "0"
    return text.replace(".", mark)
