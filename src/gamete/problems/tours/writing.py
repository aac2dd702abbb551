"""A route as a file: a spreadsheet, or a TSPLIB tour."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gamete.files.cells import Dialect
from gamete.files.writing import SUFFIXES, write_sheet
from gamete.jit.arrays import Floats
from gamete.problems.tours.distances import distance
from gamete.problems.tours.instance import TourInstance

_LEG = "distance to next"


class Columns(NamedTuple):
    """The sheet that a tour was read from: its titles, and a row for each stop.

    Attributes:
        named: The column of the names.
        numbers: The values of the columns that were read as numbers.
    """

    dialect: Dialect = Dialect()
    titles: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    named: int | None = None
    numbers: Mapping[int, Floats] = {}


def choose_writer(tour: TourInstance, columns: Columns, path: Path) -> Callable[[Any], None]:
    if path.suffix.lower() == ".tour":
        return lambda solution: _write_tsplib(path, tour, solution)
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"the name must end in {', '.join(SUFFIXES)}, or .tour for a TSPLIB tour")
    return lambda solution: write_sheet(path, _rows(tour, columns, solution), columns.dialect)


def _rows(tour: TourInstance, columns: Columns, solution: Any) -> Iterator[list[object]]:
    order, titles, numbers = tour.visits(solution).tolist(), columns.titles, columns.numbers
    leg_title = f"{_LEG} ({tour.unit})" if tour.unit else _LEG
    # A saved route that is solved again gets new figures in place of its old ones.
    was_saved = len(titles) > 3 and titles[3].startswith(_LEG)
    kept = [
        at
        for at in range(4 * was_saved, len(titles))
        if at != columns.named and (titles[at] or any(row[at] for row in columns.rows))
    ]
    name_title = (columns.named is not None and titles[columns.named]) or "name"
    taken = {title.casefold() for title in [name_title, *(titles[at] for at in kept)]}
    number, position = (f"route {own}" if own in taken else own for own in ("stop", "position"))
    yield [number, name_title, position, leg_title, *(titles[at] for at in kept)]
    for stop, (city, following) in enumerate(zip(order, order[1:] + order[:1], strict=True), 1):
        name = str(tour.names[city] if tour.names else city + 1)
        is_last = stop == len(order) and not (tour.route.closed and stop > 1)
        leg = None if is_last else float(f"{distance(tour.metric, city, following):.15g}")
        others = [numbers[at][city] if at in numbers else columns.rows[city][at] for at in kept]
        yield [stop, name, city, leg, *others]


def _write_tsplib(path: Path, tour: TourInstance, solution: Any) -> None:
    order = tour.visits(solution).tolist()
    numbers = [str(city + 1) for city in range(len(order))]
    if tour.names and sorted(tour.names) == sorted(numbers):
        numbers = tour.names  # A TSPLIB file may list its cities in any order.
    kind = "Length" if tour.route.closed else "Open path of length"
    head = ["TYPE : TOUR", f"COMMENT : {kind} {tour(order):.15g}", f"DIMENSION : {len(order)}"]
    cities = [numbers[city] for city in order]
    lines = ["NAME : route", *head, "TOUR_SECTION", *cities, "-1", "EOF", ""]
    path.write_text("\n".join(lines), encoding="utf-8")
