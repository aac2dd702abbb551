"""Reading a store, during its run too. No algorithm is rebuilt, and no code of the file's runs."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gamete.core.goals import Goals
from gamete.evaluation.failures import Failure
from gamete.evaluation.log import KNOWN, Evaluated
from gamete.jit.arrays import Words
from gamete.run.results.front import Front
from gamete.run.results.history import History
from gamete.run.results.result import MAX_TOP, Result, Violations
from gamete.run.results.trace import Trace
from gamete.run.results.trial import Trial
from gamete.run.store.encoding import decode, describe
from gamete.run.store.errors import StoreError, damaged
from gamete.run.store.file.arrays import PagedArrays
from gamete.run.store.file.database import Database, interpreting
from gamete.run.store.file.rows import Row, genes_of, journal_document, select, standing, uncounted
from gamete.run.store.file.snapshot import SnapshotReader
from gamete.run.store.file.tail import read_tail
from gamete.run.store.latest import catch_up, stored_archive
from gamete.run.store.summary import HISTORY, TRACE
from gamete.spaces.rows.layout import Layout

_ROWS_A_READ = 2000


class Evaluation(NamedTuple):
    """One record of a store.

    Attributes:
        kind, message: Those of a `Failure`, or else None.
        trial: Its id in a study.
        origin: "known", "added" or "added from SHEET" for a result that the run did not ask for.
        replaces: For a correction, the number of the record that it corrects.
    """

    number: int
    generation: int
    solution: Any
    outputs: dict[str, Any]
    kind: str | None
    message: str | None
    seconds: float
    trial: int | None
    origin: str | None
    replaces: int | None


class Contents:
    """All that a store had when it was read, even if no evaluation had succeeded.

    Attributes:
        settings: The run's settings, as docs/stores.md lists them.
        summary: The counts and the stop reason.
        pending: A study's trials that were asked for and not told.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._reader = SnapshotReader(self.path.absolute())
        late = self._reader.read(self._fetch)
        with interpreting(self.path):
            self.settings: dict[str, Any] = decode(self.encoded, describe)
            self.settings |= {name: decode(self.encoded[name]) for name in ("space", "constraints")}
            self.layout = Layout(self.settings["space"])
            self.goals = Goals(
                self.settings["objectives"],
                self.settings["constraints"],
                decode(self.encoded.get("descriptors")) or (),
                self.settings.get("vector"),
            )
            self.summary: dict[str, Any] = decode(self._encoded_summary, describe)
            catch_up(self.summary, self._arrays, late, self.layout, self.goals, self.settings)
            ids, genes = self._arrays["pending/ids"].tolist(), self._arrays["pending/genes"]
            self.pending = list(map(Trial, ids, self._solutions(genes)))
            failed = zip(
                self._solutions(self._arrays["failed"]), self.summary["failures"], strict=True
            )
            self.failures = [Failure(solution, *reason) for solution, reason in failed]

    def _fetch(self, database: Database) -> list[Row]:
        """Take what the file has, and give the evaluations that its summary does not count."""
        if not database.format:
            raise StoreError(f"{self.path}: is empty, and not a Gamete store")
        if database.format == 1:  # It has no checksums.
            database.check_structure()
        self.encoded: dict[str, Any] = database.get("settings")
        self._encoded_summary = database.get("result")
        self._arrays = {k: v.copy() for k, v in PagedArrays("result/").read(database).items()}
        self._in_table, self._tail = journal_document(database)["last"], read_tail(database)
        self._last: int = self._in_table + len(self._tail)
        return uncounted(database, self._encoded_summary["counts"]) + self._tail

    @property
    def has_records(self) -> bool:
        """False for a batch or compiled fitness, whose evaluations are not recorded singly."""
        return bool(self._last > self.settings.get("known", 0))

    def records(self) -> Iterator[Evaluation]:
        """Each recorded evaluation and correction, in the order in which they were written."""
        for rows in self._pieces(self._last):
            with interpreting(self.path):
                solutions = self._solutions(genes_of(rows, self.layout.words))
                evaluations = list(map(self._evaluation, rows, solutions))
            yield from evaluations

    def evaluations(self, last: int | None = None) -> Iterator[Evaluated]:
        """The results of the first `last` records, or of all, with their corrections made."""
        rows = chain.from_iterable(self._pieces(min(self._last, last or self._last)))
        with interpreting(self.path):
            yield from standing(rows, is_study=self._is_study)

    def results(self) -> Iterator[tuple[Any, Any]]:
        """Each solution with its outputs or its failure: of a batch or compiled run, the best."""
        evaluations, names = self.evaluations(), self.goals.outputs
        while piece := list(islice(evaluations, _ROWS_A_READ)):
            solutions = self._solutions(genes_of(piece, self.layout.words))
            for solution, (_, _, _, reply, _) in zip(solutions, piece, strict=True):
                named = dict(zip(names, reply.numbers or (), strict=False)) | (reply.extras or {})
                yield solution, reply if reply.kind else named
        if not self.has_records and (result := self.result()):
            for index, extras in enumerate(result.front.extras):
                solution, values = result.front[index]
                yield solution, values | extras
            if len(names) == 1:
                yield from ((x, {names[0]: value}) for x, value in result.top(MAX_TOP)[1:])

    def result(self) -> "StoredResult | None":
        """None if no evaluation has succeeded."""
        with interpreting(self.path):
            return self._result() if len(self._arrays["genes"]) else None

    @property
    def _is_study(self) -> bool:
        return bool(self.settings["mode"] == "study")

    def _pieces(self, last: int) -> Iterator[list[Row]]:
        for start in range(1, last + 1, _ROWS_A_READ):
            yield self._rows(range(start, min(start + _ROWS_A_READ, last + 1)))

    def _rows(self, ids: range) -> list[Row]:
        in_table = [at for at in ids if at <= self._in_table]
        rows = self._reader.read(lambda database: select(database, in_table))
        return rows + [row for row in self._tail if row.id in ids]

    def _result(self) -> "StoredResult":
        summary, settings, goals = self.summary, self.settings, self.goals
        genes, values = self._arrays["genes"], self._arrays["values"]
        size, horizon = 1 if goals.count == 1 else len(genes), settings["horizon"][0]
        solutions = self._solutions(genes[:size])
        counts = ("evaluations", "generations", "seconds", "cache_hits", "failure_count")
        history = {name: self._arrays[f"history/{name}"] for name in HISTORY}
        found = self._arrays.get("optima/genes")
        archive = stored_archive(summary, self._arrays, self.layout, goals)
        return StoredResult(
            **{name: summary[name] for name in (*counts, "feasible", "stop_reason")},
            **{name: settings[name] for name in ("seed", "concurrency", "algorithm")},
            front=Front(goals.objectives, solutions, values[:size], summary["extras"], self.layout),
            violations=Violations(summary["excesses"].items()),
            horizon=int(horizon) if horizon < math.inf else None,
            failures=self.failures,
            history=History(**history, objectives=tuple(goals.objectives)),
            trace=self._trace(),
            layout=self.layout,
            _goals=goals,
            _recipe=summary.get("recipe", {}),
            _outputs=summary["outputs"],
            _hall_of_fame=(genes, values[:, 0]),
            _front_genes=genes[:size],
            _archive=archive if goals.bins else None,
            _optima=None if found is None else (found, self._arrays["optima/values"]),
            _is_exact=not (settings["noisy"] or settings["dynamic"]),
            _evaluations=StoredEvaluations(self.path.absolute(), self._last),
            store=self,
        )

    def _trace(self) -> Trace:
        if "trace/rates" not in self._arrays:  # Its first successes came after the last save.
            none, width = np.zeros(0, np.int64), len(self.goals.names)
            genes = np.zeros((0, 0, self.layout.words), np.uint64)
            return Trace(none, none, {}, genes, np.zeros((0, 0, width)), self.layout)
        rates = dict(zip(self.summary["rates"], self._arrays["trace/rates"], strict=True))
        arrays = {name: self._arrays[f"trace/{name}"] for name in TRACE}
        return Trace(**arrays, rates=rates, layout=self.layout)

    def _solutions(self, genes: Words) -> list[Any]:
        if genes.dtype != np.uint64 or genes.shape[1:] != (self.layout.words,):
            raise damaged(self.path, "its genes do not fit its space")
        return list(self.layout.decode(genes).solutions()) if len(genes) else []

    def _evaluation(self, row: Row, solution: Any) -> Evaluation:
        numbers = np.frombuffer(row.outputs or b"").tolist()
        outputs = dict(zip(self.goals.outputs, numbers, strict=False)) | row.other_outputs()
        trial = row.place if self._is_study and row.origin != KNOWN else None
        ending = row.kind, row.message, row.seconds, trial, row.origin, row.replaces
        return Evaluation(row.id, row.generation, solution, outputs, *ending)


@dataclass(frozen=True)
class StoredEvaluations:
    """The results in a store's first `last` records, which are read when they are wanted."""

    path: Path
    last: int

    def __iter__(self) -> Iterator[Evaluated]:
        return Contents(self.path).evaluations(self.last) if self.last else iter(())


@dataclass(frozen=True, eq=False, repr=False)
class StoredResult(Result):
    """A result from a store. Its `algorithm` only describes the one that ran.

    Attributes:
        store: The settings, a study's pending trials, and each evaluation by `store.records()`.
    """

    store: Contents


def load(path: str | os.PathLike[str]) -> StoredResult:
    """The result that a store holds, even while its run goes on. It runs no code from the file.

    An option that is not made of numbers, text, lists, tuples and dicts comes back as its text.

    Raises:
        StoreError: The file is no store, or no evaluation in it has succeeded yet.
    """
    contents = Contents(path)
    if (result := contents.result()) is None:
        failures = contents.failures
        cause = f"; the first failure: {failures[0].message}" if failures else ""
        raise StoreError(f"{path}: has no result, since no evaluation has succeeded yet{cause}")
    return result
