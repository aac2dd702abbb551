"""Reading a list of distances: a row for each leg, with where it starts and where it ends."""

import math
import warnings

import numpy as np

from gamete.core import checks
from gamete.files.cells import MAX_CELLS
from gamete.files.numbers import is_number
from gamete.files.sheet import Sheet
from gamete.files.table import Table
from gamete.jit.arrays import Ints
from gamete.problems.tours.sheets.stops import Stops, distances
from gamete.problems.tours.sheets.titles import TIME_UNITS, axes, columns_titled, unit_of
from gamete.problems.tours.writing import Columns

_WHICH = r"( (name|id|city|stop|place|location|node|address))?"
_FROM = f"(from|origin|source|src|start|von|de|desde|origen|origine){_WHICH}"
_TO = f"(to|destination|dest|dst|target|end|nach|ziel|à|vers|hasta|destino){_WHICH}"
_DISTANCE = r".*\b(dist|distance|distancia|distanz|entfernung|length)\b.*"
_MOST_STOPS = math.isqrt(MAX_CELLS) // 1000 * 1000


def is_header(titles: list[str]) -> bool:
    """Beside one pair of coordinates, "from" and "to" are times, and not the ends of a leg."""
    has_ends = columns_titled(titles, _FROM) and columns_titled(titles, _TO) and len(titles) > 2
    return bool(has_ends) and sum(map(len, axes(titles).values())) != 2


def read(sheet: Sheet, header_at: int) -> Stops:
    """A leg that is listed one way only is as long the other way. One not listed is no road."""
    table = Table(sheet, header_at)
    ends = [columns_titled(table.titles, pattern)[0] for pattern in (_FROM, _TO)]
    names, (origins, destinations) = _stops(table, ends)
    column = _distance_column(table, ends)
    values = distances(sheet, table.cells(column), lambda at, cause: table.error(at, column, cause))
    matrix = np.full((len(names), len(names)), np.nan)
    _, first = np.unique(origins * len(names) + destinations, return_index=True)
    matrix[origins[first], destinations[first]] = values[first]
    for at in np.flatnonzero(matrix[origins, destinations] != values)[:1]:
        earlier = matrix[origins[at], destinations[at]]
        raise table.error(int(at), column, f"an earlier row gives this leg as {earlier:.15g}")
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    if len(unlisted := np.argwhere(np.triu(np.isnan(matrix), 1))):
        example = " and ".join(checks.shown(names[stop]) for stop in unlisted[0])
        cause = f"pairs of stops without a distance: {len(unlisted):,}, such as {example}"
        warnings.warn(f"{sheet.place(None)}: {cause}; the route avoids them", stacklevel=2)
    matrix[np.isnan(matrix)] = math.inf
    unit = unit_of([table.titles[column]])
    return Stops({"matrix": matrix, "names": names}, unit, Columns(sheet.dialect))


def _stops(table: Table, ends: list[int]) -> tuple[list[str], Ints]:
    """The names in the order of their first mention, and the two stops of each row."""
    positions: dict[str, int] = {}
    names: list[str] = []
    legs = []
    for at, row in enumerate(table.rows):
        for column in ends:
            if not (name := row.cells[column]):
                raise table.error(at, column, "a name is missing")
            legs.append(positions.setdefault(name.casefold(), len(positions)))
            if len(names) < len(positions):
                names.append(name)
    if not 1 <= len(names) <= _MOST_STOPS:
        cause = f"there must be 1 to {_MOST_STOPS:,} stops below this header"
        raise table.sheet.error(table.header.line, cause)
    return names, np.reshape(legs, (-1, 2)).T


def _distance_column(table: Table, ends: list[int]) -> int:
    """The column of numbers. Among several, the one titled as a distance, or else as a time."""
    numeric = [
        at
        for at in range(len(table.titles))
        if at not in ends and any(map(is_number, table.cells(at)))
    ]
    units = {at: unit_of([table.titles[at]]) for at in numeric}
    titled = columns_titled(table.titles, _DISTANCE)
    lengths = [at for at in numeric if at in titled or units[at] not in (None, *TIME_UNITS)]
    costs = columns_titled(table.titles, r".*\b(cost|time|duration|weight)\b.*")
    found = lengths or [at for at in numeric if units[at] or at in costs] or numeric
    if len(found) == 1:
        return found[0]
    titles = " and ".join(checks.shown(table.titles[at]) for at in found[:2])
    cause = f"both {titles} could be the distance: keep one" if found else "no column has distances"
    raise table.sheet.error(table.header.line, cause)
