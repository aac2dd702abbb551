"""OR-Library's knapsack files.

A file is a count and then that many problems, or one problem alone, or prose in which each problem
has a heading. A problem has one of two layouts, whose lengths do not tell them apart.
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gamete.core import checks
from gamete.core.errors import InputError
from gamete.files.number_stream import NumberStream, leading_lines
from gamete.files.text import TextFile
from gamete.jit.arrays import Floats
from gamete.problems.assignment import qaplib
from gamete.problems.knapsack.instance import MAX_ITEMS, MAX_WEIGHTS
from gamete.problems.knapsack.knapsack import Knapsack
from gamete.problems.memetic.data import MAX_NUMBER

MAX_PROBLEMS = 10_000
_HEADING = re.compile(r"^[ \t]*+problem[ \t]++\S++\s*?\n[ \t]*+\+{3,}+", re.I | re.M)
_RULE = re.compile(r"\+{3,}")

#: What follows the two sizes: in mknap1 and mknapcb, and in mknap2. The optimum is skipped.
_ITEMS_FIRST = ("optimum", "profits", "weights", "capacities")
_CAPACITIES_FIRST = ("profits", "capacities", "weights", "optimum")


class _Numbers(NamedTuple):
    profits: Floats
    weights: Floats
    capacities: Floats


def recognises(text: str) -> bool:
    if _HEADING.search(text, 0, 100_000):
        return True
    lines = leading_lines(text, 2)
    if not (lines and lines[0][0].isdecimal()):
        return False
    # The usual first lines are enough, so that a damaged file gets this reader's message.
    if list(map(len, lines)) == [1, 3] and lines[0] != ["3"] and not qaplib.recognises(text):
        return True
    try:
        stream = NumberStream(TextFile(Path(), text))
        return _is_one_problem(stream) or bool(_counted(stream))
    except InputError:
        return False


def read(source: TextFile, *, index: int = 0) -> Knapsack:
    starts = [heading.end() for heading in _HEADING.finditer(source.text)]
    problems = [] if starts else _problems(NumberStream(source))
    count = len(starts or problems)
    try:
        checks.whole("index", index, 0, count - 1)
    except ValueError as error:
        raise source.error(None, f"{error}: the file's problems are counted from 0") from None
    knapsack = Knapsack(*(_under_heading(source, starts[index]) if starts else problems[index]))
    knapsack.origin = (int(index), count) if count > 1 else None
    return knapsack


def _under_heading(source: TextFile, start: int) -> _Numbers:
    following = _HEADING.search(source.text, start)
    body = _RULE.split(source.text[start : following.start() if following else None], 1)[0]
    stream = NumberStream(TextFile(source.path, "\n" * (source.line_at(start) - 1) + body))
    return _sequence(stream, 0, 1, _layout(stream, 0) or _CAPACITIES_FIRST)[0]


def _problems(stream: NumberStream) -> list[_Numbers]:
    if not _is_one_problem(stream):
        return _counted(stream)
    if layout := _layout(stream, 0):
        return _sequence(stream, 0, 1, layout)
    cure = "begin the profits, the weights and the capacities each on a new line"
    raise stream.error(0, f"which of these two numbers counts the items? To settle it, {cure}")


def _counted(stream: NumberStream) -> list[_Numbers]:
    count = stream.count(0, "the number of problems", MAX_PROBLEMS)
    return _sequence(stream, 1, count, _layout(stream, 1) or _ITEMS_FIRST)


def _is_one_problem(stream: NumberStream) -> bool:
    """Whether the first two numbers give the file's length, and the first is no count."""
    a, b = np.append(stream.values[:2], [0, 0])[:2].tolist()
    if len(stream.values) != 3 + a + a * b + b:
        return False
    try:
        return not (stream.begins_line(1) and _counted(stream))
    except InputError:
        return True


def _sequence(stream: NumberStream, at: int, count: int, layout: tuple[str, ...]) -> list[_Numbers]:
    problems = []
    for index in range(count):
        problem, starts = _problem(stream, at, layout, f" of problem {index}" * (count > 1))
        problems.append(problem)
        at = starts["end"]
    if extra := len(stream.values) - at:
        raise stream.error(at, f"{extra:,} more numbers follow the last problem")
    return problems


def _problem(
    stream: NumberStream, at: int, layout: tuple[str, ...], which: str = ""
) -> tuple[_Numbers, dict[str, int]]:
    """A problem, and the index at which each of its parts starts."""
    swapped = layout == _CAPACITIES_FIRST
    items = stream.count(at + swapped, f"the number of items{which}", MAX_ITEMS)
    rows = stream.count(at + 1 - swapped, f"the number of capacities{which}", MAX_WEIGHTS // items)
    counts = {"optimum": 1, "profits": items, "weights": rows * items, "capacities": rows}
    parts, starts, at = {}, {}, at + 2
    for name in layout:
        low = -MAX_NUMBER if name == "optimum" else 0
        parts[name] = stream.take(at, counts[name], f"the {name}{which}", low, MAX_NUMBER)
        starts[name], at = at, at + counts[name]
    weights = parts["weights"].reshape(rows, items)
    return _Numbers(parts["profits"], weights, parts["capacities"]), starts | {"end": at}


def _layout(stream: NumberStream, at: int) -> tuple[str, ...] | None:
    """The layout in which a problem's parts begin lines, or else in which it makes sense."""
    aligned, sensible = [], []
    for layout in (_ITEMS_FIRST, _CAPACITIES_FIRST):
        try:
            (profits, weights, capacities), starts = _problem(stream, at, layout)
        except InputError:
            # The fault is reported under the layout that the line of the sizes suggests.
            two_sizes = stream.begins_line(at + 2) and not stream.begins_line(at + 3)
            return _CAPACITIES_FIRST if two_sizes else _ITEMS_FIRST
        if all(stream.begins_line(starts[name]) for name in _Numbers._fields):
            aligned.append(layout)
        if len(profits) >= len(capacities) and (capacities >= weights.T).all(axis=1).any():
            sensible.append(layout)
    return next((found[0] for found in (aligned, sensible) if len(found) == 1), None)
