"""Breeding a new candidate whenever a worker is free."""

from collections import deque
from functools import cached_property
from itertools import islice, takewhile

import numpy as np

from gamete.evaluation.evaluators.dispatcher import Dispatcher
from gamete.evaluation.evaluators.recorded import Journal
from gamete.evaluation.queue import Ticket
from gamete.evaluation.replies import Reply
from gamete.evaluation.workers.pool import Job, Pool
from gamete.jit.arrays import Ints, Words
from gamete.run.ask_tell.session import Session
from gamete.run.engine import Engine
from gamete.run.settings import Settings

_STALE_SECONDS = 0.02  # The longest that a candidate should wait in a chunk.


def _is_plain(answered: tuple[Ticket, Reply]) -> bool:
    return not (answered[1].kind or answered[1].extras)


class AsynchronousEngine(Engine):
    """Asks for each free worker, and tells each reply as it comes."""

    def __init__(self, settings: Settings, pool: Pool, journal: Journal | None) -> None:
        super().__init__(settings.layout, settings, None)
        self._pool, self._journal, self._session = pool, journal, Session(self)
        self._calls = Dispatcher(pool, journal, self.queue, _STALE_SECONDS)
        self._found_nothing = False  # Nothing new was found, nor will be until a reply comes.

    def advance(self) -> None:
        """Give each free worker a job, and count the replies that come within a moment."""
        try:
            self._top_up()
            if self._calls.open:
                self._calls.collect()
            while replies := self._calls.replies:
                # Plain numbers are told in bulk, up to the search's next update.
                next_ones = islice(replies.items(), self._session.room)
                plain = [ticket for ticket, _ in takewhile(_is_plain, next_ones)]
                self._tell(*plain or [next(iter(replies))])
        finally:
            self._calls.note_uncounted()

    def wind_down(self, seconds: float) -> None:
        try:
            self._calls.drain(seconds, self._tell)
        finally:
            self._calls.note_uncounted()

    def stop_reason(self) -> str:
        is_exhausted = self._found_nothing and not self._calls.open
        return super().stop_reason() or ("exhausted" if is_exhausted else "")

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
        unsent, calls, counters = self._unsent, self._calls, self.context.counters
        while self._pool.free and (unsent or not self._found_nothing):
            left = self.settings.limits.max_evals - counters.evaluations - len(calls.open)
            if left <= 0 or self.stop_reason():
                return
            count = calls.chunk_size(min(left, self.context.batch.size))
            if not unsent:
                unsent += self._jobs(*self._session.ask(count, self.stop_reason))
                self._found_nothing = len(unsent) < count
            calls.send(unsent, count)

    def _tickets(self, ids: Ints, genes: Words) -> list[Ticket]:
        return [(0, trial, row.tobytes()) for trial, row in zip(ids.tolist(), genes, strict=True)]

    def _jobs(self, ids: Ints, genes: Words) -> list[Job]:
        solutions = self.layout.decode(genes).solutions()
        return list(zip(self._tickets(ids, genes), solutions, strict=True))

    def _tell(self, *tickets: Ticket) -> None:
        told, replies = self.context.counters.evaluations, self._calls.replies
        try:
            if len(tickets) == 1:
                self._session.tell(tickets[0][1], replies[tickets[0]])
            else:
                outputs = np.array([replies[ticket].numbers for ticket in tickets])
                self._session.tell_all(np.array([ticket[1] for ticket in tickets]), outputs)
        finally:
            if self.context.counters.evaluations > told:  # Even if a callback then raised.
                for ticket in tickets:
                    self._calls.close(ticket)
                self._found_nothing = False
