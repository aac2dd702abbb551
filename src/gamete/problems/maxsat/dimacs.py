"""DIMACS CNF, and WCNF with a `p wcnf` line or, as since 2022, with `h` before hard clauses."""

import re
from typing import NamedTuple

import numpy as np

from gamete.core import checks
from gamete.files.number_stream import NumberStream
from gamete.files.text import TextFile
from gamete.jit.arrays import Bools, Floats, Ints
from gamete.problems.maxsat.formula import MAX_TOTAL, MAX_VARIABLES
from gamete.problems.maxsat.maxsat import MaxSat

_FLAGS = re.IGNORECASE | re.MULTILINE
_HEADER = re.compile(r"^[^\S\n]*+p[^\S\n]++(w?cnf)\b(.*)", _FLAGS)
_CLAUSES = re.compile(r"^[^\S\n]*+(?:h|[-+]?\d++)(?:\s|$)", _FLAGS)
_BARE = r"\s*+(?:h|\d++)(?:[^\S\n]++-?[1-9]\d*+)*+[^\S\n]++0[^\S\n]*+$"
# One such line could also be the sizes of a knapsack.
_BARE_CLAUSES = re.compile(rf"{_BARE}(?:{_BARE}|\s*+(?:[c#]|\Z))", _FLAGS)
# These begin with a plain character, which a search finds far sooner than the start of a line.
_COMMENT = re.compile(r"\n[^\S\n]*+[c#].*", _FLAGS)
_END = re.compile(r"\n[^\S\n]*+%")
_STRAY = re.compile(r"[^-+0-9h\s]")
_LONG = re.compile(r"\d{16,}")


class Header(NamedTuple):
    line: int
    is_weighted: bool
    variables: int
    clauses: int
    top: int | None


def declared_format(text: str) -> str | None:
    """What the `p` line says, if there is one."""
    header = _HEADER.search(text)
    return header[1].lower() if header else None


def recognises_wcnf(text: str) -> bool:
    """Whether clauses stand without a `p` line."""
    first = _CLAUSES.search(text)
    return bool(first and _BARE_CLAUSES.match(text[first.start() : first.start() + 10**6]))


def read_cnf(source: TextFile) -> MaxSat:
    return _read(source, is_weighted=False)


def read_wcnf(source: TextFile) -> MaxSat:
    return _read(source, is_weighted=True)


def _read(source: TextFile, is_weighted: bool) -> MaxSat:
    header, stream = _split(source, is_weighted)
    values = stream.values
    ends = _ends(values, is_weighted)
    if len(values) and not ends[-1]:
        if is_weighted and (len(values) == 1 or ends[-2]):
            raise stream.error(len(values), "the last clause is only a weight: is the file cut?")
        values, ends = np.append(values, 0), np.append(ends, True)  # The last 0 is optional.
    stops = np.flatnonzero(ends)
    starts = np.append(0, stops + 1)[:-1]
    if header and header.clauses != len(stops):
        cause = f"the header says {header.clauses:,} clauses, and the file has {len(stops):,}"
        raise source.error(header.line, cause)
    if not (header or len(stops)):
        raise stream.error(0, "the file has no clauses")
    is_literal = ~ends
    is_literal[starts] &= not is_weighted
    most = header.variables if header else MAX_VARIABLES
    if (wrong := is_literal & (np.abs(values) > most)).any():
        at = int(np.argmax(wrong))
        limit = f"{'the header says' if header else 'the limit is'} {most:,} variables"
        cause = f"variable {abs(values[at]):.0f} is too high: {limit}"
        raise stream.error(
            at, "h may only begin a weighted clause" if np.isinf(values[at]) else cause
        )
    weights = _weights(stream, starts, header) if is_weighted else np.ones(len(starts))
    literals, lengths = values[is_literal].astype(np.int64), stops - starts - is_weighted
    try:
        return MaxSat._of_arrays(literals, lengths, weights, header.variables if header else 0)
    except ValueError as error:
        raise source.error(None, str(error)) from None


def _split(source: TextFile, is_weighted: bool) -> tuple[Header | None, NumberStream]:
    """The header, and the numbers of the clauses, with infinity for `h`."""
    text, found, first = source.text, _HEADER.search(source.text), _CLAUSES.search(source.text)
    header = _header(source, found) if found else None
    if header and header.is_weighted != is_weighted:
        raise source.error(header.line, f"the header is not that of a {'w' * is_weighted}cnf file")
    if header and found and first and first.start() < found.start():
        raise source.error(source.line_at(first.start()), "a clause comes before the header")
    if is_weighted and not header and source.suffix == ".cnf":
        raise source.error(1, "there is no `p cnf` line: use --format cnf, or name the file .wcnf")
    # A title may stand above the header. Without one, a line that is skipped might be a clause.
    start = found.end() if found else 0
    body = _COMMENT.sub("\n", "\n" * (1 + text.count("\n", 0, start)) + text[start:])
    end = _END.search(body)  # SATLIB ends its files with a line "%" and a line "0".
    clauses = TextFile(source.path, body[1 : end.start() if end else None].lower())
    if end and body[end.end() :].split(maxsplit=1) not in ([], ["0"]):
        raise source.error(
            clauses.line_at(end.start()) + 1, "more follows the % that ends the file"
        )
    if stray := _STRAY.search(clauses.text):
        line = clauses.line_at(stray.start())
        shown = checks.shown(text.split("\n", line)[line - 1])
        raise source.error(line, f"{shown} is not a clause of whole numbers, nor a comment")
    if long := next((n for n in _LONG.finditer(clauses.text) if _is_rounded(n[0], header)), None):
        cause = f"{checks.shown(long[0])} is too large: only the top weight may reach 2**53"
        raise source.error(clauses.line_at(long.start()), cause)
    return header, NumberStream(TextFile(source.path, clauses.text.replace("h", "inf")), bare=True)


def _is_rounded(digits: str, header: Header | None) -> bool:
    """Whether a number is too large to be held exactly, and does not just mark a hard clause."""
    top = header.top if header and header.top else 10**30
    return len(digits) > 30 or MAX_TOTAL <= int(digits) < top


def _header(source: TextFile, found: re.Match[str]) -> Header:
    line, is_weighted = source.line_at(found.start()), found[1].lower() == "wcnf"
    words = found[2].split(maxsplit=3)
    if not 2 <= len(words) <= 2 + is_weighted or not all(
        word.isdecimal() and len(word) <= 30 for word in words
    ):
        form = "p wcnf VARIABLES CLAUSES [TOP]" if is_weighted else "p cnf VARIABLES CLAUSES"
        raise source.error(line, f"the header must be `{form}`, not {checks.shown(found[0])}")
    variables, clauses, *top = map(int, words)
    if variables > MAX_VARIABLES:
        raise source.error(line, f"{variables:,} variables are over the limit of {MAX_VARIABLES:,}")
    if top == [0]:
        raise source.error(line, "the top weight must be at least 1")
    return Header(line, is_weighted, variables, clauses, top[0] if top else None)


def _ends(values: Floats, is_weighted: bool) -> Bools:
    """Which numbers end a clause. Among zeros in a row, every second one is a weight."""
    ends: Bools = values == 0
    if is_weighted:
        zeros = np.append(-1, np.flatnonzero(ends))  # As if a clause had ended before the first.
        begins_run = np.diff(zeros, prepend=-3) > 1
        since = zeros - np.maximum.accumulate(np.where(begins_run, zeros, -1))
        ends[zeros[since % 2 == 1]] = False
    return ends


def _weights(stream: NumberStream, starts: Ints, header: Header | None) -> Floats:
    weights: Floats = stream.values[starts]
    if (weights < 0).any():
        at = starts[np.argmax(weights < 0)]
        cause = f"a clause must begin with a weight of 0 or more, not {stream.values[at]:.0f}"
        raise stream.error(int(at), cause)
    if header and header.top:
        weights[weights >= float(header.top)] = np.inf
    return weights
