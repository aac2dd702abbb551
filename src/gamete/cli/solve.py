"""`gamete solve`."""

import io
import json
import math
import os
import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

import gamete as gm
from gamete.cli.report import plotter

_CHANGED = re.compile(r"the source of the fitness has changed.*?\(accept_changes.*?\)")


def _option(metavar: str, explanation: str) -> Any:
    return typer.Option(metavar=metavar, help=explanation)


def solve(
    file: Annotated[Path, typer.Argument(readable=False, help="The problem.")],
    seed: Annotated[int | None, _option("N", "Repeat a run. By default a seed is drawn.")] = None,
    max_time: Annotated[float | None, _option("SECONDS", "Search for this long.")] = None,
    max_evals: Annotated[int | None, _option("N", "Score this many solutions.")] = None,
    target: Annotated[float | None, _option("VALUE", "Stop at a value this good.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    output: Annotated[Path | None, _option("FILE", "Save a tour: .csv, .xlsx or .tour.")] = None,
    format: Annotated[str | None, _option("NAME", "The file's format, if it is unclear.")] = None,
    encoding: Annotated[str | None, _option("NAME", "Such as cp1250, if names look wrong.")] = None,
    start: Annotated[str | None, _option("NAME", "The first stop of a tour.")] = None,
    end: Annotated[str | None, _option("NAME", "The last stop of a tour.")] = None,
    is_open: Annotated[bool, typer.Option("--open", help="Do not return to the start.")] = False,
    sheet: Annotated[str | None, _option("NAME", "Which of a workbook's sheets.")] = None,
    index: Annotated[int | None, _option("N", "Which of a file's problems, from 0.")] = None,
    store: Annotated[Path | None, _option("FILE", "Keep the run here, and resume it.")] = None,
    plot: Annotated[Path | None, _option("FILE", "Draw it: .png, .svg, .pdf or .html.")] = None,
) -> None:
    """Solve a file: a tour, a spreadsheet of places, an assignment, a knapsack or MaxSAT.

    Without a budget, the search stops when it no longer improves. Ctrl-C prints the best so far.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name must not cost the result.
    options = {"format": format, "start": start, "end": end, "index": index, "sheet": sheet}
    options["open"] = is_open or None
    given: Any = {name: value for name, value in options.items() if value is not None}
    draw = plotter(plot, file, output, store) if plot else None
    try:
        budget: Any = {"max_time": max_time, "max_evals": max_evals, "target": target}
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: print(f"gamete: {text}", file=sys.stderr)
            problem = gm.problems.load(file, encoding=encoding, **given)
            write = _writer(problem, file, output) if output else None
            result = gm.solve(problem, seed=seed, store=store, **budget)
    except ValueError as error:
        _refuse(_CHANGED.sub("it holds another problem", str(error)))
    except gm.Interrupted as stop:
        if stop.result is None:
            print(f"gamete: {stop}", file=sys.stderr)
            raise
        result = stop.result
    if result.value == math.inf:
        _refuse(
            f"{file}: no route was found that visits each stop once by the roads that there are"
        )
    try:
        if write:
            write(result.best)
    except ValueError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{output}: cannot be written: {error.strerror}")
    finally:
        print(_as_json(problem, result) if as_json else _as_text(problem, result), flush=True)
    if draw:
        draw(result)
    if result.stop_reason == "interrupted":
        raise typer.Exit(130)


def _writer(problem: "gm.problems.Problem", file: Path, output: Path) -> Callable[[Any], None]:
    """Find out before the search whether its result can be saved."""
    exists = os.access(output, os.F_OK)
    if exists and output.samefile(file):
        _refuse(f"{output}: --output would overwrite the problem")
    if not os.access(output if exists else output.parent, os.W_OK) or output.is_dir():
        _refuse(f"{output}: cannot be written: it must be a file in a writable folder")
    try:
        return problem.writer(output)
    except ValueError as error:
        _refuse(f"{output}: {error}")


def _refuse(message: str) -> NoReturn:
    print(f"gamete: {message}", file=sys.stderr)
    raise typer.Exit(2)


def _as_json(problem: "gm.problems.Problem", result: "gm.Result") -> str:
    value = float(result.value)
    return json.dumps(
        {
            "value": int(value) if value.is_integer() else value,
            **({"unit": problem.unit} if problem.unit else {}),
            **problem.report(result.best),
            "evaluations": result.evaluations,
            "seconds": round(result.seconds, 3),
            "seed": result.seed,
            "stop_reason": result.stop_reason,
        }
    )


def _as_text(problem: "gm.problems.Problem", result: "gm.Result") -> str:
    unit = f" {problem.unit}" if problem.unit else ""
    # The figures come last, where a long solution does not scroll them away.
    return (
        f"{problem.describe(result.best)}\nvalue: {result.value:.15g}{unit}\n"
        f"{result.evaluations:,} evaluations in {result.seconds:.1f} s"
        f" (seed {result.seed}, stop reason: {result.stop_reason})"
    )
