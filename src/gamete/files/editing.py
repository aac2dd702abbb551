"""Filling cells of a sheet that a person works in, and leaving the rest as it is."""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from typing import Any
from xml.dom.minidom import Document, Element, parseString
from xml.parsers.expat import ExpatError

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from gamete.files.sheet import Sheet
from gamete.files.text import read_bytes
from gamete.files.writing import exact_number, replacing, write_sheet

#: Values by their row's line, which counts from 1, and then by their column, which counts from 0.
Cells = Mapping[int, Mapping[int, object]]

_LONGEST_TEXT = 32_767
# What XML cannot hold is written as _x0001_, and so is the underscore of a text that looks so.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff\ud800-\udfff]|_(?=x[0-9a-fA-F]{4}_)")


def fill_cells(sheet: Sheet, cells: Cells) -> None:
    """Raises ValueError if the file cannot be written, and then it is unchanged."""
    if sheet.separator is not None:
        _fill_text(sheet, cells)
        return
    try:
        content = _filled_workbook(read_bytes(sheet.path), sheet.name, cells)
    except (zipfile.BadZipFile, ExpatError, LookupError, StopIteration):
        raise ValueError(f"{sheet.path}: cannot be added to: save it again as .xlsx") from None
    with replacing(sheet.path) as draft:
        draft.write_bytes(content)


def _fill_text(sheet: Sheet, cells: Cells) -> None:
    rows: dict[int, list[object]] = {row.line: list(row.cells) for row in sheet.rows}
    for line, values in cells.items():
        row = rows.setdefault(line, [])
        row += [None] * (max(values) + 1 - len(row))
        for column, value in values.items():
            row[column] = value
    write_sheet(sheet.path, (rows[line] for line in sorted(rows)), sheet.dialect)


def _filled_workbook(data: bytes, name: str | None, cells: Cells) -> bytes:
    """One part is changed. Libraries that edit workbooks drop charts, or formulas' values."""
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(content, "w") as new:
        target = _part_of(old, name)
        document = parseString(old.read(target))
        _fill_worksheet(document, cells)
        for part in old.namelist():
            xml = document.toxml("utf-8") if part == target else old.read(part)
            new.writestr(part, xml, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _part_of(book: zipfile.ZipFile, name: str | None) -> str:
    sheets = _named(parseString(book.read("xl/workbook.xml")), "sheet")
    sheet = next(each for each in sheets if each.getAttribute("name") == name)
    link = next(value for key, value in sheet.attributes.items() if key.endswith(":id"))
    links = _named(parseString(book.read("xl/_rels/workbook.xml.rels")), "Relationship")
    target = next(each for each in links if each.getAttribute("Id") == link)
    return posixpath.join("/xl", str(target.getAttribute("Target")))[1:]


def _fill_worksheet(document: Document, cells: Cells) -> None:
    data = _named(document, "sheetData")[0]

    def new(tag: str, *children: Any) -> Element:
        element = document.createElement(data.tagName.replace("sheetData", tag))
        for child in children:
            element.appendChild(document.createTextNode(child) if type(child) is str else child)
        return element

    for extent in _named(document, "dimension"):  # It is optional, and would now be too small.
        extent.parentNode.removeChild(extent)
    rows = _numbered(_named(data, "row"), int)
    for line, values in cells.items():
        row = rows.setdefault(line, new("row"))
        row.setAttribute("r", str(line))
        if row.hasAttribute("spans"):
            row.removeAttribute("spans")
        known = _numbered(_named(row, "c"), lambda place: xl_cell_to_rowcol(place)[1] + 1)
        for column, value in values.items():
            if value is None or value == "":
                continue
            if isinstance(value, bool) or exact_number(value) is not None:
                cell = new(
                    "c", new("v", str(int(value)) if isinstance(value, bool) else f"{value}")
                )
                cell.setAttribute("t", "b" if isinstance(value, bool) else "n")
            else:
                cell = new("c", new("is", text := new("t", _escaped(str(value)))))
                cell.setAttribute("t", "inlineStr")
                text.setAttribute("xml:space", "preserve")
            cell.setAttribute("r", xl_rowcol_to_cell(line - 1, column))
            if column + 1 in known and (style := known[column + 1].getAttribute("s")):
                cell.setAttribute("s", style)
            known[column + 1] = cell
        _set_children(row, known)
    _set_children(data, rows)


def _escaped(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"a cell is over Excel's limit of {_LONGEST_TEXT:,} characters: use .csv")
    return _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _named(parent: Document | Element, tag: str) -> list[Any]:
    return list(parent.getElementsByTagNameNS("*", tag))


def _numbered(elements: list[Element], number_of: Any) -> dict[int, Element]:
    """Rows or cells by their places. One that states none follows the one before."""
    found, number = {}, 0
    for element in elements:
        number = number_of(place) if (place := element.getAttribute("r")) else number + 1
        found[number] = element
    return found


def _set_children(parent: Element, children: dict[int, Element]) -> None:
    for child in list(parent.childNodes):
        parent.removeChild(child)
    for number in sorted(children):
        parent.appendChild(children[number])
