"""Reading TSP and ATSP files in the format of TSPLIB (Reinelt, 1991)."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.files.text import TextFile
from gamete.jit.arrays import Bools, Floats, Ints
from gamete.problems.tours.instance import MAX_MATRIX_CITIES, MAX_NUMBER, Stop
from gamete.problems.tours.routes import FixedEdgeError
from gamete.problems.tours.tour import Tour
from gamete.problems.tours.tsplib_syntax import Section, TsplibParts

#: For each EDGE_WEIGHT_TYPE, the rule and the number of coordinates.
_RULES = {
    **{f"EUC_{axes}D": ("rounded", axes) for axes in (2, 3)},
    **{f"MAN_{axes}D": ("manhattan", axes) for axes in (2, 3)},
    **{f"MAX_{axes}D": ("max", axes) for axes in (2, 3)},
    "CEIL_2D": ("ceiling", 2),
    "ATT": ("att", 2),
    "GEO": ("geo", 2),
}
_TRIANGLES = [
    f"{half}_{diagonal}{order}"
    for half in ("UPPER", "LOWER")
    for diagonal in ("", "DIAG_")
    for order in ("ROW", "COL")
]
_SIGN = re.compile(r"^[ \t]*(DIMENSION[ \t]*:|NODE_COORD_SECTION|EDGE_WEIGHT_)", re.I | re.M)


def recognises(text: str) -> bool:
    return bool(_SIGN.search(text, 0, 100_000))


def read(source: TextFile, *, start: Stop = None, end: Stop = None, open: bool = False) -> Tour:
    parts = TsplibParts(source)
    count = int(parts.setting("DIMENSION")[1])
    rule = _choice(parts, "EDGE_WEIGHT_TYPE", [*_RULES, "EXPLICIT"])
    if rule == "EXPLICIT":
        labels = np.arange(1, count + 1)
        cities: dict[str, Any] = {"matrix": _matrix(parts, count)}
    else:
        if extra := parts.sections.get("EDGE_WEIGHT_SECTION"):
            raise source.error(extra.line, f"a matrix needs the type EXPLICIT, and not {rule}")
        labels, points = _points(parts, count, _RULES[rule][1])
        cities = {"points": points, "distance": _RULES[rule][0]}
    fixed = _fixed_edges(parts, labels)
    try:
        return Tour(**cities, names=labels.tolist(), start=start, end=end, open=open, fixed=fixed)
    except FixedEdgeError as error:
        line = parts.section("FIXED_EDGES_SECTION").line_of(2 * error.index)
        raise source.error(line, f"this fixed edge {error.reason}") from None
    except ValueError as error:
        raise source.error(None, str(error)) from None


def _choice(parts: TsplibParts, name: str, allowed: Collection[str]) -> str:
    line, value = parts.setting(name)
    if value not in allowed:
        cause = f"{name} {checks.shown(value)} is not supported; these are: {', '.join(allowed)}"
        raise parts.source.error(line, cause)
    return value


def _require(parts: TsplibParts, section: Section, holds: Bools, otherwise: str) -> None:
    """Refuse the first number of a section for which a test fails."""
    if not holds.all():
        index = int(np.argmin(holds))
        cause = f"{section.values[index]:.15g} {otherwise}"
        raise parts.source.error(section.line_of(index), cause)


def _require_count(
    parts: TsplibParts, section: Section, wanted: int, width: int, unit: str
) -> None:
    found = len(section.values) // width
    if found != wanted:
        cause = f"{section.name} has {found:,} {unit}, and DIMENSION calls for {wanted:,}"
        raise parts.source.error(section.line_of(wanted * width), cause)


def _points(parts: TsplibParts, count: int, axes: int) -> tuple[Ints, Floats]:
    section = parts.section("NODE_COORD_SECTION")
    widths = np.diff(section.counts, prepend=0)
    for row in np.flatnonzero(widths != 1 + axes)[:1]:
        cause = f"a city needs its number and {axes} coordinates, not {widths[row]} numbers in all"
        raise parts.source.error(section.lines[row], cause)
    _require_count(parts, section, count, 1 + axes, "cities")
    rows = section.numbers.reshape(count, 1 + axes)
    _require(parts, section, np.abs(rows) <= MAX_NUMBER, f"is not within ±{MAX_NUMBER:g}")
    labels, holds = rows[:, 0], np.ones(rows.shape, bool)
    lowest = 0 if labels[0] == 0 else 1
    holds[:, 0] = np.isin(labels, np.arange(lowest, lowest + count))
    _require(parts, section, holds, f"is not a city number from {lowest} to {lowest + count - 1}")
    holds[:, 0] = False
    holds[np.unique(labels, return_index=True)[1], 0] = True
    _require(parts, section, holds, "is the number of an earlier city too")
    return labels.astype(np.int64), rows[:, 1:]


def _matrix(parts: TsplibParts, count: int) -> Floats:
    if count > MAX_MATRIX_CITIES:
        cause = f"a matrix of {count:,} cities is over the limit of {MAX_MATRIX_CITIES:,}"
        raise parts.source.error(parts.setting("DIMENSION")[0], cause)
    kind = parts.settings.get("TYPE", (0, ""))[1]
    layouts = ["FULL_MATRIX", *([] if kind == "ATSP" else _TRIANGLES)]
    layout = _choice(parts, "EDGE_WEIGHT_FORMAT", layouts)
    section = parts.section("EDGE_WEIGHT_SECTION")
    is_full, has_diagonal = layout == "FULL_MATRIX", "DIAG" in layout
    wanted = count * count if is_full else count * (count - 1) // 2 + count * has_diagonal
    _require_count(parts, section, wanted, 1, "numbers")

    given = (
        np.ones((count, count), bool) if is_full else np.tri(count, k=has_diagonal - 1, dtype=bool)
    )
    # One half by columns lists the same numbers as the other half by rows.
    if layout.startswith("UPPER") == layout.endswith("ROW"):
        given = given.T
    matrix = np.zeros((count, count))
    matrix[given] = section.numbers
    np.fill_diagonal(matrix, 0)
    within = (matrix >= 0) & (matrix <= MAX_NUMBER)
    _require(parts, section, within[given], f"is not a distance from 0 to {MAX_NUMBER:g}")
    if is_full and kind == "TSP":
        _require(parts, section, matrix == matrix.T, "differs from the way back: TYPE must be ATSP")
    return matrix if is_full else matrix + matrix.T


def _fixed_edges(parts: TsplibParts, labels: Ints) -> list[Any]:
    section = parts.sections.get("FIXED_EDGES_SECTION")
    if section is None:
        return []
    ends = section.numbers
    if len(ends) % 2 == 0 or ends[-1] != -1:
        cause = f"{section.name} must hold pairs of cities, and then -1"
        raise parts.source.error(section.line_of(len(ends)), cause)
    _require(parts, section, np.isin(ends[:-1], labels), "is not the number of a city")
    edges: list[Any] = (
        np.argsort(labels)[ends[:-1].astype(np.int64) - labels.min()].reshape(-1, 2).tolist()
    )
    return edges
