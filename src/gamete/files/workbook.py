"""The rows of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
    load_workbook,
)

from gamete.core.errors import InputError
from gamete.files.cells import SheetRow, clean
from gamete.files.numbers import StoredNumber

MAX_UNPACKED_BYTES = 200_000_000
MAX_WORKBOOK_CELLS = 10_000_000

_DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError
_XLSX_CELL = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*+>')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table-(row|cell)\b([^<>]*+)")
_ODS_REPEATS = re.compile(rb'-repeated="([0-9]{1,12})')


def worksheets(path: Path, data: bytes) -> dict[str, list[SheetRow]]:
    """The rows that are not empty, for each worksheet that is not hidden."""
    try:
        if data.startswith(b"PK"):
            _require_small(path, data)
        book = load_workbook(io.BytesIO(data))
        return {
            about.name: list(_rows(book.get_sheet_by_name(about.name, load_merged_cells=False)))
            for about in book.sheets_metadata
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        }
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError.at(path, None, f"cannot be read as a workbook: {error}") from None


def _rows(sheet: CalamineSheet) -> Iterator[SheetRow]:
    rows: Any = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for number, values in enumerate(rows, 1):
        if any(cells := list(map(_cell, values))):
            yield SheetRow(number, cells)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return StoredNumber(repr(value).removesuffix(".0"))
    return value.value if isinstance(value, CellError) else clean(str(value))


def _require_small(path: Path, data: bytes) -> None:
    """Calamine holds every cell up to the farthest, so a small file can ask for gigabytes."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES // 10**6} MB"
            raise InputError.at(path, None, f"is over the limit of {limit} when it is unpacked")
        cells = 0
        for part in parts:
            with archive.open(part) as file:
                xml = file.read(part.file_size + 1)  # It fails if the size is understated.
            cells += _ods_cells(xml) if part.filename == "content.xml" else _xlsx_cells(xml)
    if cells > MAX_WORKBOOK_CELLS:
        cause = f"spans {cells:,} cells, over the limit of {MAX_WORKBOOK_CELLS:,}"
        raise InputError.at(path, None, f"{cause}: clear any stray cell, or save it as CSV")


def _xlsx_cells(xml: bytes) -> int:
    height, columns = 0, set()
    for cell in _XLSX_CELL.finditer(xml):
        height = max(height, int(cell[2]))
        columns.add(cell[1])
    last = max(columns, key=lambda letters: (len(letters), letters), default=b"")
    return height * sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))


def _ods_cells(xml: bytes) -> int:
    cells = 0
    for table in xml.split(b"</table:table>"):
        height = width = row = column = 0
        for tag in _ODS_TAG.finditer(table):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(tag[2])) else 1
            row, column = (row + repeats, 0) if tag[1] == b"row" else (row, column + repeats)
            if b"value" in tag[2] or b"formula" in tag[2]:
                height, width = row, max(width, column)
        cells += height * width
    return cells
