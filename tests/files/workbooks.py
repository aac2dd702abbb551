"""Workbooks that are made without Gamete."""

import zipfile
from xml.sax.saxutils import escape

import openpyxl


def xlsx(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def ods(path, rows, repeats=1):
    """It ends in a million empty rows, as those of LibreOffice do."""

    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{escape(value)}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    def row(cells, count):
        return f'<table:table-row table:number-rows-repeated="{count}">{cells}</table:table-row>'

    blank = '<table:table-cell table:number-columns-repeated="1000"/>'
    body = "".join(row("".join(map(cell, cells)) + blank, repeats) for cells in rows)
    table = f'<table:table table:name="May">{body}{row(blank, 10**6)}</table:table>'
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    return path
