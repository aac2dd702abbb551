"""OR-Library's knapsack files.

A count of problems comes first. Each has its numbers of items and of capacities, its optimum or 0,
which is skipped, the profits, a row of weights for each capacity, and the capacities. A file of
one problem may lack the count.
"""

from pathlib import Path

from gamete.core import checks
from gamete.core.errors import InputError
from gamete.jit.arrays import Floats
from gamete.problems.assignment import qaplib
from gamete.problems.knapsack.knapsack import MAX_ITEMS, MAX_WEIGHTS, Knapsack
from gamete.problems.memetic.data import MAX_NUMBER
from gamete.problems.memetic.numerals import Numerals, leading_lines
from gamete.problems.source import Source

MAX_PROBLEMS = 10_000


def recognises(text: str) -> bool:
    lines = leading_lines(text, 2)
    if not (lines and lines[0][0].isdecimal()):
        return False
    # The usual first lines are enough, so that a damaged file gets this reader's message.
    if list(map(len, lines)) == [1, 3] and lines[0] != ["3"] and not qaplib.recognises(text):
        return True
    try:
        return bool(_problems(Numerals(Source(Path(), text))))
    except InputError:
        return False


def read(source: Source, *, index: int = 0) -> Knapsack:
    problems = _problems(Numerals(source))
    try:
        checks.whole("index", index, 0, len(problems) - 1)
    except ValueError as error:
        raise source.error(None, f"{error}: the file's problems are counted from 0") from None
    knapsack = Knapsack(*problems[index])
    knapsack.origin = (int(index), len(problems)) if len(problems) > 1 else None
    return knapsack


def _problems(numerals: Numerals) -> list[tuple[Floats, Floats, Floats]]:
    problems, at = [], 0 if _lacks_count(numerals) else 1
    for index in range(numerals.count(0, "the number of problems", MAX_PROBLEMS) if at else 1):
        where = f"of problem {index}"
        items = numerals.count(at, f"the number of items {where}", MAX_ITEMS)
        rows = numerals.count(at + 1, f"the number of capacities {where}", MAX_WEIGHTS // items)
        at += 3
        parts = []
        for name, count in (("profits", items), ("weights", rows * items), ("capacities", rows)):
            parts.append(numerals.take(at, count, f"the {name} {where}", 0, MAX_NUMBER))
            at += count
        problems.append((parts[0], parts[1].reshape(rows, items), parts[2]))
    if extra := len(numerals.values) - at:
        raise numerals.error(at, f"{extra:,} more numbers follow the last problem")
    return problems


def _lacks_count(numerals: Numerals) -> bool:
    """Whether the first line has several numbers, and they give the length of the whole file."""
    if len(numerals.values) < 3 or numerals.line_of(0) != numerals.line_of(1):
        return False
    items, rows = numerals.values[:2].tolist()
    return bool(len(numerals.values) == 3 + items + rows * items + rows)
