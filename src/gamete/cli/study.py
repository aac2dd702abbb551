"""`gamete ask`, `tell`, `add`, `amend` and `status`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import gamete as gm
from gamete.cli import reporting

if TYPE_CHECKING:
    from gamete.run.ask_tell.transaction import Change, Transaction

_ID_HELP = "The trial's id."


def ask(
    store: reporting.StoreFile,
    count: Annotated[int, typer.Option("--count", "-n", metavar="N", help="How many.")] = 1,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Add all pending trials to this .xlsx or .csv file."),
    ] = None,
) -> None:
    """Print new trials of a study, one JSON object a line. A study file's store is made if new."""
    with reporting.refusing():
        if sheet is None:
            trials = _study(store).ask(count)
            for trial in trials:
                reporting.show(trial._asdict(), as_json=True)
            found = len(trials)
        else:
            found = _ask_into(sheet, store, count)
    if found < count:
        print("gamete: every other solution that was found is pending or told", file=sys.stderr)


def _ask_into(sheet: Path, store: Path, count: int) -> int:
    from gamete.cli.sheet_asking import ask_into
    from gamete.run.ask_tell.transaction import transaction

    with transaction(_study(store)) as study:
        found = ask_into(sheet, study, count)
    print(f"{sheet}: {found:,} new, {len(study.pending):,} pending")
    return found


def tell(
    store: reporting.StoreFile,
    id: Annotated[int | None, typer.Argument(help=_ID_HELP)] = None,
    outputs: Annotated[
        list[str] | None, typer.Argument(help="Numbers, NAME=NUMBER pairs, or a JSON object.")
    ] = None,
    fail: Annotated[
        str | None, typer.Option(metavar="WHY", help="It gave no result, or withdraw its result.")
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take every filled row of this sheet.")
    ] = None,
) -> None:
    """Report the result of a trial, or those in a sheet. Prints what it has understood."""
    from gamete.cli import typed_results

    with reporting.refusing():
        if sheet is not None and id is None and fail is None:
            _tell_from(sheet, store)
        elif sheet is not None or id is None:
            raise ValueError(f"{store}: give a trial's id and outputs, or else --sheet FILE")
        elif (fail is None) == (not outputs):
            raise ValueError(f"{store}: give the outputs of trial {id}, or else --fail WHY")
        else:
            _change(store, lambda study: typed_results.told(study, id, outputs or [], fail))


def _tell_from(sheet: Path, store: Path) -> None:
    from gamete.cli.echo import make_and_describe
    from gamete.cli.sheet_telling import SheetChanges
    from gamete.run.ask_tell.transaction import transaction
    from gamete.run.tables.reading import ResultTable

    with transaction(_study(store)) as study:
        try:
            read = SheetChanges(ResultTable.from_file(sheet, study.layout, study.goals), study)
        except gm.InputError as error:
            raise gm.InputError(f"{error}. Nothing was taken") from None
        lines = make_and_describe(study, read.changes)
    for remark in read.remarks:
        print("gamete:", *remark.splitlines(), file=sys.stderr)
    pending = len(study.pending.keys() - {change.id for change in read.changes})
    counts = f"{len(lines):,} taken, {read.unchanged:,} told before, {pending:,} pending"
    print(*lines, f"{sheet}: {counts}", sep="\n")


def add(
    store: reporting.StoreFile,
    values: Annotated[
        list[str], typer.Argument(help="NAME=VALUE for each gene and output, or a JSON object.")
    ],
) -> None:
    """Record an experiment that was not asked for. Prints its id."""
    from gamete.cli import typed_results

    with reporting.refusing():
        _change(store, lambda study: typed_results.added(study, store, values))


def amend(
    store: reporting.StoreFile,
    id: Annotated[int, typer.Argument(help=_ID_HELP)],
    values: Annotated[
        list[str], typer.Argument(help="As for tell, and NAME=VALUE for a gene too.")
    ],
) -> None:
    """Correct a trial's outputs, or give the settings that were really used. The rest stay."""
    from gamete.cli import typed_results

    with reporting.refusing():
        _change(store, lambda study: typed_results.amended(study, store, id, values))


def _change(store: Path, change_of: Callable[["Transaction"], "Change"]) -> None:
    from gamete.cli.echo import make_and_describe
    from gamete.run.ask_tell.transaction import transaction

    with transaction(_study(store)) as study:
        try:
            change = change_of(study)
        except ValueError as error:
            raise ValueError(f"{store}: {error}") from None
        [line] = make_and_describe(study, [change])
    print(line)


def status(store: reporting.StoreFile, as_json: reporting.AsJson = False) -> None:
    """Print the best so far, the counts and any pending trials, even while a run goes on."""
    from gamete.run.store.reading import Contents

    with reporting.refusing():
        contents = Contents(reporting.store_of(store))
        result = contents.result()
    data = {
        name: contents.summary[name] for name in ("evaluations", "failure_count", "stop_reason")
    }
    if result is not None:
        data = reporting.facts(result) if as_json else reporting.lines(result)
    elif contents.failures and not as_json:
        data["first failure"] = contents.failures[0].message
    if as_json:
        data["pending"] = [trial._asdict() for trial in contents.pending]
    elif contents.pending:
        data["pending"] = ", ".join(str(trial.id) for trial in contents.pending)
    reporting.show(data, as_json)


def _study(file: Path) -> "gm.Study":
    if file.suffix.lower() != ".toml":
        from gamete.run.ask_tell.reopening import open_study

        return open_study(file)
    from gamete.cli.study_file import StudyFile

    study = StudyFile(file)
    with study.blaming(""):
        return gm.Study(study.space, objectives=study.objectives, **study.keywords)
