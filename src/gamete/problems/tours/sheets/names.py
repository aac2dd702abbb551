"""Choosing the column that names the stops."""

import re

from gamete.files.table import Table
from gamete.problems.tours.sheets.titles import plain

_ASIDE = (
    r".*\b(notes?|comments?|remarks?|phone|tel|e ?mail|contact|driver|region|country|state|type"
    r"|status|day|zip|postcode|id|no|nr|index|unnamed)\b.*|"
)
_PLACE = r".*\b(city|town|street|address|ort|stadt|adresse|ville)\b.*"
_STOP = r".*name\b.*|stop|place|location|label|site|customer|client|company|store|kunde|firma"


def name_column(table: Table, coordinates: set[int]) -> int | None:
    """The column titled "name", or else the first of those that best tell the stops apart."""

    def merit(column: int) -> tuple[bool, bool, bool, bool, bool, bool]:
        title, cells = plain(table.titles[column]), table.cells(column)[:10_000]
        is_aside, is_place = bool(re.fullmatch(_ASIDE, title)), bool(re.fullmatch(_PLACE, title))
        distinct = len(set(filter(None, cells)))
        return (
            title == "name",
            2 * sum(any(map(str.isalpha, cell)) for cell in cells) >= len(cells),
            bool(re.fullmatch(_STOP, title)) and not (is_aside or is_place),
            2 * distinct > len(cells),
            not is_aside,
            distinct == len(cells),
        )

    others = [at for at in range(len(table.titles)) if at not in coordinates]
    filled = [at for at in others if any(row.cells[at] for row in table.rows)]
    return max(filled, key=merit, default=None)
