"""`gamete formula`."""

import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gamete.cli.reporting import AsJson, refusing, show

if TYPE_CHECKING:
    from gamete.problems.formulas.formula import Formula

_SIMPLER_SHOWN, _LONGER_SHOWN = 6, 2


def _option(metavar: str, explanation: str) -> Any:
    return typer.Option(metavar=metavar, help=explanation)


def formula(
    file: Annotated[Path, typer.Argument(readable=False, help="A CSV file or a workbook.")],
    target: Annotated[str, _option("NAME", "The column to explain.")],
    ignore: Annotated[list[str] | None, _option("NAME", "Leave a column out. Repeatable.")] = None,
    functions: Annotated[str | None, _option("LIST", "Such as div,exp. Default: all.")] = None,
    max_time: Annotated[float | None, _option("SECONDS", "Search this long. Default: 10.")] = None,
    max_evals: Annotated[int | None, _option("N", "Fit this many formulas.")] = None,
    seed: Annotated[int | None, _option("N", "With --max-evals, it repeats a run.")] = None,
    encoding: Annotated[str | None, _option("NAME", "Such as cp1250, if names look wrong.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find a formula that gives one column of a sheet from the others.

    It prints formulas from the simplest to the most exact, and marks the one to use. Ctrl-C prints
    those found so far.
    """
    from gamete.problems.formulas.measurements import read_measurements
    from gamete.problems.formulas.regression import find_formulas
    from gamete.problems.formulas.text import identifiers

    seed = secrets.randbits(32) if seed is None else seed
    with refusing():
        sheet = read_measurements(file, target, ignore or (), encoding)
        names = identifiers(sheet.titles)
        found = find_formulas(
            sheet.table,
            sheet.targets,
            names,
            functions=None if functions is None else functions.replace(",", " ").split(),
            max_time=max_time,
            max_evals=max_evals,
            seed=seed,
        )
    if as_json:
        fields = "complexity", "rmse", "r2", "chosen"
        front = [
            {"formula": f.text} | {key: getattr(f, key) for key in fields} for f in found.front
        ]
        answer = {
            "target": sheet.target,
            "formula": next(entry.text for entry in found.front if entry.chosen),
            "columns": dict(zip(names, sheet.titles, strict=True)),
            "front": front,
        }
        show(
            answer | {"rows": len(sheet.table), "evaluations": found.evaluations, "seed": seed},
            True,
        )
    else:
        pairs = zip(sheet.titles, names, strict=True)
        shown = [name if name == title else _quoted(title) for title, name in pairs]
        print(_as_table(found.front, shown, sheet.target))
        print(f"{len(sheet.table):,} rows, {found.evaluations:,} formulas fitted (seed {seed})")
    if found.interrupted:
        raise typer.Exit(130)


def _quoted(title: str) -> str:
    return "`" + "".join(letter if letter.isprintable() else " " for letter in title) + "`"


def _as_table(front: list["Formula"], names: list[str], target: str) -> str:
    from gamete.problems.formulas.text import text_of

    at = next(index for index, entry in enumerate(front) if entry.chosen)
    simpler = sorted({at * step // _SIMPLER_SHOWN for step in range(_SIMPLER_SHOWN)} - {at})
    lines = ["  complexity       RMSE        R2  formula"]
    for entry in [front[index] for index in simpler] + front[at : at + 1 + _LONGER_SHOWN]:
        figures = f"{entry.complexity:10.0f} {entry.rmse:10.3g} {entry.r2:z9.6f}"
        lines.append(f"{'*' if entry.chosen else ' '} {figures}  {text_of(entry.terms, names)}")
    name = target if target.isidentifier() else _quoted(target)
    return "\n".join([*lines, "", f"* Use {name} = {text_of(front[at].terms, names)}"])
