"""`gamete export`."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from gamete.cli import reporting
from gamete.evaluation.plain_data import plain

if TYPE_CHECKING:
    from gamete.run.store.reading import Contents

#: Gives the rows afresh each time, so that a million of them need no memory.
Entries = Callable[[], Iterable[Mapping[str, Any]]]

_FORMATS = ("csv", "xlsx", "json")


def export(
    store: reporting.StoreFile,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(metavar="csv|xlsx|json", help="Default: as the file ends, or csv.")
    ] = None,
    best: Annotated[bool, typer.Option("--best", help="Only the best, or the front.")] = False,
    archive: Annotated[bool, typer.Option("--archive", help="Only the best of each cell.")] = False,
) -> None:
    """Write each evaluation and each pending trial of a store as CSV, a workbook or JSON."""
    from gamete.files.writing import write_delimited, write_sheet
    from gamete.run.store.reading import Contents
    from gamete.run.tables.writing import sheet_rows

    with reporting.refusing():
        form = (format or (output and output.suffix[1:]) or "csv").lower()
        if form not in _FORMATS:
            raise ValueError(
                f"the format must be csv or json, or xlsx, not {form!r}: give --format"
            )
        if form == "xlsx" and not (output and output.suffix.lower() == ".xlsx"):
            raise ValueError("a workbook needs --output with a name that ends in .xlsx")
        contents = Contents(path := reporting.store_of(store))
        if output and output.exists() and (output.samefile(path) or output.samefile(store)):
            raise ValueError(f"{output}: --output would overwrite the study")
        entries = _archive(contents, best) if archive else _entries(contents, best)
        rows = sheet_rows(contents.layout, contents.goals.outputs, entries)
        if output and form == "xlsx":
            write_sheet(output, rows)
        elif form == "json":
            _write_text(output, partial(_write_json, entries()))
        else:
            _write_text(output, lambda file: write_delimited(file, map(_with_points, rows)))


def _archive(contents: "Contents", best: bool) -> Entries:
    if best:
        raise ValueError("give --best or --archive, not both")
    if not contents.goals.bins:
        raise ValueError(f"{contents.path}: has no archive, since its run had no descriptors")
    result = contents.result()
    return result.archive.entries if result else list


def _entries(contents: "Contents", best: bool) -> Entries:
    if not best and (contents.has_records or contents.settings["mode"] == "study"):
        return partial(_records, contents, _corrections(contents))
    result = contents.result()
    if result is not None and not best:
        print("gamete: a batch or compiled run keeps only its best solutions", file=sys.stderr)
    return lambda: reporting.points(result) if result else []


def _corrections(contents: "Contents") -> dict[int | None, Any]:
    """The latest correction of each trial that has one."""
    records = contents.records() if contents.settings["mode"] == "study" else ()
    return {record.trial: record for record in records if record.replaces}


def _records(contents: "Contents", corrections: dict[int | None, Any]) -> Iterator[dict[str, Any]]:
    from gamete.cli.echo import named
    from gamete.run.tables.genes import GeneColumns
    from gamete.run.tables.titles import DONE, FAILED, PENDING

    is_study, cells = contents.settings["mode"] == "study", GeneColumns(contents.layout).cells
    for first in (record for record in contents.records() if not record.replaces):
        record = corrections.get(first.trial, first)
        entry: dict[str, Any] = {"number": first.number} | ({"id": first.trial} if is_study else {})
        entry |= {"generation": first.generation, "status": FAILED if record.kind else DONE}
        for name in ("solution", "outputs", "kind", "message", "seconds"):
            entry[name] = getattr(record, name)
        if first.origin:
            entry["origin"] = first.origin
        if record is not first:
            old, new = cells(first.solution), cells(record.solution)
            moved = {title: cell for title, cell in old.items() if cell != new.get(title)}
            entry["first_told"] = named(moved | (first.outputs or {FAILED: first.message}))
        yield entry
    for trial, solution in contents.pending if is_study else ():
        entry = {"number": None, "id": trial, "generation": None, "status": PENDING}
        entry |= {"solution": solution, "outputs": {}}
        yield entry | dict.fromkeys(("kind", "message", "seconds"))


def _with_points(row: list[Any]) -> list[Any]:
    """Programs take a column of 3 for integers, and one of 3.0 for reals."""
    return [repr(x) if isinstance(x, float) and x.is_integer() else x for x in row]


def _write_text(output: Path | None, write: Callable[[TextIO], None]) -> None:
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(newline="")  # CSV ends its own lines.
        write(sys.stdout)
        return
    try:
        with output.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            write(file)
    except OSError as error:
        raise ValueError(f"{output}: cannot be written: {error.strerror or error}") from None


def _write_json(entries: Iterable[Mapping[str, Any]], file: TextIO) -> None:
    file.write("[")
    for index, entry in enumerate(entries):
        file.write(f"{',' if index else ''}\n{json.dumps(plain(entry))}")
    file.write("\n]\n")
