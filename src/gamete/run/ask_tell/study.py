"""A search that its user drives."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from gamete.core import checks
from gamete.evaluation.replies import Reply
from gamete.jit.arrays import Ints, Words
from gamete.operators.breeding import block_rows
from gamete.run.ask_tell.backlog import Backlog
from gamete.run.ask_tell.session import Session
from gamete.run.engine import Engine
from gamete.run.results.result import Result
from gamete.run.settings import Keywords, Settings, refuse_unknown
from gamete.spaces.layout import Decoder, Layout
from gamete.spaces.parts import SearchSpace

if TYPE_CHECKING:
    from gamete.run.store.saving import Store

DEFAULT_HORIZON = 500
MAX_ASKED = 1_000_000
KEYWORDS = (
    *("algorithm", "constraints", "seed", "initial", "repair", "valid", "horizon", "concurrency"),
    *("noisy", "dynamic", "cache", "store", "accept_changes"),
)


class Trial(NamedTuple):
    """A solution to evaluate, and the id under which to tell its result."""

    id: int
    solution: Any


class Study:
    """Ask for solutions, evaluate them in any way and at any pace, and tell the results.

    With a `store`, each call is saved before it returns, and any number of processes may make the
    same study and take turns. Nothing stays open between calls.

    Args:
        space, objectives: As for `optimize`.
        **keywords: `algorithm`, `constraints`, `seed`, `initial`, `repair`, `valid`, `horizon`,
            `concurrency`, `noisy`, `dynamic`, `cache`, `store` and `accept_changes`, as for
            `optimize`. `horizon`, the number of trials to plan for, is 500 by default.
    """

    def __init__(
        self, space: SearchSpace, *, objectives: Mapping[str, str], **keywords: Unpack[Keywords]
    ) -> None:
        refuse_unknown(keywords, KEYWORDS)
        self._start(Settings(Layout(space), objectives, keywords), compare=True)

    def _start(self, settings: Settings, *, compare: bool) -> None:
        settings.horizon = settings.horizon or DEFAULT_HORIZON
        self._lock = threading.RLock()
        self._store: Store | None = None
        if settings.store:
            from gamete.run.store import saving

            self._store = saving.Store(settings.store, settings, "study", None)
            with self._store.joining(compare=compare):
                self._build(settings)
                self._store.begin(self._engine, self._session.pending, is_recorded=True)
        else:
            self._build(settings)

    def _build(self, settings: Settings) -> None:
        self._engine = Engine(settings.layout, settings, None)
        self._session = Session(self._engine)
        self._backlog = Backlog(self._session)
        rows = block_rows(settings.layout)
        self._genes = np.zeros((rows, settings.layout.words), np.uint64)
        self._decoder = Decoder(settings.layout, self._genes, rows)

    def ask(self, count: int = 1) -> list[Trial]:
        """New trials, at once, however many are pending.

        None repeats a solution that is pending or was told, unless the cache is off. So there are
        fewer than `count` only if the search can find nothing new.
        """
        count = checks.whole("count", count, 0, MAX_ASKED)
        with self._turn(writes=True):
            ids, genes = self._session.ask(count)
            if not self._store:  # A store must have each result before `tell` returns.
                self._backlog.expect(ids)
            return self._trials(ids, genes)

    def tell(self, id: int, outputs: Any) -> None:
        """Report a trial's result, in any form that a fitness may return.

        Raises:
            ValueError: The id is unknown or was told already, or the outputs are not those that
                were declared. Nothing has changed.
        """
        try:
            numbers, extras = self._engine.queue.reader.read(outputs)
        except ValueError as error:
            cause = (
                str(error).replace("it must return", "it must be").replace("it returned", "it has")
            )
            raise ValueError(f"the result of trial {id} is wrong: {cause}") from None
        with self._lock:
            if extras or not self._backlog.take(id, numbers):
                self._report(id, Reply(numbers, 0.0, extras=extras))

    def fail(self, id: int, message: str = "the trial was reported as failed") -> None:
        """Report that a trial gave no result. It ranks last, and is listed in the failures."""
        self._report(id, Reply(None, 0.0, "reported", str(message)))

    def pending(self) -> list[Trial]:
        """The trials that were asked for and not yet told, oldest first."""
        with self._turn(writes=False):
            return self._trials(*self._session.pending())

    def result(self) -> Result:
        """The study so far. Raises ValueError if no trial has succeeded yet."""
        with self._turn(writes=False):
            result = self._engine.recorder.result("unfinished")
            failures = self._engine.queue.log.failures() if result is None else []
        if result is None:
            cause = f"; the first failure: {failures[0].message}" if failures else ""
            raise ValueError(f"the study has no result, since no trial has succeeded yet{cause}")
        return result

    def _report(self, trial: int, reply: Reply) -> None:
        trial = checks.whole("id", trial, -checks.LARGEST)
        with self._turn(writes=True):
            genes = self._session.genes(trial)
            if self._store:
                self._store.journal.record((0, trial, genes.tobytes()), reply)
                self._store.journal.held.clear()
            self._backlog.forget(trial)
            self._session.tell(trial, reply)

    def _trials(self, ids: Ints, genes: Words) -> list[Trial]:
        solutions: list[Any] = []
        for start in range(0, len(genes), len(self._genes)):
            block = genes[start : start + len(self._genes)]
            self._genes[: len(block)] = block
            self._decoder.decode(0, len(block))
            solutions += self._decoder.solutions()
        return list(map(Trial._make, zip(ids.tolist(), solutions, strict=True)))

    @contextmanager
    def _turn(self, *, writes: bool) -> Iterator[None]:
        with self._lock:
            if self._store:
                with self._store.turn(writes=writes):
                    yield
            else:
                self._backlog.clear()
                yield


def reopen(settings: Settings) -> Study:
    """A stored study, from settings that were read from its own store."""
    study = Study.__new__(Study)
    study._start(settings, compare=False)
    return study
