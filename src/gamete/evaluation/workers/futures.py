"""Workers that belong to somebody else, and answer with futures."""

import os
import pickle
import queue
import uuid
from abc import ABC, abstractmethod
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import cloudpickle

from gamete.evaluation.command.launcher import Launcher
from gamete.evaluation.replies import Caller, Reply
from gamete.evaluation.workers.pool import Job
from gamete.evaluation.workers.shipping import WorkerError, pack_fitness, pack_reply, unpack_reply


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

    def has_room(self) -> bool:
        return len(self._tickets) < self.size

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

    def __init__(self, fitness: Caller, workers: Executor | int, wanted: int | None):
        super().__init__()
        self._is_own = isinstance(workers, int)
        self._executor = ThreadPoolExecutor(workers) if isinstance(workers, int) else workers
        # Executors publish no size, but all the well-known ones keep it under this name.
        self._size: int = getattr(self._executor, "_max_workers", wanted or os.cpu_count() or 1)
        self._shipment = Shipment(fitness)

    @property
    def size(self) -> int:
        return self._size

    def close(self) -> None:
        for future in self._tickets:
            future.cancel()
        if isinstance(self._shipment.fitness.fitness, Launcher):
            self._shipment.fitness.fitness.close()
        if self._is_own:
            self._executor.shutdown()

    def _start(self, solutions: list[Any]) -> Any:
        return self._executor.submit(Chunk(self._shipment, solutions))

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
            chunks.append([r if isinstance(r, Reply) else unpack_reply(r) for r in replies])
        return chunks


class Shipment:
    """A fitness that is pickled once, and only if it has to leave this process."""

    def __init__(self, fitness: Caller) -> None:
        self.fitness = fitness

    @cached_property
    def packed(self) -> bytes:
        return pack_fitness(self.fitness)


class Chunk:
    """A task. Threads call it as it is; pickled, even a lambda reaches another process."""

    def __init__(self, shipment: Shipment, solutions: list[Any]) -> None:
        self._shipment, self._solutions = shipment, solutions
        self._id = uuid.uuid4().hex  # Some executors merge tasks that look alike.

    def __call__(self) -> list[Reply]:
        return [self._shipment.fitness.call(solution) for solution in self._solutions]

    def __reduce__(self) -> tuple[Any, ...]:
        return _Arrived, (self._shipment.packed, cloudpickle.dumps(self._solutions), self._id)


class _Arrived:
    def __init__(self, fitness: bytes, solutions: bytes, name: str) -> None:
        self._fitness, self._solutions, self._id = fitness, solutions, name

    def __call__(self) -> list[bytes]:
        fitness = _load(self._fitness)
        return [pack_reply(fitness.call(x)) for x in pickle.loads(self._solutions)]


_load = lru_cache(maxsize=1)(pickle.loads)
