"""Reading stops that have coordinates: in two columns, or as a pair in one."""

import re
import warnings
from dataclasses import replace

import numpy as np

from gamete.core import checks
from gamete.core.errors import InputError
from gamete.files.cells import SheetRow
from gamete.files.numbers import is_number
from gamete.files.sheet import Sheet
from gamete.files.table import HEADER_WITHIN, Table, find_header
from gamete.jit.arrays import Floats
from gamete.problems.tours.distances import SPHERE, embed
from gamete.problems.tours.instance import MAX_CITIES, MAX_NUMBER
from gamete.problems.tours.sheets.names import name_column
from gamete.problems.tours.sheets.stops import Stops
from gamete.problems.tours.sheets.titles import axes, columns_titled, plain, unit_of
from gamete.problems.tours.writing import Columns

_HEMISPHERES = {"latitude": ("N", "S"), "longitude": ("E", "W")}
_DEGREES = r"([-+−]?[0-9]+(?:[.,][0-9]+)?(?: ?°)?(?: ?[NSEW])?)"
_PAIR = re.compile(rf"[(\[]?{_DEGREES}(?:\s*[;/]\s*|\s*,\s*|\s+){_DEGREES}[)\]]?", re.IGNORECASE)
_PAIR_TITLE = r".*(coord|koord|gps|position|location|lat ?l[on]).*"
#: What a planner may expect to be honoured.
_UNSOLVED = (
    r".*\b(demands?|load|capacity|quantity|qty|pallets?|weight|volume|vehicles?|windows?|tw"
    r"|earliest|latest|deadline|due|ready|opens?|opening|closes?|closing|service (time|min\w*)"
    r"|(start|end|from|to) time|time (from|to|start|end|slot)|bedarf|menge|zeitfenster)\b.*"
    r"|from|to|until|start|end|von|bis"
)
_FAR = 5  # Times the extent of the other stops.


def find(sheet: Sheet) -> Table | None:
    """The table of the stops, or None if the sheet has no coordinates."""
    header = find_header(sheet, axes)
    if header is not None:
        # A table of distances may have stops that are named X and Y.
        names = {plain(row.cells[0]) for row in sheet.rows[:HEADER_WITHIN]}
        if axes(sheet.rows[header].cells).keys() <= names and len(names) > 1:
            return None
    else:
        below = sheet.rows[1:HEADER_WITHIN]
        header = next((at for at, row in enumerate(below) if _has_pair(sheet, at, row)), None)
    if header is None:
        return None
    width = len(sheet.rows[header].cells)
    if sheet.separator == "," and len(_columns(sheet.rows[header].cells)) < 2:
        sheet = replace(sheet, rows=[_with_pair_joined(row, width) for row in sheet.rows])
    return Table(sheet, header)


def _columns(titles: list[str]) -> set[int]:
    return {column for columns in axes(titles).values() for column in columns}


def _is_pair(cell: str) -> bool:
    """Whether a cell is plainly two coordinates: "1,5" and "89 1234" are not."""
    found = _PAIR.fullmatch(cell)
    return bool(found and not is_number(cell) and re.search("[.,°]", found[1] + found[2]))


def _has_pair(sheet: Sheet, above: int, row: SheetRow) -> bool:
    titles = sheet.rows[above].cells
    if any(map(_is_pair, titles)):
        return False
    if sheet.separator == "," and columns_titled(titles, _PAIR_TITLE):
        row = _with_pair_joined(row, len(titles))
    return any(title and _is_pair(cell) for title, cell in zip(titles, row.cells, strict=False))


def _with_pair_joined(row: SheetRow, width: int) -> SheetRow:
    """A pair that was pasted into a CSV file without quotes has become two cells."""
    cells = row.cells
    if len(cells) == width + 1:
        joined = {at: f"{cells[at]}, {cells[at + 1]}" for at in range(width)}
        found = [at for at, pair in joined.items() if pair.count(".") == 2 and _is_pair(pair)]
        if len(found) == 1:
            return SheetRow(
                row.line, [*cells[: found[0]], joined[found[0]], *cells[found[0] + 2 :]]
            )
    return row


def read(table: Table) -> Stops:
    sheet, rows = table.sheet, table.rows
    if not 1 <= len(rows) <= MAX_CITIES:
        cause = f"there must be 1 to {MAX_CITIES:,} stops below this header"
        raise sheet.error(table.header.line, cause)
    if plain(next(filter(None, rows[-1].cells))) in ("total", "totals", "sum") and len(rows) > 1:
        raise sheet.error(rows[-1].line, "is this a stop or a row of totals? Rename or remove it")
    in_two = len(_columns(table.titles)) > 1
    columns, cells = _two_columns(table) if in_two else _one_column(table)
    points, on_globe = _points(table, columns, cells), "latitude" in columns
    named = name_column(table, set(columns.values()))
    given = [""] * len(rows) if named is None else table.cells(named)
    names = [name or str(number) for number, name in enumerate(given, 1)]
    _warn_of_unsolved(table, named)
    _warn_of_zeros(table, points, on_globe, names)
    numbers = dict(zip(columns.values(), points.T, strict=True)) if in_two else {}
    return Stops(
        {"points": points, "names": names, "distance": "sphere" if on_globe else "euclidean"},
        unit_of(table.titles[column] for column in columns.values()),
        Columns(sheet.dialect, table.titles, [row.cells for row in rows], named, numbers),
    )


def _two_columns(table: Table) -> tuple[dict[str, int], dict[str, list[str]]]:
    """The column and the cells of each coordinate."""
    found, line = axes(table.titles), table.header.line
    if len(found) > 2:
        raise table.sheet.error(line, "there are both x, y and latitude, longitude: keep one pair")
    for axis, columns in found.items():
        if len(columns) > 1:
            titles = " and ".join(checks.shown(table.titles[at]) for at in columns[:2])
            raise table.sheet.error(line, f"both {titles} could be the {axis}: keep one")
    chosen = {axis: column for axis, (column,) in found.items()}
    return chosen, {axis: table.cells(column) for axis, column in chosen.items()}


def _one_column(table: Table) -> tuple[dict[str, int], dict[str, list[str]]]:
    """The same for pairs. Latitude comes first, as on a map, unless the title says otherwise."""
    found = [at for at in range(len(table.titles)) if any(map(_is_pair, table.cells(at)[:100]))]
    found = sorted(_columns(table.titles)) or found
    if len(found) > 1:
        titles = " and ".join(checks.shown(table.titles[at]) for at in found[:2])
        raise table.sheet.error(table.header.line, f"both {titles} hold coordinates: keep one")
    (column,), pairs = found, []
    for at, cell in enumerate(table.cells(column)):
        if is_number(cell) or not (pair := _PAIR.fullmatch(cell)):
            cause = f"{checks.shown(cell)} is not two coordinates, such as 48.137, 11.576"
            raise table.error(at, column, cause)
        pairs.append(pair.groups())
    first, second = map(list, zip(*pairs, strict=True))
    title = table.titles[column].lower()
    if re.search(r"\bx\W*y\b", title):
        return {"x": column, "y": column}, {"x": first, "y": second}
    if re.search(r"(lon|lng).*lat", title):
        first, second = second, first
    return {"latitude": column, "longitude": column}, {"latitude": first, "longitude": second}


def _points(table: Table, columns: dict[str, int], cells: dict[str, list[str]]) -> Floats:
    names, on_globe = list(columns), "latitude" in columns

    def error(at: int, cause: str) -> InputError:
        return table.error(at // 2, columns[names[at % 2]], cause)

    signed = [_signed(cells[axis][at], axis) for at in range(len(table.rows)) for axis in names]
    points = table.sheet.numbers(signed, error, small=on_globe).reshape(-1, 2)
    limits = [90, 360] if on_globe else [MAX_NUMBER] * 2
    for row, axis in np.argwhere(np.abs(points) > limits)[:1].tolist():
        cause = f"the {names[axis]} {points[row, axis]:g} is not within ±{limits[axis]:g}"
        raise error(2 * row + axis, cause)
    return points


def _signed(cell: str, axis: str) -> str:
    """A coordinate such as 33.9° S as a plain number."""
    if axis not in _HEMISPHERES or cell[-1:].isdigit():
        return cell
    letter = cell[-1:].upper()
    if letter in _HEMISPHERES[axis] and cell[0].isdigit():
        cell = "-" * _HEMISPHERES[axis].index(letter) + cell[:-1]
    return cell.rstrip("° ")


def _warn_of_unsolved(table: Table, named: int | None) -> None:
    found = [at for at in columns_titled(table.titles, _UNSOLVED) if at != named]
    if titles := [checks.shown(table.titles[at]) for at in found if any(table.cells(at))]:
        warnings.warn(
            f"{table.sheet.place(table.header.line)}: the route ignores {', '.join(titles)}: it is"
            " the shortest for one vehicle, without demands, capacities or time windows",
            stacklevel=2,
        )


def _warn_of_zeros(table: Table, points: Floats, on_globe: bool, names: list[str]) -> None:
    """Geocoders give 0, 0 for an address that they do not find."""
    is_zero = ~points.any(axis=1)
    if not is_zero.any() or (~is_zero).sum() < 2:
        return
    at, places = int(np.argmax(is_zero)), embed(points, SPHERE) if on_globe else points
    others = places[~is_zero]
    gap = np.linalg.norm(others - places[at], axis=1).min()
    # On the globe, 0, 0 is in the sea, so it is enough that the others are nearer to each other.
    if gap > (1 if on_globe else _FAR) * np.ptp(others, axis=0).max():
        warnings.warn(
            f"{table.sheet.place(table.rows[at].line)}: {checks.shown(names[at])} is at 0, 0, far"
            " from all other stops: are its coordinates missing? The route goes there",
            stacklevel=2,
        )
