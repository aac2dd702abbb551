"""A sheet from a text file or a workbook: its rows, and the numbers in its cells."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gamete.core import checks
from gamete.core.errors import InputError
from gamete.files import delimited
from gamete.files.cells import Dialect, SheetRow
from gamete.files.numbers import (
    MARKS,
    StoredNumber,
    has_mark,
    is_number,
    parse,
    proven_marks,
    suggests_thousands,
)
from gamete.files.text import TextFile, read_bytes
from gamete.jit.arrays import Floats

#: Whoever saves with semicolons does so because the comma is their decimal mark.
_USUAL_MARKS: dict[str | None, str] = {";": ",", ",": "."}


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty. Each cell is a text, as `cells.clean` leaves it.

    Attributes:
        separator: None in a workbook.
        name: That of the worksheet, in a workbook.
    """

    path: Path
    rows: list[SheetRow]
    separator: str | None = None
    name: str | None = None

    @property
    def dialect(self) -> Dialect:
        """For writing a file that opens where this one does."""
        if self.separator is None:
            return Dialect()
        return Dialect(self.separator, self._proven_mark or _USUAL_MARKS.get(self.separator, "."))

    def place(self, line: int | None, column: str = "") -> str:
        """Such as "runs.xlsx, sheet 'May', row 3, column 'yield'"."""
        parts = [
            str(self.path),
            self.name and f"sheet {checks.shown(self.name)}",
            line and f"{'line' if self.separator else 'row'} {line}",
            column and f"column {checks.shown(column)}",
        ]
        return ", ".join(str(part) for part in parts if part)

    def error(self, line: int | None, cause: str, column: str = "") -> InputError:
        return InputError(f"{self.place(line, column)}: {cause}")

    def numbers(
        self,
        cells: Sequence[str],
        error: Callable[[int, str], InputError],
        *,
        words: Mapping[str, float] | None = None,
        small: bool = False,
    ) -> Floats:
        """The values of cells that share one decimal mark.

        Args:
            error: Makes the error for the cell at an index, from the cause.
            words: Other cells that are allowed, in lower case, with their values.
            small: Whether the numbers are known to be below a thousand.
        """
        distinct = dict.fromkeys(cell for cell in cells if type(cell) is not StoredNumber)
        words = words or {}
        known = {cell: words[cell.lower()] for cell in distinct if cell.lower() in words}
        texts = [cell for cell in distinct if cell not in known]
        mark = self._mark_of(texts, small)
        for cell in texts:
            known[cell] = parse(cell, mark or ".")
            if math.isinf(known[cell]):
                raise error(cells.index(cell), f"{checks.shown(cell)} is too large")
            if math.isnan(known[cell]):
                cause = f"{checks.shown(cell)} is not a number" if cell else "a number is missing"
                cause += " with the same decimal mark as the others" * is_number(cell)
                raise error(cells.index(cell), cause)
        if mark is None:
            cell = next(filter(has_mark, texts))
            low, high = sorted((parse(cell, either) for either in MARKS), key=abs)
            cure = f"write {high:.15g} without a mark, or {cell}0 for the decimal"
            raise error(cells.index(cell), f"{cell!r} could be {low:.15g} or {high:.15g}: {cure}")
        values = (float(cell) if type(cell) is StoredNumber else known[cell] for cell in cells)
        return np.fromiter(values, np.float64, len(cells))

    def _mark_of(self, cells: list[str], small: bool) -> str | None:
        """The decimal mark of some cells, or None if nothing in the sheet settles it."""
        if proven := Counter(proven_marks(cells)):
            return proven.most_common(1)[0][0]
        numbers = list(filter(is_number, cells))
        used = {mark for cell in numbers for mark in MARKS if mark in cell}
        if not used:
            return "."
        if small and len(used) == 1:
            return used.pop()
        usual = _USUAL_MARKS.get(self.separator)
        if self._proven_mark:
            # Against the custom, a stray 2.5 among the notes must not turn 1,200 into thousands.
            is_contrary = usual in used and usual != self._proven_mark
            return None if is_contrary else self._proven_mark
        return usual if used == {usual} and not suggests_thousands(numbers) else None

    @cached_property
    def _proven_mark(self) -> str | None:
        """The decimal mark that all the sheet's unambiguous numbers have."""
        marks = set(proven_marks(cell for row in self.rows for cell in row.cells))
        return marks.pop() if len(marks) == 1 else None


def read_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """The one sheet of a text file, or those of a workbook that are neither hidden nor empty."""
    return sheets_in(path, read_bytes(path), encoding)


def is_workbook(data: bytes) -> bool:
    """Whether it starts as a ZIP archive or as an old Excel file does."""
    return data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))


def sheets_in(path: Path, data: bytes, encoding: str | None = None) -> list[Sheet]:
    """The same for a file that has been read."""
    if is_workbook(data):
        from gamete.files.workbook import worksheets  # Text needs no native library.

        found = worksheets(path, data)
        sheets = [Sheet(path, rows, name=name) for name, rows in found.items()]
    else:
        sheets = [Sheet(path, *delimited.split(TextFile.decode(path, data, encoding)))]
    if not any(sheet.rows for sheet in sheets):
        raise InputError.at(path, None, "every cell is empty")
    return [sheet for sheet in sheets if sheet.rows]
