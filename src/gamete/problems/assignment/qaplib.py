"""QAPLIB's files: n, and then two n-by-n matrices."""

from gamete.files.number_stream import NumberStream, leading_lines, without_notes
from gamete.files.text import TextFile
from gamete.problems.assignment.assignment import Assignment
from gamete.problems.assignment.instance import MAX_FACILITIES
from gamete.problems.memetic.data import MAX_NUMBER

_MAX_CHARACTERS = 50 * MAX_FACILITIES**2


def recognises(text: str) -> bool:
    lines = leading_lines(text, 1)
    if not (lines and lines[0][0].isdecimal() and len(lines[0][0]) < 5):
        return False
    cells = 2 * min(int(lines[0][0]), MAX_FACILITIES) ** 2
    words = len(without_notes(text[:_MAX_CHARACTERS]).split(maxsplit=cells + 3))
    return words == _header(len(lines[0]), words, cells) + cells


def read(source: TextFile) -> Assignment:
    stream = NumberStream(source)
    size = stream.count(0, "the number of facilities", MAX_FACILITIES)
    cells, total = size * size, len(stream.values)
    first_line = sum(stream.line_of(index) == stream.line_of(0) for index in range(4))
    start = _header(first_line, total, 2 * cells)
    flows = stream.take(start, cells, "the first matrix", -MAX_NUMBER, MAX_NUMBER)
    distances = stream.take(start + cells, cells, "the second matrix", -MAX_NUMBER, MAX_NUMBER)
    if extra := total - start - 2 * cells:
        cause = f"{extra:,} more numbers follow the two {size}-by-{size} matrices"
        raise stream.error(start + 2 * cells, cause)
    return Assignment(flows.reshape(size, size), distances.reshape(size, size))


def _header(first_line: int, total: int, cells: int) -> int:
    """The numbers before the matrices. Some copies put known costs after n, which are skipped."""
    return first_line if first_line <= 3 and total == first_line + cells else 1
