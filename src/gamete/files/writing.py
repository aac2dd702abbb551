"""Writing a sheet in which text stays text."""

import csv
import io
import math
import numbers
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import xlsxwriter

from gamete.files.cells import Dialect, escape
from gamete.files.numbers import StoredNumber, spell

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_PLAIN = Dialect()

#: A cell is a text, a number, a bool, or None if it is empty. The first row is the header.
Rows = Iterable[Sequence[object]]


def write_sheet(path: Path, rows: Rows, dialect: Dialect = _PLAIN) -> None:
    """Write the kind of file that the name ends in. An older file is replaced only by a whole one.

    Raises:
        ValueError: It cannot be written. The message names the file and the cause.
    """
    suffix = checked_suffix(path)
    with replacing(path) as draft:
        if suffix == ".xlsx":
            draft.write_bytes(_as_workbook(rows, str(draft.parent)))
        else:
            # Without a byte-order mark, Excel does not read the text as UTF-8.
            with draft.open("w", -1, "utf-8-sig", "backslashreplace", newline="") as file:
                separator = "\t" if suffix == ".tsv" else dialect.separator
                write_delimited(file, rows, Dialect(separator, dialect.decimal))


def checked_suffix(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}")
    return path.suffix.lower()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once it is whole."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".gamete-", dir=target.parent) as folder:
            yield (draft := Path(folder, "sheet"))
            if target.exists():
                target.open("r+b").close()  # A read-only file, or one open in Excel, is kept.
                shutil.copymode(target, draft)
            draft.replace(target)
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"{path}: cannot be written: {cause}") from None


def write_delimited(file: TextIO, rows: Rows, dialect: Dialect = _PLAIN) -> None:
    """Write to a file that was opened with `newline=""`."""
    writer = csv.writer(file, delimiter=dialect.separator)
    writer.writerows([_as_text(cell, dialect.decimal) for cell in row] for row in rows)


def _as_text(cell: object, mark: str) -> str:
    if isinstance(cell, bool | numbers.Integral):
        return str(cell)
    if isinstance(cell, numbers.Real | StoredNumber):
        return spell(float(cell), mark)
    return "" if cell is None else escape(str(cell))


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, and a float may need 17."""

    def __format__(self, specification: str) -> str:
        return repr(float(self)).removesuffix(".0")


def _as_workbook(rows: Rows, folder: str) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for at, row in enumerate(rows):
            for column, cell in enumerate(row):
                if not at:
                    sheet.set_column(column, column, min(max(len(str(cell)) + 2, 12), 40))
                if cell is None or cell == "":
                    continue
                if isinstance(cell, bool):
                    failed = sheet.write_boolean(at, column, cell)
                elif (value := exact_number(cell)) is not None:
                    failed = sheet.write_number(at, column, value)
                else:
                    failed = sheet.write_string(at, column, _as_string(cell), None if at else bold)
                if failed:
                    raise OverflowError(
                        f"row {at + 1:,}, column {column + 1:,} is beyond Excel's limits of"
                        " 1,048,576 rows, 16,384 columns and 32,767 characters: use .csv"
                    )
    return content.getvalue()


def _as_string(cell: object) -> str:
    text = str(cell).encode(errors="backslashreplace").decode()
    # XlsxWriter would copy such a text into the file as its own XML. Readers strip the space.
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def exact_number(cell: object) -> _Exact | None:
    """None for a text, and for a number that a workbook cannot hold."""
    if isinstance(cell, numbers.Integral) and abs(int(cell)) > 10**15:
        return None
    if isinstance(cell, numbers.Real | StoredNumber) and math.isfinite(float(cell)):
        return _Exact(cell)
    return None
