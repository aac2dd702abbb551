"""Saving a run as it goes, and taking it up again."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from gamete.jit.arrays import Ints, Words
from gamete.run.engine import Engine
from gamete.run.results.result import Result
from gamete.run.settings import Settings
from gamete.run.store.arrays import Shelf
from gamete.run.store.database import Database
from gamete.run.store.encoding import decode, describe, encode
from gamete.run.store.errors import StoreAccessError, StoreError
from gamete.run.store.identity import conflicts, differences, identity, started_identity
from gamete.run.store.journal import StoredJournal
from gamete.run.store.summary import summarise
from gamete.run.ticker import in_background

SAVE_SECONDS = 0.8
_REPLAYED, _LONGEST_SECONDS = 25, 30
_SHARE = 0.04  # The most of its time that a run with a very large state spends on saving it.


class Store:
    """One run's store. Enter `running` or `joining`, build the engine, and then `begin`."""

    def __init__(self, path: Path, settings: Settings, mode: str, fitness: Any) -> None:
        self._database, self._settings = Database(path), settings
        self._identity = identity(settings, mode, fitness)
        self._stored: dict[str, Any] | None = None
        self._state, self._summary = (Shelf(self._database, p) for p in ("state/", "result/"))
        self.journal = StoredJournal(self._database, settings.goals)
        self._revision: int | None = None  # That of the checkpoint which the engine is from.
        self._due, self._saved_at, self._saved_count = math.inf, 0.0, 0
        self._running: ExitStack | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        """Hold the store for an optimiser, and give the settings its seed and horizon."""
        database = self._database
        with database.claimed(), ExitStack() as self._running:
            if not os.access(database.path, os.F_OK):
                self._running.callback(database.remove_if_empty)  # As after a bad setting.
            self._running.enter_context(database.opened(create=True))
            with database.transaction(writes=False):
                self._adopt(compare=True)
            yield

    @contextmanager
    def joining(self, *, compare: bool) -> Iterator[None]:
        """The same for a study, which holds the store for one call at a time."""
        with self._database.opened(create=True), self._database.transaction():
            self._adopt(compare=compare)
            yield

    def begin(
        self,
        engine: Engine,
        pending: Callable[[], tuple[Ints, Words]] | None = None,
        *,
        is_recorded: bool,
    ) -> None:
        """Put the engine in the stored state, or else store its first."""
        self._engine, self._pending, self._is_recorded = engine, pending, is_recorded
        self.journal.counters, database = engine.context.counters, self._database
        document = self._identity | started_identity(engine)
        if self._stored:
            self._check_algorithm(self._stored["algorithm"], document["algorithm"], [])
            with database.transaction(writes=False):
                self._restore()
            changing = {
                name: document[name] for name in ("source", "stopping", "algorithm", "space")
            }
            document = self._stored | changing
        if self._running is not None:
            database.log_ahead()
            self._running.callback(database.fold_log)
            self._running.enter_context(in_background(self.journal.keep_flushing))
        with database.transaction():
            if not self._stored:
                self._start_afresh()
            if document != self._stored and self._may_rewrite:
                database.put("settings", document)
            if self._running is not None:
                database.put("result", database.get("result") | {"stop_reason": "unfinished"})
        self._saved_at, self._saved_count = time.monotonic(), engine.context.counters.evaluations
        self._due = self._saved_at + SAVE_SECONDS

    @contextmanager
    def turn(self, *, writes: bool) -> Iterator[None]:
        """One call of a study: catch up with other processes, and then save it whole or not."""
        with self._database.opened():
            try:
                with self._database.transaction(writes=writes):
                    if self._database.is_blank():
                        raise self._database.damaged("it has been emptied")
                    if self._database.get("checkpoint")["revision"] != self._revision:
                        self._restore()
                    yield
                    if writes:
                        self.save(self._engine.recorder.result("unfinished"), "unfinished")
            except BaseException:
                self._revision = None
                raise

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
            self.save(self._engine.recorder.result("unfinished"), "unfinished")
            self._saved_at, self._saved_count = time.monotonic(), counters.evaluations
            self._due = self._saved_at + max(SAVE_SECONDS, (self._saved_at - now) / _SHARE)

    def save_broken_off(self, result: Result | None, reason: str) -> None:
        """Save after an exception. Only inside a fitness call is the state sure to be whole."""
        is_whole = not self._is_recorded and self._engine.queue.entries.in_flight.calls > 0
        self.save(result, reason, with_state=is_whole)

    def save(self, result: Result | None, reason: str, *, with_state: bool = True) -> None:
        database, state = self._database, self._engine.context.state
        self.journal.flush()
        document, arrays = summarise(
            self._engine, result, reason, self._pending and self._pending()
        )
        revision, mark = self._revision, self.journal.mark()
        try:
            with database.transaction():
                if revision and database.get("checkpoint")["revision"] > revision:
                    raise StoreAccessError(f"{database.name}: another optimiser has written to it")
                database.put("result", document | {"counts": mark})
                self._summary.write(arrays)
                if with_state:
                    self._revision = (revision or 0) + 1
                    kept = {"documents": encode(state.documents), "counts": mark}
                    database.put("checkpoint", {"revision": self._revision, **kept})
                    self._state.write(state.arrays)
        except BaseException:
            self._state.forget()
            self._summary.forget()
            raise

    def _adopt(self, *, compare: bool) -> None:
        database, settings = self._database, self._settings
        self._may_rewrite = compare
        if database.is_blank():
            return
        stored = database.get("settings")
        with database.reading():
            is_barren = self._is_barren(stored)
            if is_barren:
                stored["source"] = self._identity["source"]
            if compare and (found := conflicts(stored, self._identity, settings)):
                named = stored["named_algorithm"], self._identity["named_algorithm"]
                self._check_algorithm(*named, found)
            settings.seed, settings.concurrency = stored["seed"], stored["concurrency"]
            settings.cache, settings.stored_horizon = stored["cache"], decode(stored["horizon"])
            settings.rarely_valid = stored.get("rarely_valid")
            initial = np.frombuffer(bytearray.fromhex(stored["initial"]), np.uint64)
            settings.initial = initial.reshape(-1, settings.layout.words)
        self._stored = None if is_barren else stored

    def _is_barren(self, stored: dict[str, Any]) -> bool:
        """Whether a run ended with an error before anything succeeded, so may start again."""
        result = self._database.get("result")
        if result["stop_reason"] in ("unfinished", "interrupted") or stored["mode"] == "study":
            return False
        succeeded = self._database.execute("SELECT 1 FROM evaluations WHERE kind IS NULL LIMIT 1")
        return result["evaluations"] == result["failure_count"] and not succeeded

    def _check_algorithm(self, old: Any, new: Any, found: list[str]) -> None:
        if self._may_rewrite:
            found = found + differences("algorithm", old, new, self._settings.accept_changes)
        if found:
            self._refuse("is the store of another run: " + "; ".join(found))

    def _refuse(self, cause: str) -> NoReturn:
        raise StoreError(
            f"{self._database.name}: {cause}. It is unchanged; name another file to start anew"
        )

    def _start_afresh(self) -> None:
        if self._database.is_blank():
            self._database.create_tables()
        for table in ("evaluations", "arrays", "pages"):
            self._database.execute(f"DELETE FROM {table}")
        self.save(None, "unfinished")

    def _restore(self) -> None:
        database, state = self._database, self._engine.context.state
        checkpoint, arrays = database.get("checkpoint"), self._state.read()
        self._summary.forget()
        try:
            state.restore(arrays)
        except ValueError as error:
            version = database.get("settings")["version"]
            self._refuse(f"can be read, but only Gamete {version} can resume it: {error}")
        with database.reading():
            for name, document in state.documents.items():
                document.clear()
                document.update(decode(checkpoint["documents"].get(name, {}), describe))
            self.journal.resume(checkpoint["counts"])
            self._revision = checkpoint["revision"]
