"""Saving a run as it goes, and taking it up again."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Protocol

import numpy as np

from gamete.evaluation.log import Evaluated
from gamete.jit.arrays import Array, Ints, Words
from gamete.run import outside
from gamete.run.engine import Engine
from gamete.run.results.result import Result
from gamete.run.settings import Settings
from gamete.run.store.edits.check import Edits
from gamete.run.store.encoding import decode, describe
from gamete.run.store.errors import StoreAccessError, StoreBusyError, StoreError, damaged
from gamete.run.store.file.arrays import PagedArrays
from gamete.run.store.file.database import Database, connected, interpreting
from gamete.run.store.file.formats import migrate, start_empty
from gamete.run.store.file.lock import locked
from gamete.run.store.file.rows import Row, all_rows, check_rows, standing, uncounted
from gamete.run.store.file.snapshot import SnapshotReader
from gamete.run.store.file.tail import read_tail
from gamete.run.store.identity import (
    algorithms_to_compare,
    conflicts,
    differences,
    identity,
    started_identity,
)
from gamete.run.store.journal import MAX_SHARE, StoredJournal
from gamete.run.store.known_results import new_among
from gamete.run.store.outputs import encode_outputs
from gamete.run.store.reading import StoredEvaluations
from gamete.run.store.summary import summarise

SAVE_SECONDS = 0.8
_REPLAYED, _LONGEST_SECONDS = 25, 30
_CHECKED_ROWS = 20_000  # The checksums of earlier rows are checked when they are read.


class Checkpoint(NamedTuple):
    """A stored state, and the evaluations in the table and in the tail that it does not count."""

    document: dict[str, Any]
    arrays: dict[str, Array]
    uncounted: list[Row]
    tail: list[Row]


class StudySession(Protocol):
    """What a store needs of a study's session."""

    def pending(self) -> tuple[Ints, Words]: ...

    def inherit(self, ids: Ints, genes: Words, issued: int) -> None: ...


class Store:
    """One run's store. Enter `running` or `joining`, build the engine, and then `begin`.

    Nothing is written before `begin` has found that the store is this run's.
    """

    def __init__(self, path: Path, settings: Settings, mode: str, fitness: Any) -> None:
        self._path = path.absolute()  # A fitness may change the current folder.
        self._settings = settings
        self._identity, self._edits = identity(settings, mode, fitness), Edits(settings, fitness)
        self._stored: dict[str, Any] | None = None
        self._checkpoint: Checkpoint | None = None
        self._state, self._summary = PagedArrays("state/"), PagedArrays("result/")
        self.journal = StoredJournal(settings.goals)
        self._revision: int | None = None  # That of the checkpoint which the engine is from.
        self._due, self._saved_at, self._saved_count, self._saves = math.inf, 0.0, 0, 0
        self._is_study = mode == "study"

    @contextmanager
    def running(self) -> Iterator[None]:
        """Hold the store for an optimiser, and give the settings its seed and horizon."""
        with self.joining(compare=True):
            yield

    @contextmanager
    def joining(self, *, compare: bool) -> Iterator[None]:
        """The same for a study, which holds the store for one call at a time."""
        self._compares = compare
        with locked(self._path, brief=self._is_study), ExitStack() as self._opened:
            if os.access(self._path, os.F_OK):
                SnapshotReader(self._path).read(self._adopt)
            yield

    def begin(
        self,
        engine: Engine,
        known: list[Evaluated],
        session: StudySession | None = None,
        *,
        is_recorded: bool,
    ) -> None:
        """Put the engine in the stored state, or else store its first. Then add what is known."""
        self._engine, self._session, self._is_recorded = engine, session, is_recorded
        self.journal.counters = engine.context.counters
        document, is_changed = self._identity | started_identity(engine), False
        if self._stored and self._checkpoint:
            is_changed = self._resume(self._stored, document["algorithm"], self._checkpoint)
            changing = ("source", "stopping", "algorithm", "named_algorithm", "space", "version")
            document = self._stored | {name: document[name] for name in changing}
            known = new_among(self._path, known)
        document["known"], self._checkpoint = document.get("known", 0) + len(known), None
        outside.take_in(engine, known)
        if is_recorded:
            path, journal = self._path, self.journal
            engine.recorder.journal = lambda: StoredEvaluations(path, journal.mark()["last"])
            engine.recorder.is_resumed = self._is_study or bool(self._stored)
        database = self._database = self._opened.enter_context(connected(self._path, "mode=rwc"))
        migrate(database)
        with database.transaction() if self._is_study else self.journal.claiming(database):
            if not self._stored:
                start_empty(database)
            for result in known:
                self.journal.add(result)
            if known or is_changed or not self._stored:
                self.save(engine.recorder.result("unfinished"), "unfinished")
            if self._compares:
                database.put("reached", self._edits.document())
            else:
                document["source"] = (self._stored or document)["source"]
            if self._compares or is_changed:
                database.put("settings", document)
            if not self._is_study:
                database.put("result", database.get("result") | {"stop_reason": "unfinished"})
        if not self._is_study:
            self._opened.enter_context(self.journal.writing(database))
        self._saved_at, self._saved_count = time.monotonic(), engine.context.counters.evaluations
        self._due = self._saved_at + SAVE_SECONDS

    @contextmanager
    def turn(self, *, writes: bool) -> Iterator[None]:
        """One call of a study: catch up with other processes, and then save it whole or not."""
        try:
            if not writes:
                self._restore(SnapshotReader(self._path).read(self._newer_checkpoint))
                yield
                return
            if not os.access(self._path, os.F_OK):
                raise StoreAccessError(f"{self._path}: there is no such file")
            with locked(self._path, brief=True), connected(self._path, "mode=rw") as database:
                self._database = database
                migrate(database)
                with database.transaction():
                    self._restore(self._newer_checkpoint(database))
                    yield
                    self.save(self._engine.recorder.result("unfinished"), "unfinished")
        except BaseException:
            self._revision = None
            raise

    def rows(self) -> list[Row]:
        """During a turn that writes: the results and corrections that were there before it."""
        return all_rows(self._database)

    def correct(self, result: Evaluated) -> None:
        """During a turn that writes: add a correction. What was told before stays."""
        query = "SELECT max(id) FROM evaluations WHERE place = ?"
        self.journal.add(result, self._database.execute(query, result.id)[0][0])

    def save_if_due(self) -> None:
        """Call it whenever the loop has paused."""
        if self.journal.failure:
            raise self.journal.failure
        now, counters = time.monotonic(), self._engine.context.counters
        # Where the journal has every call, a save only shortens the replay. But a run that plans
        # by the clock would not replay the same calls.
        can_wait = self._is_recorded and counters.horizon_seconds == math.inf
        has_news = counters.evaluations - self._saved_count >= (_REPLAYED if can_wait else 1)
        if now >= self._due and (has_news or now - self._saved_at > _LONGEST_SECONDS):
            with suppress(StoreBusyError):  # Another program's reading must not stop the run.
                self.save(self._engine.recorder.result("unfinished"), "unfinished")
                self._saved_count = counters.evaluations
            self._saved_at = time.monotonic()
            self._due = self._saved_at + max(SAVE_SECONDS, (self._saved_at - now) / MAX_SHARE)

    def save_broken_off(self, result: Result | None, reason: str) -> None:
        """Save after an exception. Only inside a fitness call is the state sure to be whole."""
        is_whole = not self._is_recorded and self._engine.queue.entries.in_flight.calls > 0
        self.save(result, reason, with_state=is_whole)

    def save(self, result: Result | None, reason: str, *, with_state: bool = True) -> None:
        database, state, is_last = (
            self._database,
            self._engine.context.state,
            reason != "unfinished",
        )
        pending = self._session.pending() if self._session else None
        document, arrays = summarise(self._engine, result, reason, pending)
        mark, self._saves = self.journal.mark(), self._saves + 1
        looks = not self._is_study and (is_last or (result and self._saves in (1, 2, 16, 128)))
        try:
            with self.journal.committing(database, patient=is_last):
                database.put("result", document | {"counts": mark})
                self._summary.write(database, arrays)
                if with_state:
                    self._revision = (self._revision or 0) + 1
                    kept = {"documents": encode_outputs(state.documents), "counts": mark}
                    database.put("checkpoint", {"revision": self._revision, **kept})
                    self._state.write(database, state.arrays)
                if looks:
                    self._edits.look_again()
                    database.put("reached", self._edits.document())
        except BaseException:
            self._state.forget()
            self._summary.forget()
            raise

    def _adopt(self, database: Database) -> None:
        """Check that a store is whole and is this run's, and take up its settings."""
        settings = self._settings
        if not database.format:
            return
        database.check_structure()
        check_rows(database, _CHECKED_ROWS)
        summary = self._summary.read(database)
        self._was_pending = summary["pending/ids"].copy(), summary["pending/genes"].copy()
        stored = database.get("settings")
        starts_again = self._failed_from_the_start(database, stored)
        if self._compares:
            has_reach = any(type(flag) is bool for flag in stored["source"].values())
            edits = self._edits.since(stored, database.get("reached") if has_reach else None)
            found = conflicts(stored, self._identity, settings)
            named = stored["named_algorithm"], self._identity["named_algorithm"]
            if found:
                self._check_algorithm(*named, found)
            if edits and not (settings.accept_changes or starts_again):
                self._check_algorithm(*named, edits)
        settings.seed, settings.concurrency = stored["seed"], stored["concurrency"]
        settings.cache, settings.stored_horizon = stored["cache"], decode(stored["horizon"])
        settings.rarely_valid = stored.get("rarely_valid")
        initial = np.frombuffer(bytearray.fromhex(stored["initial"]), np.uint64)
        settings.initial = initial.reshape(-1, settings.layout.words)
        if not starts_again:
            self._stored, self._checkpoint = stored, self._read_checkpoint(database)

    def _failed_from_the_start(self, database: Database, stored: dict[str, Any]) -> bool:
        """Whether a run ended with an error before anything succeeded, so may start again."""
        result = database.get("result")
        if result["stop_reason"] in ("unfinished", "interrupted") or stored["mode"] == "study":
            return False
        succeeded = database.execute("SELECT 1 FROM evaluations WHERE kind IS NULL LIMIT 1")
        return result["evaluations"] == result["failure_count"] and not succeeded

    def _check_algorithm(self, old: Any, new: Any, found: list[str]) -> None:
        if self._compares:
            found = differences("algorithm", old, new) + found
        if found:
            self._refuse("is the store of another run: " + "; ".join(found))

    def _refuse(self, cause: str) -> NoReturn:
        raise StoreError(
            f"{self._path}: {cause}. It is unchanged. Name another file to start anew, and if the"
            " fitness is the same, give this one as known= to keep its results"
        )

    def _newer_checkpoint(self, database: Database) -> Checkpoint | None:
        if not database.format:
            raise damaged(self._path, "it has been emptied")
        is_known = database.get("checkpoint")["revision"] == self._revision
        return None if is_known else self._read_checkpoint(database)

    def _read_checkpoint(self, database: Database) -> Checkpoint:
        with interpreting(self._path):
            document, arrays = database.get("checkpoint"), self._state.read(database)
            rows = uncounted(database, document["counts"])
            return Checkpoint(document, arrays, rows, read_tail(database))

    def _resume(self, stored: dict[str, Any], algorithm: Any, checkpoint: Checkpoint) -> bool:
        """Take up a checkpoint. Gives True if its search has changed, so that a new one goes on."""
        engine, arrays = self._engine, checkpoint.arrays
        old, new = algorithms_to_compare(stored, self._identity, algorithm)
        self._check_algorithm(old, new, [])
        if differences("algorithm", stored["algorithm"], algorithm):
            arrays = outside.recorded_part(arrays)
        fits = outside.take_up(engine, arrays)
        self._take_documents(checkpoint)
        if fits:
            return False
        rows = SnapshotReader(self._path).read(all_rows) + checkpoint.tail
        with interpreting(self._path):
            results = list(standing(rows, is_study=self._is_study))
            late = list(standing(checkpoint.uncounted + checkpoint.tail, is_study=False))
        if self._session:
            ids, genes = self._was_pending
            last = max([-1, *ids.tolist(), *(result.id for result in results)])
            self._session.inherit(ids, genes, last + 1)
        outside.count(engine, late if engine.context.counters.evaluations else results)
        outside.teach_anew(engine, results)
        self.journal.held.clear()
        return True

    def _restore(self, checkpoint: Checkpoint | None) -> None:
        if checkpoint:
            try:
                self._engine.context.state.restore(checkpoint.arrays)
            except ValueError as error:
                self._refuse(f"another release of Gamete has written to it: {error}")
            self._take_documents(checkpoint)

    def _take_documents(self, checkpoint: Checkpoint) -> None:
        saved = checkpoint.document
        self._summary.forget()
        with interpreting(self._path):
            for name, document in self._engine.context.state.documents.items():
                document.clear()
                document.update(decode(saved["documents"].get(name, {}), describe))
            self.journal.resume(saved["counts"], checkpoint.uncounted, checkpoint.tail)
            self._revision = saved["revision"]
