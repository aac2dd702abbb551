"""`gamete run`."""

import sys
import traceback
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import gamete as gm
from gamete.cli import reporting

if TYPE_CHECKING:
    from gamete.cli.study_file import StudyFile


def run(
    study: Annotated[Path, typer.Argument(readable=False, help="The study, as a TOML file.")],
    max_evals: Annotated[int | None, typer.Option(metavar="N", help="Replace the budget.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Calls at once.")] = None,
    accept_changes: Annotated[
        bool, typer.Option("--accept-changes", help="Resume although the fitness has changed.")
    ] = False,
    as_json: reporting.AsJson = False,
) -> None:
    """Run a study file, or resume it from its store. Ctrl-C prints the best so far."""
    from gamete.cli.study_file import StudyFile

    options = {"max_evals": max_evals, "workers": workers, "accept_changes": accept_changes or None}
    with reporting.refusing():
        file = StudyFile(study)
        if not file.has_fitness:
            raise gm.InputError(
                f"{study}: has no [fitness] to run: add one, or use `gamete ask` and `gamete tell`"
            )
        file.keywords |= {name: value for name, value in options.items() if value is not None}
        result, status = _outcome(file)
    if result is not None:
        reporting.show(reporting.facts(result) if as_json else reporting.lines(result), as_json)
    raise typer.Exit(status)


def _outcome(file: "StudyFile") -> tuple["gm.Result | None", int]:
    from gamete.evaluation.workers.pool import WorkerError

    try:
        with ExitStack() as opened, file.blaming(""):
            fitness, keywords = file.fitness(), dict(file.keywords)
            if "scheduler" in keywords:
                if "workers" in keywords:
                    raise ValueError("give either workers or scheduler")
                keywords["workers"] = opened.enter_context(_client(keywords.pop("scheduler")))
            return gm.optimize(fitness, file.space, objectives=file.objectives, **keywords), 0
    except gm.Interrupted as stop:
        print(f"gamete: interrupted. The same command resumes from {file.store}", file=sys.stderr)
        return stop.result, 130
    except (gm.EvaluationError, WorkerError) as error:
        if error.__cause__ and not isinstance(error.__cause__, FileNotFoundError | PermissionError):
            traceback.print_exception(error.__cause__)
        print(
            f"gamete: {file.path}: {error}",
            *getattr(error, "__notes__", ()),
            sep="\n",
            file=sys.stderr,
        )
        return getattr(error, "result", None), 1


def _client(address: str) -> Any:
    from gamete.core.optional import require

    try:
        return require("distributed", "scheduler", "'gamete[dask]'").Client(address)
    except (OSError, ModuleNotFoundError) as error:
        raise ValueError(f"the scheduler at {address} cannot be used: {error}") from error
