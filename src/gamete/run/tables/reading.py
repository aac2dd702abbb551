"""The solutions and results in a sheet or a DataFrame."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gamete.core.errors import FormError, InputError
from gamete.core.goals import Goals
from gamete.evaluation.replies import Reply
from gamete.files.cells import SheetRow, clean
from gamete.files.numbers import StoredNumber, parse
from gamete.files.sheet import Sheet
from gamete.files.table import Table, read_table
from gamete.jit.arrays import Words
from gamete.run.tables import titles
from gamete.run.tables.gene_readers import CellReader, OutsideError, reader_of
from gamete.run.tables.genes import ABSENT, GeneColumns, OneColumn
from gamete.run.tables.titles import GENE, OUTPUT, Key, in_full
from gamete.run.tables.values import as_cell, as_read
from gamete.spaces.rows.layout import Layout

_FAILED = ("failed", "fail")
_OUTPUT_WORDS = dict.fromkeys(("", "nan", *_FAILED), math.nan)
_OUTPUT_WORDS |= {"inf": math.inf, "-inf": -math.inf}


class ResultTable:
    """A table whose columns are matched by name to the genes, the outputs and the trial's id.

    Each method takes the index of a row, and raises an InputError that names the cell.
    """

    def __init__(self, table: Table, layout: Layout, goals: Goals) -> None:
        self.table, self.genes = table, GeneColumns(layout)
        self._layout, self._goals = layout, goals
        named = [(OUTPUT, name) for name in goals.outputs]
        named += [(GENE, name) for part in self.genes.parts for name in (*part.titles, part.name)]
        self.columns = _columns(table, [*named, titles.ID])
        facts = _columns(table, [*named, *titles.BEFORE, *titles.AFTER])
        if titles.GENERATION in facts and titles.MESSAGE in facts:  # Gamete wrote it.
            self.columns = facts
        taken = set(self.columns.values())
        self._notes = {t: at for at, t in enumerate(table.titles) if t and at not in taken}

    @classmethod
    def from_file(cls, path: Path, layout: Layout, goals: Goals) -> "ResultTable":
        names = [titles.ID[1], *GeneColumns(layout).titles, *goals.outputs]
        return cls(read_table(path, names), layout, goals)

    @classmethod
    def from_values(
        cls, name: Path, header: list[Any], rows: Iterable[list[Any]], layout: Layout, goals: Goals
    ) -> "ResultTable":
        """From Python's values, of which None is an empty cell. Rows count from 1."""
        texts = [clean(str(title)) for title in header]
        bare = cls(Table(Sheet(name, [SheetRow(0, texts)]), 0), layout, goals)
        parts = {bare.columns.get((GENE, p.name)): p for p in bare.genes.parts}

        def cell(column: int, value: Any) -> str:
            if isinstance(part := parts.get(column), OneColumn) and value is not None:
                with suppress(ValueError, TypeError):
                    value = value if part.is_cell(value) else part.cells(value)[0]
            text = as_read(as_cell(value))
            return text if type(text) is StoredNumber else clean(text)

        lines = [SheetRow(n, [*map(cell, range(len(row)), row)]) for n, row in enumerate(rows, 1)]
        return cls(Table(Sheet(name, [SheetRow(0, texts), *lines]), 0), layout, goals)

    def require_outputs(self) -> None:
        for name in self._goals.outputs:
            if (OUTPUT, name) not in self.columns:
                raise self.table.lacking(name)

    def require_genes(self) -> None:
        """A gene that may be inactive needs its column only where it applies."""
        for reader in self._readers:
            space = reader.part.space
            needed = 0 if space.when else 1 if space.varies_in_length else len(reader.titles)
            for title, column in zip(reader.titles[:needed], reader.columns, strict=False):
                if column is None:
                    raise self.table.lacking(title)

    @cached_property
    def ids(self) -> list[int | None]:
        if (column := self.columns.get(titles.ID)) is None:
            return [None] * len(self.table.rows)
        numbers = self.table.numbers(column, {"": math.nan}).tolist()
        for at, number in enumerate(numbers):
            if number == number and not number.is_integer():
                raise self.table.error(at, column, f"{number:g} is not a trial's id")
        return [int(number) if number == number else None for number in numbers]

    def cell(self, at: int, key: Key) -> str:
        return self.table.rows[at].cells[self.columns[key]] if key in self.columns else ""

    def error(self, at: int, key: Key, cause: str) -> InputError:
        if key in self.columns:
            return self.table.error(at, self.columns[key], cause)
        return self.table.sheet.error(self.table.rows[at].line, cause)

    def row_of_genes(self, at: int, asked: Any = ABSENT) -> Words:
        """A row's solution. Cells that are empty, or only rounded, are those that were `asked`.

        Raises:
            OutsideError: The cells can be read, but are not in the space.
        """
        solution: Any = {} if self._layout.is_named else ABSENT
        absent: dict[str, InputError | CellReader] = {}
        for reader in self._readers:
            part = reader.part
            try:
                value = reader.value(at, asked if asked is ABSENT else part.value_in(asked))
            except OutsideError as error:
                if not part.space.when:  # What does not apply may hold anything, such as 0.
                    raise
                absent[part.name] = error
                continue
            if value is ABSENT:
                absent[part.name] = reader
            else:
                solution = part.put(value, solution)
        try:
            if solution is not ABSENT:
                return self._layout.pack(solution, "it")
            lacking = absent["x"]
        except FormError as error:
            lacking = next(v for k, v in absent.items() if str(error).endswith(f"lacks {k!r}"))
        raise lacking if isinstance(lacking, InputError) else lacking.missing(at)

    def empty_outputs(self, at: int) -> list[str]:
        return [name for name in self._goals.outputs if not self.cell(at, (OUTPUT, name))]

    def failure(self, at: int) -> Reply | None:
        """The failure that a row reports, in an output's cell or as an export does."""
        if any(self.cell(at, (OUTPUT, name)).lower() in _FAILED for name in self._goals.outputs):
            why = "".join(f"; {name}: {note}" for name, note in self.notes(at).items())
            return Reply(None, 0.0, "reported", f"its row says that it failed{why}")
        kind = self.cell(at, titles.KIND)
        if kind and len(self.empty_outputs(at)) == len(self._goals.outputs):
            return Reply(None, 0.0, kind, self.cell(at, titles.MESSAGE))
        return None

    def numbers(self, at: int) -> list[float]:
        """The declared outputs, with NaN for an empty cell."""
        return [column[at] for column in self._outputs]

    def notes(self, at: int) -> dict[str, Any]:
        """What a row has in any further columns, which become its other outputs."""
        cells, vector = self.table.rows[at].cells, self._goals.vector
        notes = {title: self._note(cells[c]) for title, c in self._notes.items() if cells[c]}
        if items := [title for title in notes if vector and title.startswith(f"{vector}[")]:
            try:
                notes[str(vector)] = np.array([notes.pop(title) for title in items], np.float64)
            except ValueError as error:
                raise self.table.error(at, self._notes[items[0]], str(error)) from None
        return notes

    def _note(self, cell: str) -> Any:
        if type(cell) is not StoredNumber and re.match(r"[-+]?0\d|\+|.*\s", cell):
            return cell  # A label such as 007, or a telephone number.
        if cell.removeprefix("-").isdecimal() and len(cell) < 100:
            return int(cell)
        mark = "." if type(cell) is StoredNumber else self.table.sheet.dialect.decimal
        is_bare = {*cell} <= {*"0123456789+-eE", mark}
        return number if is_bare and math.isfinite(number := parse(cell, mark)) else cell

    @cached_property
    def _outputs(self) -> list[list[float]]:
        empty, outputs = [math.nan] * len(self.table.rows), []
        for name in self._goals.outputs:
            column = self.columns.get((OUTPUT, name))
            try:
                numbers = empty if column is None else self.table.numbers(column, _OUTPUT_WORDS)
            except InputError as error:
                cure = ". For a trial that gave no result, write: failed"
                raise InputError(f"{error}{cure * str(error).endswith('not a number')}") from None
            outputs.append(list(map(float, numbers)))
        return outputs

    @cached_property
    def _readers(self) -> list[CellReader]:
        def find(title: str) -> int | None:
            return self.columns.get((GENE, title))

        return [reader_of(part, self.table, find) for part in self.genes.parts]


def _columns(table: Table, keys: list[Key]) -> dict[Key, int]:
    """Each column goes to one key: by its full title, then by its name, then loosely."""
    exact: dict[str, list[int]] = {}
    for at, title in enumerate(table.titles):
        exact.setdefault(title, []).append(at)
    found: dict[Key, int] = {}
    taken: set[int] = set()

    def exactly(title: str) -> int | None:
        columns = exact.get(clean(title), [])
        return table.find(title) if len(columns) > 1 else next(iter(columns), None)

    def loosely(title: str) -> int | None:
        return table.find(title) if len(taken) < len(table.titles) else None

    for find, is_full in ((exactly, True), (exactly, False), (loosely, False)):
        for key in (key for key in keys if key not in found):
            column = find(in_full(key) if is_full else key[1])
            if column is not None and column not in taken:
                found[key] = column
                taken.add(column)
    return found
