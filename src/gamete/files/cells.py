"""What the readers and the writer of sheets agree on."""

import re
import unicodedata
from typing import NamedTuple

MAX_CELLS = 26_000_000  # A table of 5,000 by 5,000.
MAX_ROWS = 1_100_000

# A spreadsheet runs such a text, unless an apostrophe comes first.
_FORMULA = re.compile(r"['\s]*+[-=+@]|[\t\r\n]")
_NEGATIVE = re.compile(r"-[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?")


class SheetRow(NamedTuple):
    line: int  # In a workbook, the row's number.
    cells: list[str]


class Dialect(NamedTuple):
    """How a text file separates cells, and its decimal mark."""

    separator: str = ","
    decimal: str = "."


def clean(text: str) -> str:
    """A text as a sheet's reader gives it: stripped, with each accent joined to its letter."""
    return unicodedata.normalize("NFC", text.strip())


def escape(text: str) -> str:
    """A text for a CSV file, which a spreadsheet will not take for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text
