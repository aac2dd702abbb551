"""A Dask cluster, whose workers may come and go."""

import time
import uuid
import warnings
from collections import Counter
from contextlib import suppress
from typing import Any

import cloudpickle
from distributed import KilledWorker
from distributed.comm import get_address_host

from gamete.evaluation.command.launcher import Launcher
from gamete.evaluation.replies import Caller, Reply
from gamete.evaluation.workers import station
from gamete.evaluation.workers.futures import FuturePool
from gamete.evaluation.workers.shipping import WorkerError, pack_fitness, unpack_reply

_CENSUS_SECONDS = 0.5


class ClusterPool(FuturePool):
    """Gives each thread of each worker one chunk at a time. The client stays open."""

    chunk_seconds = 0.1

    def __init__(self, fitness: Caller, client: Any, timeout: float | None) -> None:
        super().__init__()
        self._client, self._run = client, uuid.uuid4().hex
        self._places: dict[Any, str | None] = {}
        self._take_census()
        arguments = self._run, pack_fitness(fitness), isinstance(fitness.fitness, Launcher), timeout
        # A task, unlike scattered data, is made again if the workers that hold it leave.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._cargo = client.submit(station.Cargo, *arguments, key=f"gamete-cargo-{self._run}")

    @property
    def size(self) -> int:
        # With no worker yet, one task waits for the first, and makes an adaptive cluster grow.
        return max(1, self._threads.total())

    def collect(self, seconds: float) -> list[tuple[Any, Reply]]:
        if time.monotonic() - self._counted > _CENSUS_SECONDS:
            self._take_census()
        return super().collect(seconds)

    def close(self) -> None:
        with suppress(Exception):  # If the cluster has gone, so has all that the run left on it.
            self._client.run(station.dismiss, self._run, on_error="ignore")
            self._client.cancel([*self._tickets, self._cargo])

    def _take_census(self) -> None:
        try:
            self._threads: Counter[str] = Counter(self._client.nthreads())
        except Exception as error:
            raise WorkerError(f"the Dask scheduler does not answer: {error!r}") from error
        self._counted = time.monotonic()
        self._on_host: Counter[str] = Counter()
        for address, threads in self._threads.items():
            self._on_host[get_address_host(address)] += threads

    def _start(self, solutions: list[Any]) -> Any:
        # Left to itself, Dask would queue tasks on the worker that already holds the fitness.
        free = self._threads - Counter(filter(None, self._places.values()))
        place = max(free, key=free.__getitem__, default=None)
        sharing = self._on_host[get_address_host(place)] if place else 1
        future = self._client.submit(
            station.evaluate,
            *(self._cargo, cloudpickle.dumps(solutions), sharing),
            key=f"gamete-{uuid.uuid4().hex}",
            workers=place and [place],
            allow_other_workers=place is not None,
        )
        self._places[future] = place
        return future

    def _replies(self, futures: list[Any]) -> list[list[Reply]]:
        return list(map(self._replies_of, futures))

    def _replies_of(self, future: Any) -> list[Reply]:
        del self._places[future]
        try:
            return list(map(unpack_reply, future.result()))
        except KilledWorker:
            lost = Reply(None, 0.0, "crash", "every Dask worker that tried this call died")
            return [lost] * len(self._tickets[future])
        except WorkerError:
            raise
        except Exception as error:
            raise WorkerError(f"the Dask cluster failed: {error!r}") from error
