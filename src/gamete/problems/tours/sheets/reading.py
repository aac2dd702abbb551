"""Recognising a sheet's layout: coordinates, a list of distances, or a table of them."""

import re

from gamete.core import checks
from gamete.core.errors import InputError
from gamete.files.delimited import SEPARATORS
from gamete.files.numbers import is_number
from gamete.files.sheet import Sheet
from gamete.files.table import HEADER_WITHIN, find_header
from gamete.problems.tours.instance import Stop
from gamete.problems.tours.sheets import distance_list, distance_table, places, titles
from gamete.problems.tours.sheets.stops import Stops
from gamete.problems.tours.tour import Tour


def recognises(text: str) -> bool:
    rows = [re.split(f"[{SEPARATORS}]", line) for line in text[:10_000].split("\n")[:HEADER_WITHIN]]
    if any(titles.axes(cells) or distance_list.is_header(cells) for cells in rows):
        return True
    # A table of distances has names over its columns that also start its rows.
    names = {cells[0].strip('" ') for cells in rows if len(cells) > 2}
    names = {name for name in names if name and not is_number(name)}
    return any(len(names.intersection(c.strip('" ') for c in cells[1:])) > 1 for cells in rows)


def read(
    sheets: list[Sheet],
    *,
    start: Stop = None,
    end: Stop = None,
    open: bool = False,
    sheet: str | None = None,
) -> Tour:
    chosen, stops = _only_stops(sheets if sheet is None else _named(sheets, sheet))
    try:
        tour = Tour(**stops.keywords, start=start, end=end, open=open)
    except ValueError as error:
        raise chosen.error(None, str(error)) from None
    tour.unit, tour.columns = tour.unit or stops.unit, stops.columns
    return tour


def _named(sheets: list[Sheet], name: str) -> list[Sheet]:
    names = [sheet.name for sheet in sheets if sheet.name]
    if found := [sheet for sheet in sheets if str(sheet.name).casefold() == str(name).casefold()]:
        return found
    cause = f"no sheet is named {checks.shown(name)}, only {checks.shown(names)}"
    raise InputError.at(sheets[0].path, None, cause if names else "only a workbook has sheets")


def _only_stops(sheets: list[Sheet]) -> tuple[Sheet, Stops]:
    """Sheets of notes are passed over. One that has stops is not, even if it has a fault."""
    if len(sheets) > 1:
        sheets = list(filter(_has_stops, sheets)) or sheets[:1]
    if len(sheets) > 1:
        names = checks.shown([sheet.name for sheet in sheets])
        cause = f"several sheets have stops: name one of {names} with --sheet"
        raise InputError.at(sheets[0].path, None, cause)
    (sheet,) = sheets
    header = find_header(sheet, distance_list.is_header)
    if header is not None:
        return sheet, distance_list.read(sheet, header)
    table = places.find(sheet)
    return sheet, places.read(table) if table else distance_table.read(sheet)


def _has_stops(sheet: Sheet) -> bool:
    if find_header(sheet, distance_list.is_header) is not None or places.find(sheet):
        return True
    try:
        return len(distance_table.read(sheet).keywords["names"]) > 1
    except InputError:
        return recognises("\n".join("\t".join(row.cells) for row in sheet.rows[:HEADER_WITHIN]))
