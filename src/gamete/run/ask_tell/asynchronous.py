"""Breeding a new candidate whenever a worker is free."""

import time
from collections import deque
from functools import cached_property

import numpy as np

from gamete.evaluation.evaluators.pooled import WAIT_SECONDS
from gamete.evaluation.evaluators.recorded import Journal
from gamete.evaluation.queue import Ticket
from gamete.evaluation.replies import Reply
from gamete.evaluation.workers.pool import Job, Pace, Pool
from gamete.jit.arrays import Ints, Words
from gamete.run.ask_tell.session import Session
from gamete.run.engine import Engine
from gamete.run.settings import Settings

_STALE_SECONDS = 0.02  # The longest that a candidate should wait in a chunk.


class AsynchronousEngine(Engine):
    """Asks for each free worker, and tells each reply as it comes."""

    def __init__(self, settings: Settings, pool: Pool, journal: Journal | None) -> None:
        super().__init__(settings.layout, settings, None)
        self._pool, self._journal, self._pace = pool, journal, Pace(pool, _STALE_SECONDS)
        self._session = Session(self)
        self._replies: deque[tuple[Ticket, Reply]] = deque()
        self._owed = 0  # Jobs that were sent and have not been told.
        self._is_dry = False  # Nothing new was found, nor will be until a reply comes.

    def advance(self) -> None:
        try:
            while not (self.context.control.paused or self.stop_reason()):
                self._top_up()
                if self._owed:
                    self._collect(WAIT_SECONDS)
                while self._replies:
                    self._tell_next()
        finally:
            self._count_calls()

    def wind_down(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        stoppers: list[tuple[Ticket, Reply]] = []
        try:
            while self._owed > len(stoppers):
                left = deadline - time.monotonic()
                if not self._replies:
                    self._collect(min(max(left, 0), WAIT_SECONDS))
                if not self._replies and left <= 0:
                    break
                while self._replies:
                    if self.queue.is_stopped_by(self._replies[0][1]):
                        stoppers.append(self._replies.popleft())
                    else:
                        self._tell_next()
        finally:
            self._replies += stoppers
            self._count_calls()

    def stop_reason(self) -> str:
        return super().stop_reason() or ("exhausted" if self._is_dry and not self._owed else "")

    @cached_property
    def _unsent(self) -> deque[Job]:
        """What a resumed run had in flight. First it takes in what had finished unsaved."""
        for ticket in list(self._journal.held) if self._journal else ():
            assert self._journal is not None
            reply = self._journal.recall(ticket)
            if ticket in self._tickets(*self._session.pending()):
                self._session.tell(ticket[1], reply)
            else:
                self._session.adopt(np.frombuffer(ticket[2], np.uint64), reply)
            del self._journal.held[ticket]
        return deque(self._jobs(*self._session.pending()))

    def _top_up(self) -> None:
        unsent, counters = self._unsent, self.context.counters
        while self._pool.has_room() and (unsent or not self._is_dry):
            left = self.settings.limits.max_evals - counters.evaluations - self._owed
            if left <= 0 or self.stop_reason():
                return
            count = self._pace.chunk(min(left, self.context.batch.size))
            if not unsent:
                unsent += self._jobs(*self._session.ask(count, self.stop_reason))
                self._is_dry = len(unsent) < count
            if jobs := [unsent.popleft() for _ in range(min(count, len(unsent)))]:
                self._pool.submit(jobs)
                self._owed += len(jobs)

    def _tickets(self, ids: Ints, genes: Words) -> list[Ticket]:
        return [(0, trial, row.tobytes()) for trial, row in zip(ids.tolist(), genes, strict=True)]

    def _jobs(self, ids: Ints, genes: Words) -> list[Job]:
        solutions = self.layout.decode(genes).solutions()
        return list(zip(self._tickets(ids, genes), solutions, strict=True))

    def _collect(self, seconds: float) -> None:
        replies = self._pool.collect(seconds)
        self._replies += replies
        for ticket, reply in replies:
            self._pace.observe(reply)
            if self._journal and not self.queue.is_stopped_by(reply):
                self._journal.record(ticket, reply)

    def _tell_next(self) -> None:
        ticket, reply = self._replies[0]
        told = self.context.counters.evaluations
        try:
            self._session.tell(ticket[1], reply)
        finally:
            if self.context.counters.evaluations > told:  # Even if a callback then raised.
                self._replies.popleft()
                self._owed, self._is_dry = self._owed - 1, False
                if self._journal:
                    del self._journal.held[ticket]

    def _count_calls(self) -> None:
        self.queue.entries.in_flight.calls = self._pool.running + len(self._replies)
