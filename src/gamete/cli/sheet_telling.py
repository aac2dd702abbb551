"""`gamete tell --sheet`: what each row of a sheet changes in a study."""

from collections import defaultdict
from typing import Any

from gamete.core.errors import InputError
from gamete.evaluation.log import ADDED
from gamete.evaluation.replies import Reply
from gamete.jit.arrays import Words
from gamete.run.ask_tell.transaction import Change, Told, Transaction
from gamete.run.tables.reading import ResultTable
from gamete.run.tables.titles import ID, OUTPUT
from gamete.run.tables.values import as_cell, as_read, flatten, is_same
from gamete.run.tables.writing import failure_of


class SheetChanges:
    """Reads every row and changes nothing. A row that is bad raises InputError.

    Attributes:
        remarks: For each row that is not taken although it says something new, the reason.
        unchanged: How many rows were told before.
    """

    def __init__(self, rows: ResultTable, study: Transaction) -> None:
        self._rows, self._study = rows, study
        self._origin = f"{ADDED} from {rows.table.sheet.path.stem}"
        self.changes: list[Change] = []
        self.remarks: list[str] = []
        self.unchanged = 0
        rows.require_outputs()
        self._lines: dict[int, int] = {}  # For each trial in the sheet, its row.
        for at, trial in enumerate(rows.ids):
            if trial is not None:
                self._read_trial(at, trial)
        self._read_unnumbered([at for at, trial in enumerate(rows.ids) if trial is None])

    def _read_trial(self, at: int, trial: int) -> None:
        rows, study = self._rows, self._study
        if trial not in study.pending and trial not in study.told:
            cause = f"the study has no trial {trial}. For an experiment of your own, give no id"
            raise rows.error(at, ID, cause)
        if (first := self._lines.setdefault(trial, at)) != at:
            if rows.table.rows[first].cells == rows.table.rows[at].cells:
                return
            cause = f"trial {trial} is in row {rows.table.rows[first].line} too"
            raise rows.error(at, ID, f"{cause}. For a repeated experiment, give no id")
        if trial in study.told:
            self._read_told(at, study.told[trial])
        elif reply := self._reply(at):
            self.changes.append(Change(trial, reply, self._other_genes(at, study.pending[trial])))

    def _read_told(self, at: int, told: Told) -> None:
        rows, goals = self._rows, self._study.goals
        if not (reply := self._reply(at, quietly=True)):
            if not failure_of(told.reply, goals):
                cause = f"it is empty, but trial {told.id} has a result, which stays"
                self._remark(at, f"{cause}. To withdraw that, write: failed")
            return
        is_same_trial = self._says(at, reply, told)
        if is_same_trial and not _new_notes(reply, told.reply):
            self.unchanged += 1
            return
        for earlier in (each for each in self._study.superseded if each.id == told.id):
            is_stale = not is_same_trial or (reply.extras or {}) == (earlier.reply.extras or {})
            if is_stale and self._says(at, reply, earlier):
                cause = f"this is what trial {told.id} had before its correction, which stays"
                self.remarks.append(f"{self._place(at)}: {cause}. To go back, use `gamete amend`")
                return
        genes = self._other_genes(at, told.solution)
        if genes is not None and not self._has_outputs(reply, told):
            old = rows.genes.cells(told.solution)
            new = rows.genes.cells(self._study.layout.solution(genes))
            reals = [title for title, cell in old.items() if isinstance(cell, float)] or list(old)
            if len(old) > 1 and all(old[title] != new.get(title) for title in reals):
                cause = f"trial {told.id} was told with other settings and another result"
                raise rows.error(at, ID, f"{cause}. If both were wrong, use `gamete amend`")
        self.changes.append(Change(told.id, keeping_notes(reply, told.reply), genes))

    def _read_unnumbered(self, places: list[int]) -> None:
        """Each result that no other row stands for can be that of one row without an id."""
        study, unmatched = self._study, defaultdict(list)
        for result in (*study.results, *study.superseded):
            if result.id not in self._lines:
                unmatched[self._key(result.reply)].append(result)
        new = []
        for at in places:
            if not (reply := self._reply(at)):
                continue
            alike = unmatched[self._key(reply)]
            fits = (
                n
                for n, r in enumerate(alike)
                if r.id not in self._lines and self._says(at, reply, r)
            )
            if (found := next(fits, None)) is None:
                new.append((at, reply))
            elif (result := alike.pop(found)).id < 0:
                self.unchanged += 1
            else:
                self._read_trial(at, result.id)
        added = [result for result in study.told.values() if result.origin == self._origin]
        added = [result for result in added if result.id not in self._lines]
        for at, reply in new:
            self._read_new(at, reply, added)

    def _read_new(self, at: int, reply: Reply, added: list[Told]) -> None:
        """`added` are the results that came from this sheet, and that no row now has."""
        rows = self._rows
        rows.require_genes()
        for trial, solution in self._study.pending.items():
            if trial not in self._lines and self._has_genes(at, solution) and self._is_full(at):
                self._read_trial(at, trial)
                return
        genes = rows.row_of_genes(at)
        for result in added:
            if self._has_genes(at, result.solution) or self._has_outputs(reply, result):
                cause = f"this row seems to be trial {result.id}, changed since it was added"
                cure = f"To correct that, give it the id {result.id}. Or else use `gamete add`"
                raise rows.error(at, ID, f"{cause}. {cure}")
        self.changes.append(Change(None, reply, genes, self._origin))

    def _reply(self, at: int, *, quietly: bool = False) -> Reply | None:
        """None while an output is empty."""
        rows = self._rows
        numbers, empty = rows.numbers(at), rows.empty_outputs(at)
        if (failure := rows.failure(at)) or not empty:
            return failure or Reply(numbers, 0.0, extras=rows.notes(at) or None)
        if len(empty) < len(numbers) and not quietly:
            self._remark(at, "it is empty, so the row is not taken yet")
        return None

    def _remark(self, at: int, cause: str) -> None:
        empty = OUTPUT, self._rows.empty_outputs(at)[0]
        self.remarks.append(str(self._rows.error(at, empty, cause)))

    def _place(self, at: int) -> str:
        return self._rows.table.sheet.place(self._rows.table.rows[at].line)

    def _says(self, at: int, reply: Reply, told: Told) -> bool:
        return self._has_outputs(reply, told) and self._has_genes(at, told.solution)

    def _has_outputs(self, reply: Reply, told: Told) -> bool:
        fails = [bool(failure_of(each, self._study.goals)) for each in (reply, told.reply)]
        return all(fails) if any(fails) else all(map(is_same, reply.numbers, told.reply.numbers))

    def _has_genes(self, at: int, solution: Any) -> bool:
        try:
            return self._other_genes(at, solution) is None
        except InputError:
            return False

    def _is_full(self, at: int) -> bool:
        try:
            self._rows.row_of_genes(at)
        except InputError:
            return False
        return True

    def _other_genes(self, at: int, solution: Any) -> Words | None:
        """A row's genes, or None if they are this solution's."""
        genes, cells = self._rows.row_of_genes(at, solution), self._rows.genes.cells
        return None if cells(self._study.layout.solution(genes)) == cells(solution) else genes

    def _key(self, reply: Reply) -> tuple[str, ...]:
        is_failure = failure_of(reply, self._study.goals)
        return () if is_failure else tuple(f"{number + 0.0:.9g}" for number in reply.numbers)


def keeping_notes(reply: Reply, told: Reply) -> Reply:
    """A correction keeps the further outputs that it does not name."""
    if reply.kind:
        return reply
    return reply._replace(extras=(told.extras or {}) | _new_notes(reply, told) or None)


def _new_notes(reply: Reply, told: Reply) -> dict[str, Any]:
    old = flatten(told.extras or {})

    def is_kept(name: str, note: Any) -> bool:
        cells = as_cell(note), as_cell(old.get(name))
        if all(isinstance(cell, int | float) for cell in cells):
            return is_same(*cells)
        return as_read(cells[0]).strip().casefold() == as_read(cells[1]).strip().casefold()

    notes = {} if told.kind and reply.kind else reply.extras or {}
    return {name: note for name, note in notes.items() if not is_kept(name, note)}
