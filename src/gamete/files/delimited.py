"""Splitting CSV and other separated text into rows."""

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from gamete.files.cells import MAX_CELLS, MAX_ROWS, SheetRow, clean, unescape
from gamete.files.text import TextFile

SEPARATORS = "\t;,|"
_DECLARED = re.compile(rf'"?sep=([{SEPARATORS}])"?\n', re.IGNORECASE)  # Excel's optional line.
_NUMERIC = re.compile(r"[-+−(\s]*+[.,]?[0-9][-+−0-9.,'°eENSW)\s]*+")
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 150, 1_000_000


def split(file: TextFile) -> tuple[list[SheetRow], str]:
    """The rows that are not empty, and their separator."""
    if declared := _DECLARED.match(file.text):
        file, separator = TextFile(file.path, file.text[declared.end() - 1 :]), declared[1]
    else:
        sample = file.text[:_SAMPLE_CHARACTERS]
        separator = max(SEPARATORS, key=lambda candidate: _evidence(sample, candidate))
    if file.text.count(separator) + file.text.count("\n") > MAX_CELLS:
        raise file.error(None, f"has more than the limit of {MAX_CELLS:,} cells")
    rows = list(islice(_rows(file, separator), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise file.error(None, f"has more than the limit of {MAX_ROWS:,} rows")
    return rows, separator


def _evidence(sample: str, separator: str) -> tuple[bool, int]:
    """The right separator gives a header as wide as most rows, and numbers in cells of their own.

    `csv.Sniffer` goes by the widths alone, so titles and decimal commas mislead it.
    """
    numbers, widths, text_widths = 0, Counter[int](), set()
    reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    with contextlib.suppress(csv.Error):
        for cells in islice(filter(any, reader), _SAMPLE_ROWS):
            if len(cells) > 1:
                widths[len(cells)] += 1
                numbers += sum(1 for cell in cells if _NUMERIC.fullmatch(cell))
                if not any(map(_NUMERIC.match, cells)):
                    text_widths.add(len(cells))
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return count > 1 and width in text_widths, numbers + count


def _rows(file: TextFile, separator: str) -> Iterator[SheetRow]:
    # A quotation mark that is never closed takes in the rest of the file, and so this last row.
    text = io.StringIO(f"{file.text}\n\n")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    line, cells = 1, list[str]()
    try:
        for cells in reader:
            cleaned = [clean(unescape(cell)) for cell in cells]
            if any(cleaned):
                yield SheetRow(line, cleaned)
            opened, line = line, reader.line_num + 1
    except csv.Error as error:
        raise file.error(line, f"{error}; is a quotation mark missing?") from None
    if cells:
        raise file.error(opened, "a quotation mark is not closed")
