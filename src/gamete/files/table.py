"""The part of a sheet that has a header, and a record in each row below it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from gamete.core import checks
from gamete.core.errors import InputError
from gamete.files.cells import MAX_CELLS, SheetRow, clean
from gamete.files.sheet import Sheet, read_sheets
from gamete.jit.arrays import Floats

HEADER_WITHIN = 100  # Rows that are not empty.


class Table:
    """The header `sheet.rows[header_at]`, and the rows below it, each as wide as the header.

    A row that repeats the header, as where two exports were joined, is left out.
    """

    def __init__(self, sheet: Sheet, header_at: int) -> None:
        self.sheet, self.header = sheet, sheet.rows[header_at]
        self.titles = self.header.cells
        width, below = len(self.titles), sheet.rows[header_at + 1 :]
        if width * len(below) > MAX_CELLS:
            raise sheet.error(None, f"has more than the limit of {MAX_CELLS:,} cells")
        self.rows = [self._fitted(row, width) for row in below if row.cells != self.titles]

    def _fitted(self, row: SheetRow, width: int) -> SheetRow:
        if any(row.cells[width:]):
            cause = f"there are {len(row.cells)} cells, and the header has {width}"
            cure = f"a cell that holds {self.sheet.separator!r} needs quotes"
            raise self.sheet.error(row.line, f"{cause}: {cure}")
        if len(row.cells) == width:
            return row
        return SheetRow(row.line, row.cells[:width] + [""] * (width - len(row.cells)))

    def find(self, title: str) -> int | None:
        """The column with this title: exactly, or else apart from case, spaces and underscores."""
        columns = _titled(self.titles, title)
        if len(columns) > 1:
            raise self.sheet.error(self.header.line, f"{len(columns)} columns are named {title!r}")
        return columns[0] if columns else None

    def column(self, title: str) -> int:
        """As `find`, for a column that must be there."""
        found = self.find(title)
        if found is None:
            raise self.lacking(title)
        return found

    def lacking(self, title: str) -> InputError:
        cause = f"no column is named {title!r}, only {checks.shown(self.titles)}"
        return self.sheet.error(self.header.line, cause)

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def numbers(self, column: int, words: Mapping[str, float] | None = None) -> Floats:
        """A column's values. `words` are its other cells in lower case, such as {"": math.nan}."""
        return self.sheet.numbers(
            self.cells(column), lambda at, cause: self.error(at, column, cause), words=words
        )

    def error(self, at: int, column: int, cause: str) -> InputError:
        """An error that names the cell `rows[at].cells[column]`."""
        return self.sheet.error(self.rows[at].line, cause, self.titles[column])


def find_header(sheet: Sheet, is_header: Callable[[list[str]], object]) -> int | None:
    """The index of the first row whose cells pass the test."""
    rows = enumerate(sheet.rows[:HEADER_WITHIN])
    return next((at for at, row in rows if is_header(row.cells)), None)


def read_table(path: Path, titles: Collection[str], encoding: str | None = None) -> Table:
    """The table under the row that has the most of these titles, in whichever worksheet.

    Raises:
        InputError: No row has any, or two worksheets fit equally well.
    """
    wanted = set(map(_loosely, titles))

    def fit(row: SheetRow) -> int:
        return len(wanted.intersection(map(_loosely, row.cells)))

    sheets = read_sheets(path, encoding)
    fits = [list(map(fit, sheet.rows[:HEADER_WITHIN])) for sheet in sheets]
    most = max(map(max, fits))
    if not most:
        rows = (list(filter(None, row.cells)) for row in sheets[0].rows[:HEADER_WITHIN])
        cause = f"no row is a header such as {checks.shown(list(titles))}"
        raise InputError.at(path, None, f"{cause}: it starts {checks.shown(max(rows, key=len))}")
    found = [at for at, counts in enumerate(fits) if most in counts]
    if len(found) > 1:
        names = " and ".join(checks.shown(sheets[at].name) for at in found[:2])
        raise InputError.at(path, None, f"the sheets {names} both have the columns: hide one")
    return Table(sheets[found[0]], fits[found[0]].index(most))


def _titled(titles: Sequence[str], title: str) -> list[int]:
    exact = [at for at, other in enumerate(titles) if other == clean(title)]
    return exact or [at for at, other in enumerate(titles) if _loosely(other) == _loosely(title)]


def _loosely(title: str) -> str:
    return re.sub(r"[\s_]+", "", clean(title).casefold())
