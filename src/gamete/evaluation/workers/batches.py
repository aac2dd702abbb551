"""Splitting the calls of a batch fitness among workers."""

from typing import Any

import numpy as np

from gamete.evaluation.replies import Reply
from gamete.evaluation.workers.pool import Job, Pool
from gamete.spaces.rows.layout import Layout


class BatchPool:
    """Gives each free worker a piece of the jobs, as one call, and answers for each job.

    With `fail_together`, an exception in one piece fails all jobs that were submitted with it, as
    it would in one process. Their replies then wait for the last piece.
    """

    def __init__(self, pool: Pool, layout: Layout, *, fail_together: bool) -> None:
        self._pool, self._layout, self._fail_together = pool, layout, fail_together
        self.chunk_seconds, self.close = pool.chunk_seconds, pool.close
        self._pieces: dict[tuple[Any, ...], Reply | None] = {}

    @property
    def size(self) -> int:
        return self._pool.size

    @property
    def free(self) -> int:
        return self._pool.free

    @property
    def running(self) -> int:
        return sum(map(len, self._pieces)) if self._pool.running else 0

    def submit(self, jobs: list[Job]) -> None:
        count = max(1, min(len(jobs), self._pool.free))
        for piece in range(count):
            part = jobs[len(jobs) * piece // count : len(jobs) * (piece + 1) // count]
            tickets = tuple(ticket for ticket, _ in part)
            genes = np.frombuffer(b"".join(ticket[2] for ticket in tickets), np.uint64)
            stacked = self._layout.decode(genes.reshape(len(part), -1)).stacked()
            self._pieces[tickets] = None
            self._pool.submit([(tickets, (stacked, len(part)))])

    def collect(self, seconds: float) -> list[tuple[Any, Reply]]:
        self._pieces.update(self._pool.collect(seconds))
        done = {tickets: reply for tickets, reply in self._pieces.items() if reply}
        if self._fail_together:
            if len(done) < len(self._pieces):
                return []
            if raised := [reply for reply in done.values() if reply.error is not None]:
                done = dict.fromkeys(done, raised[0])
        for tickets in done:
            del self._pieces[tickets]
        return [
            pair
            for tickets, reply in done.items()
            for pair in zip(tickets, _by_row(reply, len(tickets)), strict=True)
        ]


def _by_row(reply: Reply, count: int) -> list[Reply]:
    seconds = reply.seconds / count
    if reply.kind:
        return [reply._replace(seconds=seconds)] * count
    rows = zip(reply.numbers.tolist(), reply.extras or [None] * count, strict=True)
    return [Reply(numbers, seconds, extras=extras) for numbers, extras in rows]
