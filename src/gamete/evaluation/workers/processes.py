"""Local worker processes, each with a pipe of its own.

loky's executor is not used: it can time out no single call, and one death fails every task in it.
"""

import itertools
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from typing import Any

import cloudpickle

from gamete.evaluation.process_groups import ProcessGroup, how_it_ended
from gamete.evaluation.replies import Reply
from gamete.evaluation.workers.child import serve
from gamete.evaluation.workers.messages import handle_log, is_log, unpack_reply
from gamete.evaluation.workers.pool import Job, WorkerError
from gamete.evaluation.workers.spawning import Child, spawn

_FALSE_STARTS = 3
_EXIT_SECONDS = 0.5  # For an idle worker to flush the files that the fitness left open.
_STARTING, _LOADING, _READY = range(3)
_LOGS_A_TURN = 1000  # More than a pipe holds, so a reply that waits behind them is reached.
_PIPES_A_WAIT = 60 if sys.platform == "win32" else 2**16  # Windows waits for 64 handles at most.


@dataclass
class Setup:
    """What all the workers of a pool share. `copies` numbers each process's copy of the fitness."""

    fitness: bytes
    timeout: float | None
    start: Callable[[], Child]
    on_log: Callable[[bytes], None]
    copies: Iterator[int]


class Worker:
    """One process, and the jobs that it owes. If it dies or hangs, another takes its place."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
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
        """Take in log records and one other message, and deal with a death or a hang."""
        silence, timeout = time.monotonic() - self._heard, self._setup.timeout
        is_late = self.jobs and self.is_ready and timeout and silence > timeout
        try:
            has_spoken = has_spoken or bool(is_late and self.pipe.poll())
            for _ in range(_LOGS_A_TURN * has_spoken):
                if not is_log(message := self.pipe.recv_bytes()):
                    return self._receive(message)
                self._setup.on_log(message)
                if not self.pipe.poll():
                    break
        except (EOFError, ConnectionError):
            return self._died(silence)
        if is_late:
            reply = Reply(None, silence, "timeout", f"the call took more than {timeout:g} s")
            return self._replace(reply)
        # A child of the fitness may hold the pipe open after the worker has gone.
        if silence > 1 and not self._process.is_alive() and not wait([self.pipe], 0):
            return self._died(silence)
        return []

    def end(self, deadline: float = 0.0) -> None:
        """Kill the process and its children. An idle one has until `deadline` to leave."""
        self.pipe.close()
        if self.is_ready and not self.jobs:
            self._process.join(max(0.0, deadline - time.monotonic()))
        self._group.end()
        self._process.terminate()  # One that is still starting has no group yet.
        self._process.join()
        self._lifeline.close()

    def _start(self) -> None:
        self._process, self.pipe, self._lifeline = self._setup.start()
        self._group = ProcessGroup(self._process.pid)
        self._stage, self._heard = _STARTING, time.monotonic()

    def _send_jobs(self) -> None:
        try:
            self.pipe.send_bytes(cloudpickle.dumps([solution for _, solution in self.jobs]))
        except ConnectionError:
            self._replace(None)  # It died while idle, which is no candidate's fault.
        self._heard = time.monotonic()

    def _receive(self, message: bytes) -> list[tuple[Any, Reply]]:
        self._heard = time.monotonic()
        if self._stage == _STARTING:
            self.pipe.send(next(self._setup.copies))
            self.pipe.send_bytes(self._setup.fitness)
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
        on_log: Callable[[bytes], None] = handle_log,
        copies: Iterator[int] | None = None,
    ) -> None:
        start = start or partial(spawn, serve, size)
        setup = Setup(fitness, timeout, start, on_log, copies or itertools.count())
        self.size = size
        self._workers: list[Worker] = []
        try:
            for _ in range(size):
                self._workers.append(Worker(setup))
        except BaseException:
            self.close()
            raise

    @property
    def running(self) -> int:
        return sum(bool(worker.jobs) and worker.is_ready for worker in self._workers)

    @property
    def free(self) -> int:
        return sum(not worker.jobs for worker in self._workers)

    def submit(self, jobs: list[Job]) -> None:
        min(self._workers, key=lambda w: (len(w.jobs), not w.is_ready)).take(jobs)

    def collect(self, seconds: float) -> list[tuple[Any, Reply]]:
        pipes, spoken = [worker.pipe for worker in self._workers], set[object]()
        seconds = seconds if len(pipes) <= _PIPES_A_WAIT else min(seconds, 0.002)
        for first in range(0, len(pipes), _PIPES_A_WAIT):
            spoken.update(wait(pipes[first : first + _PIPES_A_WAIT], 0 if spoken else seconds))
        return [pair for worker in self._workers for pair in worker.listen(worker.pipe in spoken)]

    def close(self) -> None:
        workers, self._workers = self._workers, []
        for worker in workers:
            worker.pipe.close()
        deadline = time.monotonic() + _EXIT_SECONDS
        for worker in workers:
            worker.end(deadline)
