"""Reading a square table of distances, with or without names along its sides."""

import numpy as np

from gamete.core import checks
from gamete.core.errors import InputError
from gamete.files.cells import MAX_CELLS, SheetRow
from gamete.files.numbers import is_number
from gamete.files.sheet import Sheet
from gamete.files.table import HEADER_WITHIN
from gamete.jit.arrays import Floats
from gamete.problems.tours.sheets.stops import Stops, distances, is_no_road
from gamete.problems.tours.sheets.titles import unit_of
from gamete.problems.tours.writing import Columns

_NOTHING = ("", "-", "\N{EN DASH}", "\N{EM DASH}")
_EITHER = (
    "expected a header with x and y, with latitude and longitude or with from and to,"
    " or a square table"
)


def _is_distance(cell: str) -> bool:
    return is_number(cell) or is_no_road(cell)


def read(sheet: Sheet) -> Stops:
    """Rows are where a leg starts, and columns where it ends."""
    margin = min(next(at for at, cell in enumerate(row.cells) if cell) for row in sheet.rows)
    rows = [SheetRow(line, cells[margin:]) for line, cells in sheet.rows]
    for _, cells in rows:
        while not cells[-1]:
            cells.pop()
    rows = _without_notes(_names_first(rows))
    names, body = _named_twice(sheet, rows) or _named_once(sheet, rows)
    # The corner, or a title above it, may give the unit.
    above = [row.cells[0] for row in rows[: len(rows) - len(body)] if row.cells]
    unit = next(filter(None, (unit_of([cell]) for cell in above if cell not in names)), None)
    keywords = {"matrix": _matrix(sheet, body, names), "names": names}
    return Stops(keywords, unit, Columns(sheet.dialect))


def _names_first(rows: list[SheetRow]) -> list[SheetRow]:
    """If the names of the rows stand to the right of their numbers, move them to the left."""
    last = rows[-1].cells
    if _is_distance(last[-1]) or not (_is_distance(last[0]) or last[0] in _NOTHING):
        return rows
    for at, (line, titles) in enumerate(rows[:-1][:HEADER_WITHIN]):
        body = rows[at + 1 :]
        if len(titles) in (len(body), len(body) + 1):
            across = [title.casefold() for title in titles[: len(body)]]
            if sorted(across) == sorted(row.cells[-1].casefold() for row in body):
                turned = [SheetRow(row.line, row.cells[-1:] + row.cells[:-1]) for row in body]
                return [SheetRow(line, ["", *titles[: len(body)]]), *turned]
    return rows


def _without_notes(rows: list[SheetRow]) -> list[SheetRow]:
    """Drop the columns on the right that hold no number, and are not named as any row is."""
    names = {row.cells[0].casefold() for row in rows}
    width = max(len(row.cells) for row in rows[:HEADER_WITHIN])
    for column in range(width - 1, max(0, width - HEADER_WITHIN), -1):
        cells = [row.cells[column] for row in rows if column < len(row.cells)]
        if any(_is_distance(cell) or (cell and cell.casefold() in names) for cell in cells):
            break
        rows = [SheetRow(row.line, row.cells[:column]) for row in rows]
    return rows


def _named_twice(sheet: Sheet, rows: list[SheetRow]) -> tuple[list[str], list[SheetRow]] | None:
    """The names and the cells of a table whose header has the names of its rows, in any order."""
    for at, (line, titles) in enumerate(rows[: min(HEADER_WITHIN, len(rows) - 1)]):
        count = len(rows) - at - 1
        if len(titles) not in (count, count + 1):
            continue
        body, across = rows[at + 1 :], [title.casefold() for title in titles[-count:]]
        down = [row.cells[0].casefold() for row in body]
        if sorted(across) != sorted(down) or (len(titles) > count and is_number(titles[0])):
            continue
        if all(map(is_number, down)):
            # A symmetric table without names also has its first row as its first column.
            if len(titles) == count:
                continue
            counts_up = down == [str(number + (down[0] == "1")) for number in range(count)]
            if titles[0] == "".join(body[0].cells[1:2]) and not counts_up:
                raise sheet.error(line, "are these names or distances? Put 0 on the diagonal")
        column_of = {name: column for column, name in enumerate(across)}
        if across != down and len(column_of) < count:
            raise sheet.error(line, "names repeat, and the rows have them in another order")
        columns = range(count) if across == down else [column_of[name] for name in down]
        table = _square(sheet, [SheetRow(row.line, row.cells[1:]) for row in body])
        ordered = [SheetRow(row.line, [row.cells[column] for column in columns]) for row in table]
        return [row.cells[0] for row in body], ordered
    return None


def _named_once(sheet: Sheet, rows: list[SheetRow]) -> tuple[list[str], list[SheetRow]]:
    """The same for a table with names on one side, or on none."""
    top = next((at for at, row in enumerate(rows) if any(map(_is_distance, row.cells))), None)
    if top is None:
        raise sheet.error(rows[0].line, f"{_EITHER} of distances")
    body, (line, titles) = rows[top:], rows[top - 1] if top else SheetRow(0, [])
    names = [str(number) for number in range(1, len(body) + 1)]
    if any(row.cells[0] not in _NOTHING and not _is_distance(row.cells[0]) for row in body):
        names = [row.cells[0] for row in body]
        body = [SheetRow(row.line, row.cells[1:]) for row in body]
        if len(titles) > 1:
            above = {title.casefold() for title in titles}
            lost = [name for name in names if name.casefold() not in above]
            cause = f"no column is named {checks.shown(lost[0])}" if lost else "a row is missing"
            raise sheet.error(line, f"{cause}; {_EITHER}")
    elif len(titles) == len(body):
        names = titles
    table = _square(sheet, body)
    # Only its diagonal tells such a table from a few points.
    for at, row in enumerate(table):
        cell = row.cells[at]
        if cell not in _NOTHING and cell.strip("0.,") and not is_no_road(cell):
            cause = f"{_EITHER} with 0 on its diagonal, not {checks.shown(cell)}"
            raise sheet.error(row.line, cause)
    return names, table


def _square(sheet: Sheet, body: list[SheetRow]) -> list[SheetRow]:
    """The rows, with the empty cells at their ends put back."""
    count, widest = len(body), max(body, key=lambda row: len(row.cells))
    if not count - 1 <= len(widest.cells) <= count:
        cause = f"{_EITHER}, not {count:,} rows of {len(widest.cells):,} numbers"
        raise sheet.error(widest.line, cause)
    if count * count > MAX_CELLS:
        raise sheet.error(None, f"has more than the limit of {MAX_CELLS:,} cells")
    return [SheetRow(line, cells + [""] * (count - len(cells))) for line, cells in body]


def _matrix(sheet: Sheet, body: list[SheetRow], names: list[str]) -> Floats:
    """A half that is left empty mirrors the other."""
    count = len(body)
    cells = np.array([row.cells for row in body], object)
    lower = np.tri(count, k=-1, dtype=bool)
    halves = [half for half in (lower, lower.T) if not set(cells[half]) <= set(_NOTHING)]
    given = halves[0] if len(halves) == 1 else lower | lower.T

    def error(at: int, cause: str) -> InputError:
        row, column = np.argwhere(given)[at]
        return sheet.error(body[row].line, cause, names[column])

    matrix = np.zeros((count, count))
    matrix[given] = distances(sheet, cells[given].tolist(), error)
    if len(halves) == 1:
        return matrix + matrix.T
    if count > 2 and matrix[lower].any() != matrix[lower.T].any():
        cause = "one half of the table is all 0: leave it empty if distances are the same both ways"
        raise sheet.error(body[0].line, cause)
    return matrix
