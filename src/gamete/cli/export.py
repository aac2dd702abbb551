"""`gamete export`."""

import csv
import io
import json
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from gamete.cli import reporting
from gamete.evaluation.plain_data import plain

if TYPE_CHECKING:
    from gamete.run.store.reading import Contents

#: Gives the rows afresh each time, so that a million of them need no memory.
Rows = Callable[[], Iterable[dict[str, Any]]]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def export(
    store: reporting.StoreFile,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(metavar="csv|json", help="Default: as the file ends, or csv.")
    ] = None,
    best: Annotated[bool, typer.Option("--best", help="Only the best, or the front.")] = False,
) -> None:
    """Write each evaluation in a store as CSV or JSON."""
    from gamete.run.store.reading import Contents

    with reporting.refusing():
        form = (format or (output and output.suffix[1:]) or "csv").lower()
        if form not in ("csv", "json"):
            raise ValueError(f"the format must be csv or json, not {form!r}: give --format")
        path = reporting.store_of(store)
        rows, write = _rows(Contents(path), best), _write_csv if form == "csv" else _write_json
        if output is None:
            if form == "csv" and isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(newline="")  # CSV ends its own lines.
            write(rows, sys.stdout)
            return
        if os.access(output, os.F_OK) and (output.samefile(path) or output.samefile(store)):
            raise ValueError(f"{output}: --output would overwrite the study")
        try:
            with output.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                write(rows, file)
        except OSError as error:
            raise ValueError(f"{output}: cannot be written: {error.strerror or error}") from None


def _rows(contents: "Contents", best: bool) -> Rows:
    if contents.has_records and not best:
        return lambda: (record._asdict() for record in contents.records())
    result = contents.result()
    if result is not None and not best:
        print("gamete: a batch or compiled run keeps only its best solutions", file=sys.stderr)
    return lambda: reporting.points(result) if result else []


def _write_json(rows: Rows, file: TextIO) -> None:
    file.write("[")
    for index, row in enumerate(rows()):
        file.write(f"{',' if index else ''}\n{json.dumps(plain(row))}")
    file.write("\n]\n")


def _write_csv(rows: Rows, file: TextIO) -> None:
    # Genes may be inactive and outputs may be absent, so a first pass finds the columns.
    found = dict.fromkeys(key for row in rows() for key in _cells(row))
    order = {"": 0, "gene": 1, "output": 2, "call": 3}
    columns = sorted(found, key=lambda key: order[key[0]])
    header: dict[tuple[str, str], str] = {}
    for group, name in sorted(columns, key=lambda key: key[0] == "gene"):
        header[group, name] = f"{group}.{name}" if name in header.values() else name
    writer = csv.writer(file)
    writer.writerow([_cell(header[key]) for key in columns])
    for cells in map(_cells, rows()):
        writer.writerow([_cell(cells.get(key)) for key in columns])


def _cells(row: dict[str, Any]) -> dict[tuple[str, str], Any]:
    from gamete.run.results.frames import flatten

    groups: dict[str, dict[str, Any]] = {
        "": {name: row[name] for name in ("number", "generation") if name in row},
        "gene": flatten(row["solution"]),
        "output": flatten(row["outputs"]),
        "call": {name: row[name] for name in ("kind", "message", "seconds") if name in row},
    }
    return {(group, name): x for group, cells in groups.items() for name, x in cells.items()}


def _cell(value: Any) -> Any:
    """A value for a spreadsheet, which reads what follows an apostrophe as text."""
    value = plain(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    is_risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if is_risky else value
