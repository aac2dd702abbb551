"""Serving a generation with a pool of workers, and making the run that one process would."""

import time
from collections import deque

from gamete.evaluation.evaluators.recorded import Journal
from gamete.evaluation.queue import EvaluationQueue, Ticket
from gamete.evaluation.replies import Reply
from gamete.evaluation.workers.pool import Job, Pace, Pool
from gamete.jit.steps import Step

WAIT_SECONDS = 0.05


class PooledEvaluator:
    """Replies go to the journal as they come, and to the run in the order of their rows."""

    whole_batch = caches = True

    def __init__(self, pool: Pool, journal: Journal | None) -> None:
        self._pool, self._journal, self._pace = pool, journal, Pace(pool)
        self._sent: set[Ticket] = set()
        self._replies: dict[Ticket, Reply] = {}
        self._is_doomed = False  # A reply has come that will stop the run when its turn comes.
        self._deadline: float | None = None

    def bind(self, queue: EvaluationQueue) -> Step:
        self._queue = queue
        return self._serve

    def wind_down(self, seconds: float) -> bool:
        """Make the next step the last. Returns whether any call is left for it to wait for."""
        self._deadline = time.monotonic() + seconds
        return bool(self._sent)

    def _serve(self) -> None:
        queue, tickets = self._queue, self._queue.tickets()
        try:
            if self._deadline is not None:
                self._hand_in_the_rest(tickets, self._deadline)
                return
            unsent, entry = self._unsent(tickets), 0
            while entry < len(tickets):
                if tickets[entry] in self._replies:
                    self._hand_in(entry, tickets[entry])
                    entry += 1
                    continue
                while unsent and not self._is_doomed and self._pool.has_room():
                    jobs = [unsent.popleft() for _ in range(self._pace.chunk(len(unsent)))]
                    self._sent.update(ticket for ticket, _ in jobs)
                    self._pool.submit(jobs)
                if queue.control.paused:
                    return
                self._collect(WAIT_SECONDS)
        finally:
            queue.entries.in_flight.calls = self._pool.running + len(self._replies)

    def _unsent(self, tickets: list[Ticket]) -> deque[Job]:
        if self._journal:
            for ticket in self._journal.held.keys() & set(tickets) - self._sent:
                self._replies[ticket] = self._journal.recall(ticket)
                self._sent.add(ticket)
        jobs = zip(tickets, self._queue.decoder.solutions(), strict=True)
        return deque(job for job in jobs if job[0] not in self._sent)

    def _collect(self, seconds: float) -> int:
        replies = self._pool.collect(seconds)
        self._replies.update(replies)
        for ticket, reply in replies:
            self._pace.observe(reply)
            if self._queue.is_stopped_by(reply):
                self._is_doomed = True
            elif self._journal:
                self._journal.record(ticket, reply)
        return len(replies)

    def _hand_in(self, entry: int, ticket: Ticket) -> None:
        self._queue.accept(entry, self._replies[ticket])
        del self._replies[ticket]
        self._sent.remove(ticket)
        if self._journal:
            self._journal.held.pop(ticket, None)

    def _hand_in_the_rest(self, tickets: list[Ticket], deadline: float) -> None:
        try:
            while len(self._replies) < len(self._sent):
                left = deadline - time.monotonic()
                if not self._collect(min(max(left, 0), WAIT_SECONDS)) and left <= 0:
                    break
        finally:
            for entry, ticket in enumerate(tickets):
                if ticket in self._replies and not self._queue.is_stopped_by(self._replies[ticket]):
                    self._hand_in(entry, ticket)
