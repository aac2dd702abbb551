"""Keeping a pool of workers busy, and collecting its replies."""

import math
import time
from collections import deque
from collections.abc import Callable

from gamete.evaluation.evaluators.recorded import Journal
from gamete.evaluation.queue import EvaluationQueue, Ticket
from gamete.evaluation.replies import Reply
from gamete.evaluation.workers.pool import Job, Pool

_WAIT_SECONDS = 0.05
_SENDING_SECONDS = 1e-4  # About what a chunk costs, however few jobs it has.


class Dispatcher:
    """Sends quick calls in chunks of at most `longest` seconds, and journals replies as they come.

    Attributes:
        open: The tickets that were sent, and that the run has not yet counted.
        replies: Those of them that have been answered, in the order of arrival.
        must_stop: A reply has come that will stop the run when it is counted.
    """

    def __init__(
        self, pool: Pool, journal: Journal | None, queue: EvaluationQueue, longest: float = math.inf
    ) -> None:
        self._pool, self._journal, self._queue = pool, journal, queue
        self._call_seconds = self._chunk_seconds = min(pool.chunk_seconds, longest)
        self.open: set[Ticket] = set()
        self.replies: dict[Ticket, Reply] = {}
        self.must_stop = False

    def chunk_size(self, waiting: int) -> int:
        """How many of the waiting jobs to give one worker: ever fewer, so that all end together."""
        size, fitting = self._pool.size, int(self._chunk_seconds / self._call_seconds)
        worth_sending = min(int(_SENDING_SECONDS / self._call_seconds), waiting // size + 1)
        return max(1, min(fitting, waiting, max(worth_sending, waiting // (2 * size))))

    def send(self, unsent: deque[Job], count: int) -> None:
        """Move up to `count` jobs to the pool, as one chunk."""
        if jobs := [unsent.popleft() for _ in range(min(count, len(unsent)))]:
            self.open.update(ticket for ticket, _ in jobs)
            self._pool.submit(jobs)

    def collect(self, seconds: float = _WAIT_SECONDS) -> bool:
        """Wait a moment for replies, and say whether any came."""
        replies = self._pool.collect(seconds)
        self.replies.update(replies)
        for ticket, reply in replies:
            # One slow call ends chunking at once, and it takes many quick ones to bring it back.
            self._call_seconds = max(reply.seconds, 0.9 * self._call_seconds, 1e-6)
            if self._queue.is_stopped_by(reply):
                self.must_stop = True
            elif self._journal:
                self._journal.record(ticket, reply)
        return bool(replies)

    def close(self, ticket: Ticket) -> None:
        """Forget a reply that the run has counted."""
        del self.replies[ticket]
        self.open.remove(ticket)
        if self._journal:
            self._journal.held.pop(ticket, None)

    def drain(self, seconds: float, count: Callable[[Ticket], None]) -> None:
        """Wait this long for the calls in flight, and `count` each reply that stops nothing."""
        deadline = time.monotonic() + seconds
        try:
            while len(self.replies) < len(self.open):
                left = deadline - time.monotonic()
                if not self.collect(min(max(left, 0), _WAIT_SECONDS)) and left <= 0:
                    break
        finally:
            for ticket, reply in sorted(self.replies.items()):
                if not self._queue.is_stopped_by(reply):
                    count(ticket)

    def note_uncounted(self) -> None:
        """Tell the run of the calls that it has made and not counted."""
        self._queue.entries.in_flight.calls = self._pool.running + len(self.replies)
