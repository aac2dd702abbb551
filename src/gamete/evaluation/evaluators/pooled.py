"""Serving a generation with a pool of workers, and making the run that one process would."""

from collections import deque

from gamete.evaluation.evaluators.dispatcher import Dispatcher
from gamete.evaluation.evaluators.recorded import Journal
from gamete.evaluation.queue import EvaluationQueue, Ticket
from gamete.evaluation.workers.pool import Job, Pool
from gamete.jit.steps import Step


class PooledEvaluator:
    """Replies go to the journal as they come, and to the run in the order of their rows."""

    whole_batch = caches = True

    def __init__(self, pool: Pool, journal: Journal | None, *, batch: bool) -> None:
        self._pool, self._journal, self._batch = pool, journal, batch
        self._last_wait: float | None = None

    def bind(self, queue: EvaluationQueue) -> Step:
        self._queue, self._calls = queue, Dispatcher(self._pool, self._journal, queue)
        return self._serve

    def wind_down(self, seconds: float) -> bool:
        """Make the next step the last. Returns whether any call is left for it to wait for."""
        self._last_wait = seconds
        return bool(self._calls.open)

    def _serve(self) -> None:
        calls, tickets = self._calls, self._queue.tickets()
        entries = {ticket: entry for entry, ticket in enumerate(tickets)}

        def count(ticket: Ticket) -> None:
            self._queue.accept(entries[ticket], calls.replies[ticket], self._batch)
            calls.close(ticket)

        try:
            if self._last_wait is not None:
                calls.drain(self._last_wait, count)
                return
            unsent = self._unsent(tickets)
            for ticket in tickets:
                while ticket not in calls.replies:
                    self._send(unsent)
                    if self._queue.control.paused:
                        return
                    calls.collect()
                count(ticket)
        finally:
            calls.note_uncounted()

    def _send(self, unsent: deque[Job]) -> None:
        calls = self._calls
        while unsent and not calls.must_stop and self._pool.free:
            calls.send(unsent, len(unsent) if self._batch else calls.chunk_size(len(unsent)))

    def _unsent(self, tickets: list[Ticket]) -> deque[Job]:
        calls = self._calls
        if self._journal:
            for ticket in self._journal.held.keys() & set(tickets) - calls.open:
                calls.replies[ticket] = self._journal.recall(ticket)
                calls.open.add(ticket)
        jobs = zip(tickets, self._queue.decoder.solutions(), strict=True)
        return deque(job for job in jobs if job[0] not in calls.open)
