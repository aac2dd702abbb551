"""`gamete ask`, `gamete tell` and `gamete status`."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import gamete as gm
from gamete.cli import reporting
from gamete.evaluation.plain_data import read_outputs


def ask(
    store: reporting.StoreFile,
    count: Annotated[int, typer.Option("--count", "-n", metavar="N", help="How many.")] = 1,
) -> None:
    """Print new trials of a study, one JSON object a line. A study file's store is made if new."""
    with reporting.refusing():
        trials = _study(store).ask(count)
    for trial in trials:
        reporting.show(trial._asdict(), as_json=True)
    if len(trials) < count:
        print("gamete: every other solution that was found is pending or told", file=sys.stderr)


def tell(
    store: reporting.StoreFile,
    id: Annotated[int, typer.Argument(help="The trial's id.")],
    outputs: Annotated[
        list[str] | None, typer.Argument(help="Numbers, NAME=NUMBER pairs, or a JSON object.")
    ] = None,
    fail: Annotated[str | None, typer.Option(metavar="WHY", help="It gave no result.")] = None,
) -> None:
    """Report the result of a trial."""
    with reporting.refusing():
        if (fail is None) == (not outputs):
            raise ValueError(f"{store}: give the outputs of trial {id}, or else --fail WHY")
        study = _study(store)
        try:
            if outputs:
                study.tell(id, _parsed(outputs))
            else:
                study.fail(id, str(fail))
        except gm.StoreError:
            raise
        except ValueError as error:
            raise ValueError(f"{store}: {error}") from None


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


def _parsed(words: list[str]) -> Any:
    try:
        if words[0].lstrip().startswith("{") or not all("=" in word for word in words):
            return read_outputs(" ".join(words))
        pairs = [word.partition("=")[::2] for word in words]
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a name is given twice")
        return {name: _number_or_text(text) for name, text in pairs}
    except ValueError as error:
        raise ValueError(
            f"{' '.join(words)!r} must be numbers such as 1.5, NAME=NUMBER pairs or a JSON object:"
            f" {error}"
        ) from None


def _number_or_text(text: str) -> Any:
    """Text is a note, which is refused later if its name is an objective's."""
    if re.match(r"0\d|.*_", text):  # A label such as 007 or 1_2, which Python reads as a number.
        return text
    try:
        return int(text) if text.isdecimal() else read_outputs(text)
    except ValueError:
        return text
