"""What each layout of a sheet is read into."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gamete.core.errors import InputError
from gamete.files.sheet import Sheet
from gamete.jit.arrays import Floats
from gamete.problems.tours.instance import MAX_NUMBER
from gamete.problems.tours.writing import Columns

_NO_ROAD = dict.fromkeys(("inf", "+inf", "infinity", "infinite", "∞"), math.inf)


class Stops(NamedTuple):
    """The keywords of a `Tour`, the unit of its length, and what a saved route keeps."""

    keywords: dict[str, Any]
    unit: str | None
    columns: Columns


def distances(
    sheet: Sheet, cells: Sequence[str], error: Callable[[int, str], InputError]
) -> Floats:
    """The values of cells that each hold a distance, or `inf` where there is no road."""
    values = sheet.numbers(cells, error, words=_NO_ROAD)
    for at in np.flatnonzero((values < 0) | ((values > MAX_NUMBER) & (values < math.inf)))[:1]:
        raise error(int(at), f"{values[at]:g} is not a distance from 0 to {MAX_NUMBER:g}")
    return values


def is_no_road(cell: str) -> bool:
    return cell.lower() in _NO_ROAD
