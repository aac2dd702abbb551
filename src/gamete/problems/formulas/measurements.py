"""A sheet of measurements: a column to explain, and the columns that may explain it."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gamete.core.errors import InputError, warn
from gamete.files.numbers import is_number
from gamete.files.table import Table, read_table
from gamete.jit.arrays import Floats


class Measurements(NamedTuple):
    titles: list[str]
    table: Floats
    target: str
    targets: Floats


def read_measurements(
    path: Path, target: str, ignored: Collection[str] = (), encoding: str | None = None
) -> Measurements:
    """Every column with a title is read, unless it is ignored.

    Raises:
        InputError: It names a cell that is missing or is no number, or a title that is.
    """
    table = read_table(path, [target], encoding)
    explained = table.column(target)
    left_out = {explained, *map(table.column, ignored)}
    if not table.rows:
        raise table.sheet.error(table.header.line, "there are no rows below the header")
    columns = []
    for column, title in enumerate(table.titles):
        if title and column not in left_out:
            columns.append(table.column(title))  # It refuses two columns of one name.
        elif not title and any(table.cells(column)):
            warn(f"column {column + 1} has no title, and is left out")
    if not columns:
        raise table.sheet.error(table.header.line, f"there is no column besides {target!r}")
    targets = table.numbers(explained)
    values = np.column_stack([_numbers(table, column) for column in columns])
    titles = [table.titles[column] for column in columns]
    return Measurements(titles, values, table.titles[explained], targets)


def _numbers(table: Table, column: int) -> Floats:
    try:
        return table.numbers(column)
    except InputError as error:
        if any(map(is_number, table.cells(column))):
            raise
        cure = f"leave the column out with --ignore {table.titles[column]!r}"
        raise InputError(f"{error}: {cure}") from None
