"""What the commands that work on studies and stores print."""

import io
import json
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import gamete as gm
from gamete.evaluation.plain_data import plain

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
StoreFile = Annotated[
    Path, typer.Argument(readable=False, help="A store, or the study file that names it.")
]


@contextmanager
def refusing() -> Iterator[None]:
    """End with status 2 and one line if the input is bad."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            yield
    except ValueError as error:
        cause = str(error).replace("accept_changes=True", "--accept-changes")
        print("gamete:", *cause.splitlines(), file=sys.stderr)
        raise typer.Exit(2) from None


def _show_warning(message: object, *_: object, **__: object) -> None:
    print("gamete:", *str(message).splitlines(), file=sys.stderr)


def store_of(file: Path) -> Path:
    if file.suffix.lower() != ".toml":
        return file
    from gamete.cli.study_file import StudyFile

    return StudyFile(file).store


def points(result: "gm.Result") -> list[dict[str, Any]]:
    """The best solution or the front, each with its named outputs."""
    front = result.front
    if len(front.objectives) == 1:
        return [{"solution": result.best, "outputs": result.outputs}]
    return [
        {"solution": front.solutions[at], "outputs": front[at].value | extras}
        for at, extras in enumerate(front.extras)
    ]


def facts(result: "gm.Result") -> dict[str, Any]:
    if len(result.front.objectives) == 1:
        answer = {"value": result.value, **points(result)[0]}
    else:
        answer = {"front": points(result)}
    names = ("feasible", "evaluations", "failure_count", "seconds", "seed", "stop_reason")
    return answer | {name: getattr(result, name) for name in names}


def lines(result: "gm.Result") -> dict[str, str]:
    summary, front = result.summary(), result.front
    if len(front.objectives) == 1:
        [name] = front.objectives
        summary["best"] = json.dumps(plain(result.best), ensure_ascii=False)  # In full.
        limited = {
            k: f"{v:.10g}" for k, v in result.outputs.items() if k in result._goals.constraints
        }
        outputs = {name: summary.pop("value")} | limited
        summary = {f"output.{k}" if k in summary else k: v for k, v in outputs.items()} | summary
    else:
        answer = {name: summary.pop(name) for name in ("front", "knee")}
        solution = json.dumps(plain(front.knee().solution), ensure_ascii=False)
        summary = answer | {"knee's solution": solution} | summary
    if result.failures:
        summary["first failure"] = " ".join(result.failures[0].message.split())
    return summary


def show(data: dict[str, Any], as_json: bool) -> None:
    text = "\n".join(f"{name}: {value}" for name, value in data.items()) if not as_json else ""
    print(text or json.dumps(plain(data)), flush=True)
