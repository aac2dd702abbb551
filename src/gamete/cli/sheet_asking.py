"""`gamete ask --sheet`: a row for each pending trial, below those that the sheet has."""

from pathlib import Path
from typing import Any

from gamete.files.editing import fill_cells
from gamete.files.writing import checked_suffix, write_sheet
from gamete.run.ask_tell.transaction import Transaction
from gamete.run.tables.genes import GeneColumns
from gamete.run.tables.reading import ResultTable
from gamete.run.tables.titles import GENE, ID, OUTPUT, Key, titles_of
from gamete.run.tables.writing import failure_of


def ask_into(path: Path, study: Transaction, count: int) -> int:
    """Ask for new trials, write the sheet, and give how many there were."""
    checked_suffix(path)
    genes, goals = GeneColumns(study.layout), study.goals
    keys = [ID, *((GENE, t) for t in genes.titles), *((OUTPUT, name) for name in goals.outputs)]

    def cells_of(trial: int, solution: Any) -> dict[Key, Any]:
        return {ID: trial} | {(GENE, title): x for title, x in genes.cells(solution).items()}

    if not (path.exists() and path.stat().st_size):
        asked = study.ask(count)
        rows = ([*map(cells_of(*trial).get, keys)] for trial in study.pending.items())
        write_sheet(path, [list(titles_of(keys).values()), *rows])
        return len(asked)
    old = ResultTable.from_file(path, study.layout, goals)
    _require_this_study(old, study)
    asked, listed, table = study.ask(count), set(old.ids), old.table
    lines = {table.header.line: {k: t for k, t in titles_of(keys).items() if k not in old.columns}}
    columns = old.columns | {
        key: at for at, key in enumerate(lines[table.header.line], start=len(table.titles))
    }
    for at, trial in enumerate(old.ids):
        # What was told in another way must not look as if it were still to be done.
        if trial in study.told and len(old.empty_outputs(at)) == len(goals.outputs):
            _, solution, reply, _ = study.told[trial]
            outputs = ["failed"] if failure_of(reply, goals) else reply.numbers
            filled = zip(keys[-len(goals.outputs) :], outputs, strict=False)
            lines[table.rows[at].line] = cells_of(trial, solution) | dict(filled)
    unlisted = (trial for trial in study.pending.items() if trial[0] not in listed)
    for line, waiting in enumerate(unlisted, start=table.sheet.rows[-1].line + 1):
        lines[line] = cells_of(*waiting)
    if any(lines.values()):
        cells = {n: {columns[key]: x for key, x in row.items()} for n, row in lines.items() if row}
        fill_cells(table.sheet, cells)
    return len(asked)


def _require_this_study(old: ResultTable, study: Transaction) -> None:
    old.require_genes()
    for at, trial in enumerate(old.ids):
        if trial is not None and trial not in study.pending and trial not in study.told:
            cause = f"the study has no trial {trial}. If the sheet is another's, name a new file"
            raise old.error(at, ID, cause)
