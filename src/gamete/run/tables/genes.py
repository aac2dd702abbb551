"""The columns of a solution: the one mapping that every sheet and DataFrame uses."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.core.population import Genes
from gamete.files.cells import clean
from gamete.jit.arrays import Array
from gamete.jit.records import Count
from gamete.jit.steps import Program
from gamete.run.tables.labels import OptionLabels
from gamete.run.tables.values import as_cell, as_read, item_titles
from gamete.spaces.items import items_of
from gamete.spaces.rows.layout import Layout
from gamete.spaces.rows.parts import Part
from gamete.spaces.space import Rows, Space

#: In place of the value of a gene that is inactive, or that a row leaves empty.
ABSENT: Any = object()


class PartColumns(ABC):
    """The columns of one part of a space. `name` is the title of the part as a whole."""

    titles: list[str]

    def __init__(self, part: Part) -> None:
        self.path, self.space, self.name = part.path, part.space, part.name or "x"

    def value_in(self, solution: Any) -> Any:
        for key in self.path:
            if not isinstance(solution, Mapping) or key not in solution:
                return ABSENT
            solution = solution[key]
        return solution

    def put(self, value: Any, solution: dict[str, Any]) -> Any:
        """Give a solution this part, and return it. A space without names is its one part."""
        if not self.path:
            return value
        inner = solution
        for key in self.path[:-1]:
            inner = inner.setdefault(key, {})
        inner[self.path[-1]] = value
        return solution

    @abstractmethod
    def values(self, value: Any) -> list[Any]:
        """What a DataFrame has in these columns, of which a short value leaves the last empty."""

    def cells(self, value: Any) -> list[Any]:
        """The same for a sheet."""
        return self.values(value)


class NumberColumns(PartColumns):
    """A column for a number, or for each item of an array."""

    def __init__(self, part: Part) -> None:
        super().__init__(part)
        self.titles = item_titles(self.name, self.space.shape)
        self.dtype = self.space.received_as

    def values(self, value: Any) -> list[Any]:
        return list(np.ravel(value).tolist()) if self.space.shape else [value]

    def value_of(self, numbers: Sequence[float]) -> Any:
        """The opposite of `values`. The space has yet to check it."""
        if self.space.varies_in_length:
            return np.array(numbers)
        return np.reshape(numbers, self.space.shape) if self.space.shape else numbers[0]


class StoredColumns(NumberColumns):
    """For a user's own objects, the numbers that stand for them in a row."""

    def __init__(self, part: Part) -> None:
        super().__init__(part)
        self.titles, self.dtype = item_titles(self.name, (self.space.words,)), self.space.stored_as

    def values(self, value: Any) -> list[Any]:
        return list(self.space.pack(value).tolist())

    def value_of(self, numbers: Sequence[float]) -> Any:
        row = np.array([numbers]).astype(self.dtype)
        if row.shape[1] != self.space.words or (row != numbers).any():
            raise ValueError(f"{checks.shown(numbers)} are not the numbers of a solution")
        try:
            return _decoded(self.space, row)
        except LookupError as error:
            raise ValueError(f"{checks.shown(numbers)} stand for no solution: {error}") from error


class OneColumn(PartColumns):
    """A column for an option, or for a list as JSON."""

    def __init__(self, part: Part) -> None:
        super().__init__(part)
        items = items_of(self.space)
        self.titles, self.labels = [self.name], OptionLabels(items) if items else None

    def values(self, value: Any) -> list[Any]:
        return [value]

    def cells(self, value: Any) -> list[Any]:
        if self.labels and not self.space.shape:
            return [self.labels.cell(value)]
        return [as_cell(self.with_labels(value))]

    def is_cell(self, given: Any) -> bool:
        """Whether a DataFrame's value is already a cell's text, and not a value of the space."""
        return False

    def with_labels(self, value: Any) -> Any:
        return _each(self.labels.label, value, len(self.space.shape)) if self.labels else value

    def value_of(self, cell: str, expected: Any = ABSENT) -> Any:
        """The opposite of `cells`. Raises ValueError for what is no option."""
        if self.labels and not self.space.shape:
            return self.labels.option(cell, *[expected] * (expected is not ABSENT))
        return self.with_options(list_in(cell))

    def with_options(self, labelled: Any) -> Any:
        """A value with the space's own options in place of their labels."""
        if not self.labels:
            return labelled
        return _each(self.labels.with_label, labelled, len(self.space.shape))


class TextColumn(OneColumn):
    """A column for one whole object, such as a program, whose space may `parse` its text."""

    def cells(self, value: Any) -> list[Any]:
        return [getattr(self.space, "text", as_cell)(value)]

    def value_of(self, cell: str, expected: Any = ABSENT) -> Any:
        if expected is not ABSENT and cell == clean(as_read(*self.cells(expected))):
            return expected
        return getattr(self.space, "parse", json.loads)(cell)

    def is_cell(self, given: Any) -> bool:
        return isinstance(given, str) and not isinstance(_example(self.space), str)


class DictsColumn(OneColumn):
    """A column for a list of dicts of one layout, as JSON."""

    def __init__(self, part: Part, layout: Layout) -> None:
        super().__init__(part)
        self._fields = GeneColumns(layout)

    def with_labels(self, value: Any) -> Any:
        return list(map(self._fields.with_labels, value))

    def with_options(self, labelled: Any) -> Any:
        if not isinstance(labelled, list):
            return labelled
        return list(map(self._fields.with_options, labelled))

    def is_cell(self, given: Any) -> bool:
        return isinstance(given, str)


class GeneColumns:
    """The columns of all parts of a space."""

    def __init__(self, layout: Layout) -> None:
        self.parts = list(map(_columns_of, layout.parts))
        self.titles = [title for part in self.parts for title in part.titles]

    def values(self, solution: Any) -> dict[str, Any]:
        """A DataFrame's row, by title. It lacks what is inactive."""
        return {t: x for p, v in self._given(solution) for t, x in _titled(p, p.values(v))}

    def cells(self, solution: Any) -> dict[str, Any]:
        """A sheet's row, by title."""
        return {t: x for p, v in self._given(solution) for t, x in _titled(p, p.cells(v))}

    def with_labels(self, solution: Any) -> Any:
        labelled: Any = {}
        for part, value in self._given(solution):
            label = part.with_labels(value) if isinstance(part, OneColumn) else value
            labelled = part.put(label, labelled)
        return labelled

    def with_options(self, stored: Any) -> Any:
        """A solution from a store, which keeps only the text of an option that is an object."""
        for part, value in self._given(stored):
            if decode := getattr(part.space, "decode_stored", None):
                stored = part.put(decode(value), stored)
            elif isinstance(part, OneColumn):
                try:
                    part.space.pack(value)
                except ValueError:
                    with suppress(ValueError):
                        stored = part.put(part.with_options(value), stored)
        return stored

    def _given(self, solution: Any) -> list[tuple[PartColumns, Any]]:
        return [(p, value) for p in self.parts if (value := p.value_in(solution)) is not ABSENT]


def list_in(cell: str) -> Any:
    """The list in a cell: JSON, or else items with commas between them."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell if cell.startswith("[") else f"[{cell}]")
    return [item.strip(" '\"") for item in cell.strip("[]").split(",")]


def _titled(part: PartColumns, values: list[Any]) -> "zip[tuple[str, Any]]":
    return zip(part.titles, values, strict=False)


def _each(convert: Any, value: Any, depth: int) -> Any:
    """Convert the options in lists that are at least `depth` deep. An option may be a list."""
    is_list = isinstance(value, list | tuple)
    if depth <= 0 or not is_list:
        try:
            return convert(value)
        except ValueError:
            if depth < 0 or not is_list:
                raise
    return [_each(convert, item, depth - 1) for item in value]


def _columns_of(part: Part) -> PartColumns:
    space = part.space
    if items_of(space):
        return OneColumn(part)
    if space.varies_in_length and (fields := getattr(space, "fields", None)):
        return DictsColumn(part, fields.layout)
    if not space.is_numeric:
        return StoredColumns(part) if space.shape or space.words == 1 else TextColumn(part)
    if space.shape and not space.scale and isinstance(_example(space), list):
        return OneColumn(part)
    return NumberColumns(part)


def _example(space: Space) -> Any:
    return _decoded(space, space.draw(np.random.default_rng(0), 1))


def _decoded(space: Space, row: Array) -> Any:
    rows = Rows(Count(1), np.zeros(1, np.int64))
    steps, buffer = space.unpacker(rows, Genes(np.ascontiguousarray(row), 0, space.words))
    Program(steps)()
    return next(iter(space.solutions(buffer)))
