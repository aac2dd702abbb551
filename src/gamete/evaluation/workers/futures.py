"""Workers that belong to somebody else, and answer with futures."""

import os
import pickle
import queue
import secrets
import threading
import uuid
from abc import ABC, abstractmethod
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import Any

import cloudpickle

from gamete.evaluation.command.launcher import Launcher
from gamete.evaluation.replies import Caller, Reply
from gamete.evaluation.workers import messages
from gamete.evaluation.workers.logs import forwarding
from gamete.evaluation.workers.pool import Job, WorkerError


class FuturePool(ABC):
    """Keeps one chunk for each worker in flight, and no queue behind them."""

    chunk_seconds = 0.02

    def __init__(self) -> None:
        self._tickets: dict[Any, list[Any]] = {}
        self._done: queue.SimpleQueue[Any] = queue.SimpleQueue()

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def _start(self, solutions: list[Any]) -> Any:
        """A future of the replies."""

    @abstractmethod
    def _replies(self, futures: list[Any]) -> list[list[Reply]]: ...

    @property
    def running(self) -> int:
        return len(self._tickets)

    @property
    def free(self) -> int:
        return max(0, self.size - len(self._tickets))

    def submit(self, jobs: list[Job]) -> None:
        future = self._start([solution for _, solution in jobs])
        self._tickets[future] = [ticket for ticket, _ in jobs]
        future.add_done_callback(self._done.put)

    def collect(self, seconds: float) -> list[tuple[Any, Reply]]:
        futures = []
        with suppress(queue.Empty):
            futures.append(self._done.get(timeout=seconds))
            while True:
                futures.append(self._done.get_nowait())
        return [
            pair
            for future, replies in zip(futures, self._replies(futures), strict=False)
            for pair in zip(self._tickets.pop(future), replies, strict=True)
        ]


class ExecutorPool(FuturePool):
    """Any `concurrent.futures.Executor`. It stays open, unless it was made here for a command."""

    def __init__(self, caller: Caller, workers: Executor | int, wanted: int | None):
        super().__init__()
        self._is_own = isinstance(workers, int)
        self._executor = ThreadPoolExecutor(workers) if isinstance(workers, int) else workers
        # Executors publish no size, but all the well-known ones keep it under this name.
        self._size: int = getattr(self._executor, "_max_workers", wanted or os.cpu_count() or 1)
        self._fitness = PackedOnce(caller)

    @property
    def size(self) -> int:
        return self._size

    def close(self) -> None:
        for future in self._tickets:
            future.cancel()
        if isinstance(launcher := self._fitness.caller.fitness, Launcher):
            launcher.close()
        if self._is_own:
            self._executor.shutdown()

    def _start(self, solutions: list[Any]) -> Any:
        return self._executor.submit(Chunk(self._fitness, solutions))

    def _replies(self, futures: list[Any]) -> list[list[Reply]]:
        # What has finished is handed over before a broken executor ends the run.
        futures.sort(key=lambda future: future.cancelled() or future.exception() is not None)
        chunks: list[list[Reply]] = []
        for future in futures:
            try:
                replies = future.result()
            except Exception as error:
                if chunks:
                    self._done.put(future)
                    break
                raise WorkerError(
                    f"the executor failed: {type(error).__name__}: {error}. Gamete's own workers,"
                    " as in workers=4, outlive a call that kills its process"
                ) from error
            is_packed = isinstance(replies[0], bytes)
            chunks.append(messages.unpack_all(replies) if is_packed else replies)
        return chunks


class PackedOnce:
    """A fitness that is pickled once, and only if it has to leave this process."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller

    @cached_property
    def packed(self) -> bytes:
        return messages.pack_fitness(self.caller)


class Chunk:
    """A task. Threads call it as it is; pickled, even a lambda reaches another process."""

    def __init__(self, fitness: PackedOnce, solutions: list[Any]) -> None:
        self._fitness, self._solutions = fitness, solutions
        self._id = uuid.uuid4().hex  # Some executors merge tasks that look alike.

    def __call__(self) -> list[Reply]:
        return list(map(self._fitness.caller.call, self._solutions))

    def __reduce__(self) -> tuple[Any, ...]:
        packed = self._fitness.packed, cloudpickle.dumps(self._solutions)
        return partial, (_run_packed, *packed, self._id)


def _run_packed(fitness: bytes, solutions: bytes, _id: str) -> list[bytes]:
    (caller, loggers), sent = _load(fitness), []
    # A process that runs tasks on several threads keeps its own logging.
    loggers = loggers if threading.current_thread() is threading.main_thread() else None
    with forwarding(loggers, lambda name, record: sent.append(messages.pack_log(name, record))):
        replies = [messages.pack_reply(caller.call(x)) for x in pickle.loads(solutions)]
    return sent + replies


@lru_cache(maxsize=1)
def _load(fitness: bytes) -> messages.Loaded:
    return messages.load_fitness(fitness, secrets.randbits(64))
