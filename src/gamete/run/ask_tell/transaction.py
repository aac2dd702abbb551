"""Several changes to a stored study, of which all are saved or none."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from gamete.core import checks
from gamete.evaluation.log import Evaluated
from gamete.evaluation.replies import Reply
from gamete.jit.arrays import Words
from gamete.run.ask_tell.study import MAX_ASKED, Study
from gamete.run.results.trial import Trial
from gamete.run.store.file.rows import standing
from gamete.run.tables.writing import decoded


class Told(NamedTuple):
    """A result with its solution. A known one has the id -1."""

    id: int
    solution: Any
    reply: Reply
    origin: str | None


class Change(NamedTuple):
    """A result for a pending or a told trial, or with no id for a new one.

    Attributes:
        genes: None for those that the trial has.
    """

    id: int | None
    reply: Reply
    genes: Words | None
    origin: str | None = None


class Transaction:
    """A study that no other process can change meanwhile.

    Attributes:
        pending: The solutions of the pending trials, by id.
        results: Each result, as corrected.
        superseded: What was told before a correction.
    """

    def __init__(self, study: Study) -> None:
        assert study._store
        self._study, rows = study, study._store.rows()
        self.layout, self.goals = study._engine.layout, study._engine.settings.goals
        self.pending: dict[int, Any] = dict(study._trials(*study._session.pending()))
        self.results = self._told(list(standing(rows, is_study=True)))
        self.told = {result.id: result for result in self.results if result.id >= 0}
        replaced = {row.replaces for row in rows}
        earlier = (row for row in rows if row.id in replaced)
        self.superseded = self._told(
            [Evaluated(row.place, 0, row.genes, row.reply(), row.origin) for row in earlier]
        )

    def ask(self, count: int) -> list[Trial]:
        trials = self._study._trials(
            *self._study._session.ask(checks.whole("count", count, 0, MAX_ASKED))
        )
        self.pending.update(trials)
        return trials

    def make(self, changes: list[Change]) -> list[int]:
        """Make all changes, once, and give their trials' ids."""
        study, ids = self._study, [change.id or 0 for change in changes]
        if corrections := {c.id: (c.reply, c.genes) for c in changes if c.id in self.told}:
            study._correct(corrections)
        # In the order of their ids, so that sorting a sheet does not change the search.
        for at in sorted(range(len(ids)), key=lambda at: (changes[at].id is None, changes[at].id)):
            trial, reply, genes, origin = changes[at]
            if trial not in self.told and genes is not None:
                ids[at] = study._adopt(genes, reply, trial, origin)
            elif trial in self.pending:
                study._report(trial, reply)
        return ids

    def _told(self, results: list[Evaluated]) -> list[Told]:
        return [Told(r.id, x, r.reply, r.origin) for r, x in decoded(self.layout, results)]


@contextmanager
def transaction(study: Study) -> Iterator[Transaction]:
    with study._turn(writes=True):
        yield Transaction(study)
