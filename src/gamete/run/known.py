"""Reading `known=`: results from elsewhere, in any form that it takes."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamete.core import checks
from gamete.core.errors import FormError, warn
from gamete.core.goals import Goals
from gamete.evaluation.log import KNOWN, Evaluated
from gamete.evaluation.outputs import OutputReader
from gamete.evaluation.replies import Reply
from gamete.jit.arrays import Words
from gamete.run.settings import Settings
from gamete.run.tables import titles

if TYPE_CHECKING:
    from gamete.run.tables.reading import ResultTable

#: What names a result in a message, its reply, and its genes or else why it is outside the space.
Given = tuple[str, Reply, Words | str]

_SHEETS = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".gz", ".bz2", ".xz"}


def read_known(settings: Settings) -> list[Evaluated]:
    """The results that lie in the space and pass `valid`. A warning counts the others."""
    results: list[Evaluated] = []
    outside: list[str] = []
    for name, reply, genes in _given(settings.given.get("known", ()), settings):
        if isinstance(genes, str):
            outside.append(genes)
        elif settings.valid and not settings.admits(genes[None])[0]:
            outside.append(f"{name} fails valid")
        else:
            results.append(Evaluated(-1, 0, genes.tobytes(), reply, KNOWN))
    if outside:
        total = len(results) + len(outside)
        warn(
            f"{len(outside):,} of {total:,} known results lie outside the space, and are left out."
            f" The first: {outside[0]}"
        )
    return results


def read_reply(name: str, outputs: Any, goals: Goals) -> Reply:
    """Outputs that a user gives, in any form that a fitness may return."""
    vector, total = goals.vector, goals.names[0]
    if vector and isinstance(outputs, Mapping) and total in outputs and vector not in outputs:
        vector = None
    try:
        if vector and isinstance(outputs, int | float) and outputs == outputs:
            raise ValueError(f"give its {vector} as a list, or their total as {{{total!r}: ...}}")
        numbers, extras = OutputReader(goals.outputs, vector).read(outputs)
    except ValueError as error:
        raise wrong_result(name, error) from None
    return Reply(numbers, 0.0, extras=extras)


def wrong_result(name: str, error: ValueError) -> ValueError:
    cause = str(error).replace("it must return", "it must be").replace("it returned", "it has")
    return ValueError(f"the result of {name} is wrong: {cause}")


def _given(known: Any, settings: Settings) -> Iterator[Given]:
    if isinstance(known, str | os.PathLike):
        read = _from_sheet if Path(known).suffix.lower() in _SHEETS else _from_store
        return read(Path(known), settings)
    if hasattr(known, "itertuples"):
        return _from_frame(known, settings)
    if isinstance(known, Mapping) or not isinstance(known, Iterable):
        raise TypeError(
            "known must be a list of (solution, outputs), a DataFrame, or the path of a sheet or a"
            f" store, not {checks.shown(known)}"
        )
    return _from_pairs(known, settings)


def _from_pairs(pairs: Iterable[Any], settings: Settings) -> Iterator[Given]:
    for index, pair in enumerate(pairs):
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError(f"known[{index}] must be (solution, outputs), not {checks.shown(pair)}")
        yield _checked(f"known[{index}]", pair[0], pair[1], settings)


def _from_store(path: Path, settings: Settings) -> Iterator[Given]:
    from gamete.run.store.reading import Contents
    from gamete.run.tables.genes import GeneColumns

    columns = GeneColumns(settings.layout)
    for number, (solution, outputs) in enumerate(Contents(path).results(), start=1):
        name = f"result {number} of {path}"
        yield _checked(name, columns.with_options(solution), outputs, settings)


def _checked(name: str, solution: Any, outputs: Any, settings: Settings) -> Given:
    reply = outputs if isinstance(outputs, Reply) else read_reply(name, outputs, settings.goals)
    try:
        return name, reply, settings.layout.pack(solution, name)
    except FormError:
        raise
    except ValueError as error:
        return name, reply, str(error)


def _from_sheet(path: Path, settings: Settings) -> Iterator[Given]:
    from gamete.run.tables.reading import ResultTable

    rows = ResultTable.from_file(path, settings.layout, settings.goals)
    count = len(settings.goals.outputs)
    return _from_table(rows, lambda at: len(rows.empty_outputs(at)) == count)


def _from_frame(frame: Any, settings: Settings) -> Iterator[Given]:
    from gamete.run.tables.reading import ResultTable

    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = ResultTable.from_values(
        Path("known"), list(frame.columns), values, settings.layout, settings.goals
    )

    def is_pending(at: int) -> bool:  # Any other NaN is a failure, as from a fitness.
        return rows.cell(at, titles.STATUS) == titles.PENDING and bool(rows.empty_outputs(at))

    return _from_table(rows, is_pending)


def _from_table(rows: "ResultTable", is_pending: Callable[[int], bool]) -> Iterator[Given]:
    from gamete.run.tables.gene_readers import OutsideError

    rows.require_genes()
    rows.require_outputs()
    for at, row in enumerate(rows.table.rows):
        if (failure := rows.failure(at)) or not is_pending(at):
            reply = failure or Reply(rows.numbers(at), 0.0, extras=rows.notes(at) or None)
            try:
                genes: Words | str = rows.row_of_genes(at)
            except OutsideError as error:
                genes = str(error)
            yield rows.table.sheet.place(row.line), reply, genes
