"""Reading one part of a solution from a table's cells, which a spreadsheet may have rounded."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gamete.core.errors import InputError
from gamete.files.numbers import StoredNumber
from gamete.files.table import Table
from gamete.run.tables.genes import ABSENT, NumberColumns, OneColumn, PartColumns, list_in
from gamete.run.tables.values import TRUTHS, Shown, is_same

_NOT_APPLICABLE = dict.fromkeys(("-", "\u2013", "na", "n/a", "nan", "none"), math.nan)
_SUM_SLACK = 0.02

#: Gives a title's column, or None if the table lacks it.
Finder = Callable[[str], int | None]


class OutsideError(InputError):
    """A row can be read, but is not a solution of the space."""


class CellReader:
    """Reads a part that has one column: an option, or a whole list or array.

    Attributes:
        columns: For each of `titles`, its column, or None if the table lacks it.
    """

    def __init__(self, part: PartColumns, table: Table, find: Finder) -> None:
        self.part, self._table = part, table
        self.titles, self.columns = [part.name], [find(part.name)]

    def value(self, at: int, asked: Any) -> Any:
        """A row's value, or ABSENT. An empty cell means `asked`, which may be ABSENT too."""
        part, column = self.part, self.columns[0]
        cell = "" if column is None else self._table.rows[at].cells[column]
        if column is None or (not cell and asked is not ABSENT):
            return asked
        try:
            if isinstance(part, OneColumn) and (cell or not part.space.shape):
                value = part.value_of(cell, asked)
            else:
                value = list_in(cell)
            part.space.pack(value)
        except ValueError as error:
            if not cell:
                return ABSENT
            raise OutsideError(*self._table.error(at, column, str(error)).args) from None
        return value

    def missing(self, at: int) -> InputError:
        """The error for a row that lacks this part and needs it."""
        for title, column in zip(self.titles, self.columns, strict=True):
            if column is None:
                return self._table.lacking(title)
            if not self._table.rows[at].cells[column]:
                return self._table.error(at, column, "a value is missing")
        return self._table.error(at, self.columns[0] or 0, "a number is missing")


class NumberReader(CellReader):
    """Reads a part that has a column for each of its numbers."""

    part: NumberColumns

    def __init__(self, part: NumberColumns, table: Table, find: Finder) -> None:
        self.part, self._table = part, table
        self.titles, self.columns = part.titles, list(map(find, part.titles))
        self._is_real = part.dtype is np.float64
        words = {"": math.nan} | (TRUTHS if part.dtype is np.bool_ else {})
        words |= _NOT_APPLICABLE if part.space.when else {}
        empty = [math.nan] * len(table.rows)
        self._numbers = [empty if c is None else self._column(c, words) for c in self.columns]

    def _column(self, column: int, words: dict[str, float]) -> list[float]:
        numbers: list[float] = self._table.numbers(column, words).tolist()
        if self._is_real:
            return numbers
        cells = self._table.cells(column)  # A float holds only 15 digits of an integer.
        return [
            int(cell) if cell.lstrip("-").isdecimal() else x
            for cell, x in zip(cells, numbers, strict=True)
        ]

    def value(self, at: int, asked: Any) -> Any:
        typed, varies = [column[at] for column in self._numbers], self.part.space.varies_in_length
        given = [item for item, number in enumerate(typed) if number == number]
        if not given and (asked is not ABSENT or not varies):
            return asked
        before = [] if asked is ABSENT else self.part.values(asked)
        if varies:
            typed = typed[: given[-1] + 1 if given else 0]
        elif before:
            typed = [x if x == x else old for x, old in zip(typed, before, strict=True)]
        if any(number != number for number in typed):
            raise self.missing(at)
        cause = ""
        for numbers in self._readings(at, typed, before):
            try:
                self.part.space.pack(value := self.part.value_of(numbers))
            except ValueError as error:
                cause = cause or str(error)
            else:
                return value
        item = int(found[1]) if (found := re.match(r"gene (\d+) ", cause)) else 0
        if (column := self.columns[item]) is None:
            raise self.missing(at)
        raise OutsideError(*self._table.error(at, column, re.sub(r"^gene \d+", "it", cause)).args)

    def _readings(self, at: int, typed: list[float], before: list[float]) -> Iterator[list[float]]:
        """What a row may mean, the likeliest first."""
        cells = [self._table.rows[at].cells[column or 0] for column in self.columns]

        def unrounded(values: list[float], fits: Callable[[int, Shown], bool]) -> list[float]:
            numbers = typed.copy()
            for item, (number, value) in enumerate(zip(typed, values, strict=False)):
                if number != value and self.part.dtype is not np.bool_ and math.isfinite(value):
                    shown = Shown.of(cells[item], number)
                    is_close = self._is_real and is_same(number, value)
                    if is_close or (shown.may_be(value) and fits(item, shown)):
                        numbers[item] = value
            return numbers

        if before:
            yield unrounded(before, lambda item, shown: self._is_display(item, shown, cells[item]))
        yield typed
        if before and self._is_real:
            yield unrounded(before, lambda item, shown: True)
        if (scale := self.part.space.scale) and not scale.whole:
            inside = np.clip(typed, scale.low, scale.high).tolist()
            yield unrounded(inside, lambda item, shown: shown.digits > 3)
        if self.part.space.sums_to_one and abs(sum(typed) - 1) <= _SUM_SLACK:
            rounding = sum(Shown.of(cell, x).unit / 2 for cell, x in zip(cells, typed, strict=True))
            if abs(sum(typed) - 1) <= rounding:
                yield [number / sum(typed) for number in typed]

    def _is_display(self, item: int, shown: Shown, cell: str) -> bool:
        """Whether a rounded number is a spreadsheet's doing, and not a setting that was typed."""
        scale = self.part.space.scale
        if not self._is_real or (scale and scale.whole):
            return abs(shown.number) >= 1e11 and shown.unit > 1  # As in 1.23457E+11.
        span = float(scale.high[item] - scale.low[item]) if scale and not scale.log else math.inf
        if shown.digits > 2 or 100 * shown.unit <= span < math.inf:
            return True
        # CSV has the digits that were on the screen, and a workbook has all that were there.
        return type(cell) is not StoredNumber and (shown.unit < 1 or shown.digits > 1)


def reader_of(part: PartColumns, table: Table, find: Finder) -> CellReader:
    if isinstance(part, NumberColumns):
        is_whole = part.space.shape and find(part.titles[0]) is None
        if not (is_whole and find(part.name) is not None):
            return NumberReader(part, table, find)
    return CellReader(part, table, find)
