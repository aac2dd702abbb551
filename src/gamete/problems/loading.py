"""Recognising a problem file, and reading it."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from gamete.core import checks
from gamete.core.errors import InputError
from gamete.files.sheet import is_workbook, sheets_in
from gamete.files.text import TextFile, read_bytes
from gamete.problems.assignment import qaplib
from gamete.problems.knapsack import orlibrary
from gamete.problems.maxsat import dimacs
from gamete.problems.problem import Problem
from gamete.problems.tours import tsplib
from gamete.problems.tours.sheets import reading as sheets


class Format(NamedTuple):
    """A kind of file.

    Attributes:
        read: A function of a TextFile, or for "csv" of its sheets. Its keyword-only arguments are
            the format's options.
        recognises: A quick test of whether a text is of this format.
        suffixes: They decide where no format, or more than one, recognises the text.
    """

    read: Callable[..., Problem]
    recognises: Callable[[str], bool]
    suffixes: tuple[str, ...]


FORMATS: dict[str, Format] = {
    "tsplib": Format(tsplib.read, tsplib.recognises, (".tsp", ".atsp")),
    "csv": Format(sheets.read, sheets.recognises, (".csv", ".tsv")),
    "qaplib": Format(qaplib.read, qaplib.recognises, (".dat", ".qap")),
    "knapsack": Format(orlibrary.read, orlibrary.recognises, (".mkp",)),
    # CNF is known by its `p` line alone.
    "cnf": Format(dimacs.read_cnf, lambda _: False, (".cnf",)),
    "wcnf": Format(dimacs.read_wcnf, dimacs.recognises_wcnf, (".wcnf",)),
}


def load(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    encoding: str | None = None,
    **options: Any,
) -> Problem:
    """Read a problem file. The result is a fitness function with `.space` and `.direction`.

    Args:
        path: It is unpacked if its name ends in .gz, .bz2 or .xz.
        encoding: Such as "cp1250", for a text that is in neither Unicode nor Windows-1252.
        format: Settles a file that cannot be recognised.
        **options: Those of the file's format, such as `start` and `open` for a tour.

    Raises:
        InputError: The file cannot be used. The message names the line and the cause.
    """
    if format is not None:
        checks.one_of("format", format, FORMATS)
    path = Path(path)
    name, content = _content(path, format, encoding)
    read = FORMATS[name].read
    for option in options.keys() - list(inspect.signature(read).parameters)[1:]:
        raise InputError.at(path, None, f"the option {option!r} does not apply to a {name} file")
    return read(content, **options)


def _content(path: Path, format: str | None, encoding: str | None) -> tuple[str, Any]:
    """A file's format, and what that format's reader takes."""
    data = read_bytes(path)
    if not is_workbook(data) or format not in (None, "csv"):
        source = TextFile.decode(path, data, encoding)
        if (name := format or _recognise(source)) != "csv":
            return name, source
    return "csv", sheets_in(path, data, encoding)


def _recognise(source: TextFile) -> str:
    if declared := dimacs.declared_format(source.text):
        return declared
    by_text = [name for name, kind in FORMATS.items() if kind.recognises(source.text)]
    by_suffix = [name for name, kind in FORMATS.items() if source.suffix in kind.suffixes]
    for names in (by_text, [name for name in by_text if name in by_suffix], by_text or by_suffix):
        if len(names) == 1:
            return names[0]
    doubt = "fits more than one format" if by_text else "is of no format that Gamete recognises"
    choices = ", ".join(by_text or FORMATS)
    raise source.error(None, f"{doubt}; name one with --format: {choices}")
