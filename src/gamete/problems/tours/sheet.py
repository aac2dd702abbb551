"""A table as a spreadsheet saves it: its separator, its rows and its way of writing numbers."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gamete.core import checks
from gamete.jit.arrays import Floats
from gamete.problems.source import Source

MAX_CELLS = 26_000_000  # A matrix of 5,000 stops.
MAX_ROWS = 1_100_000  # The most stops, and room for titles.
HEADER_WITHIN = 100  # Rows.
SEPARATORS = "\t;,|"
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 50, 1_000_000


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9][0-9]{{0,2}}(?:[{thousands}'\s][0-9]{{3}})+|[0-9]+"
    return re.compile(
        rf"[-+−]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    )


_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_AS_PYTHON = {".": str.maketrans("−", "-", ",'"), ",": str.maketrans("−,", "-.", ".'")}


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBERS.values())


def _value(cell: str, decimal: str) -> float:
    """NaN unless the cell is a number with this decimal mark."""
    if not _NUMBERS[decimal].fullmatch(cell):
        return math.nan
    return float("".join(cell.translate(_AS_PYTHON[decimal]).split()))


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet:
    """The rows that are not empty, with their cells stripped."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.separator = max(SEPARATORS, key=self._evidence)
        if source.text.count(self.separator) + source.text.count("\n") > MAX_CELLS:
            raise source.error(None, f"has more than the limit of {MAX_CELLS:,} cells")
        self.rows = list(itertools.islice(self._split(source.text, self.separator), MAX_ROWS + 1))
        if len(self.rows) > MAX_ROWS:
            raise source.error(None, f"has more than the limit of {MAX_ROWS:,} rows")
        if not self.rows:
            raise source.error(1, "every cell is empty")

    def _evidence(self, separator: str) -> tuple[int, int]:
        """The right separator leaves the most numbers standing alone in rows of several cells."""
        lines = itertools.islice(io.StringIO(self.source.text[:_SAMPLE_CHARACTERS]), _SAMPLE_ROWS)
        cells = [
            c.strip('" \n') for line in lines if separator in line for c in line.split(separator)
        ]
        return sum(map(is_number, cells)), bool(cells)

    def _split(self, text: str, separator: str) -> Iterator[Row]:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                # An accent may be a character of its own, and the name is still the same.
                stripped = [unicodedata.normalize("NFC", cell.strip()) for cell in cells]
                if any(stripped):
                    yield Row(line, stripped)
                line = reader.line_num + 1
        except csv.Error as error:
            raise self.source.error(line, f"{error}; is a quotation mark missing?") from None

    def numbers(self, cells: Sequence[str], lines: Sequence[int], *, small: bool = False) -> Floats:
        """The values of cells that share one decimal mark. `small` ones have no thousands."""
        distinct = dict.fromkeys(cells)
        values = {mark: np.array([_value(cell, mark) for cell in distinct]) for mark in _NUMBERS}
        # Whoever saves with semicolons does so because the comma is their decimal mark.
        usual, other = ",." if self.separator == ";" else ".,"
        failures = {mark: np.isnan(found).sum() for mark, found in values.items()}
        mark = other if failures[other] < failures[usual] else usual
        if small and not failures[other] and any(other in cell for cell in distinct):
            mark = other
        elif not any(failures.values()):
            for cell, whole, fraction in zip(distinct, values[usual], values[other], strict=True):
                if other in cell:
                    doubt = f"{cell!r} could be {fraction:.15g} or {whole:.15g}"
                    cure = f"use {usual!r} for decimals, and no mark for thousands"
                    raise self.source.error(lines[cells.index(cell)], f"{doubt}: {cure}")
        for cell, value in zip(distinct, values[mark].tolist(), strict=True):
            if math.isnan(value):
                cause = f"{checks.shown(cell)} is not a number" if cell else "a number is missing"
                cause += " with the same decimal mark as the others" * is_number(cell)
                raise self.source.error(lines[cells.index(cell)], cause)
        known = dict(zip(distinct, values[mark].tolist(), strict=True))
        return np.fromiter(map(known.__getitem__, cells), np.float64, len(cells))

    def name(self, cell: str, line: int) -> str:
        if "\ufffd" in cell:
            word = cell[max(0, cell.index("\ufffd") - 20) :][:40]
            raise self.source.error(line, f"{word!r} has a letter that cannot be read")
        return cell
