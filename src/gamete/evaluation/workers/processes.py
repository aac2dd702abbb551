"""Local worker processes, each with a pipe of its own.

loky's executor is not used: it can time out no single call, and one death fails every task in it.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import wait
from typing import Any

import cloudpickle

from gamete.evaluation.process_groups import end_group, how_it_ended
from gamete.evaluation.replies import Reply
from gamete.evaluation.workers.child import serve
from gamete.evaluation.workers.pool import Job
from gamete.evaluation.workers.shipping import WorkerError, unpack_reply
from gamete.evaluation.workers.spawning import Child, spawn

_FALSE_STARTS = 3
_EXIT_SECONDS = 0.5  # For an idle worker to flush the files that the fitness left open.
_STARTING, _LOADING, _READY = range(3)


class Worker:
    """One process, and the jobs that it owes. If it dies or hangs, another takes its place."""

    def __init__(self, fitness: bytes, timeout: float | None, start: Callable[[], Child]) -> None:
        self._fitness, self._timeout, self._new_child = fitness, timeout, start
        self.jobs: deque[Job] = deque()
        self._false_starts = 0
        self._start()

    @property
    def is_ready(self) -> bool:
        return self._stage == _READY

    def take(self, jobs: list[Job]) -> None:
        self.jobs += jobs
        if self.is_ready:
            self._send_jobs()

    def listen(self, has_spoken: bool) -> list[tuple[Any, Reply]]:
        """Take in one message if there is one, and deal with a death or a hang."""
        silence = time.monotonic() - self._heard
        if has_spoken:
            try:
                return self._receive()
            except (EOFError, ConnectionError):
                return self._died(silence)
        is_late = self.jobs and self.is_ready and self._timeout and silence > self._timeout
        if is_late and not self.pipe.poll():
            reply = Reply(None, silence, "timeout", f"the call took more than {self._timeout:g} s")
            return self._replace(reply)
        # A child of the fitness may hold the pipe open after the worker has gone.
        if silence > 1 and not self._process.is_alive() and not self.pipe.poll():
            return self._died(silence)
        return []

    def end(self, deadline: float = 0.0) -> None:
        """Kill the process and its children. An idle one has until `deadline` to leave."""
        self.pipe.close()
        if self.is_ready and not self.jobs:
            self._process.join(max(0.0, deadline - time.monotonic()))
        end_group(self._process.pid)
        self._process.terminate()  # One that is still starting has no group yet.
        self._process.join()
        self._lifeline.close()

    def _start(self) -> None:
        self._process, self.pipe, self._lifeline = self._new_child()
        self._stage, self._heard = _STARTING, time.monotonic()

    def _send_jobs(self) -> None:
        try:
            self.pipe.send_bytes(cloudpickle.dumps([solution for _, solution in self.jobs]))
        except ConnectionError:
            self._replace(None)  # It died while idle, which is no candidate's fault.
        self._heard = time.monotonic()

    def _receive(self) -> list[tuple[Any, Reply]]:
        message, self._heard = self.pipe.recv_bytes(), time.monotonic()
        if self._stage == _STARTING:
            self.pipe.send_bytes(self._fitness)
            self._stage = _LOADING
            return []
        reply = unpack_reply(message)
        if self.is_ready:
            return [(self.jobs.popleft()[0], reply)]
        if reply.kind:
            raise WorkerError(f"a worker cannot load the fitness: {reply.message}") from reply.error
        self._stage, self._false_starts = _READY, 0
        if self.jobs:
            self._send_jobs()
        return []

    def _died(self, seconds: float) -> list[tuple[Any, Reply]]:
        self._process.join(_EXIT_SECONDS)
        cause = f"the worker {how_it_ended(self._process.exitcode)}"
        if self.is_ready:
            return self._replace(Reply(None, seconds, "crash", cause) if self.jobs else None)
        self._false_starts += 1
        if self._false_starts == _FALSE_STARTS:
            raise WorkerError(f"{cause} before it could call the fitness")
        return self._replace(None)

    def _replace(self, reply: Reply | None) -> list[tuple[Any, Reply]]:
        """Start a new process, which takes over the jobs but for one that gets this reply."""
        self.end()
        self._start()
        return [] if reply is None else [(self.jobs.popleft()[0], reply)]


class ProcessPool:
    """`size` workers, each a fresh process unless `start` makes them otherwise."""

    chunk_seconds = 0.2  # Replies still come singly, and a worker that never waits keeps its core.

    def __init__(
        self,
        fitness: bytes,
        size: int,
        timeout: float | None,
        start: Callable[[], Child] | None = None,
    ) -> None:
        start = start or partial(spawn, serve, size, timeout is not None)
        self.size = size
        self._workers: list[Worker] = []
        try:
            for _ in range(size):
                self._workers.append(Worker(fitness, timeout, start))
        except BaseException:
            self.close()
            raise

    @property
    def running(self) -> int:
        return sum(bool(worker.jobs) and worker.is_ready for worker in self._workers)

    def has_room(self) -> bool:
        return not all(worker.jobs for worker in self._workers)

    def submit(self, jobs: list[Job]) -> None:
        min(self._workers, key=lambda w: (len(w.jobs), not w.is_ready)).take(jobs)

    def collect(self, seconds: float) -> list[tuple[Any, Reply]]:
        spoken = set(wait([worker.pipe for worker in self._workers], seconds))
        return [pair for worker in self._workers for pair in worker.listen(worker.pipe in spoken)]

    def close(self) -> None:
        workers, self._workers = self._workers, []
        for worker in workers:
            worker.pipe.close()
        deadline = time.monotonic() + _EXIT_SECONDS
        for worker in workers:
            worker.end(deadline)
