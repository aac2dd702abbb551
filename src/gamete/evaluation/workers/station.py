"""What a run keeps on a Dask worker: a child process for each of its threads.

Dask cannot stop a running task, and it retries one that kills its worker, failing the neighbours
too. In a child, a hang or a crash costs only its own candidate.
"""

import pickle
import sys
import threading
import weakref
from functools import partial
from typing import Any

from gamete.evaluation.replies import Reply
from gamete.evaluation.workers.child import serve
from gamete.evaluation.workers.fork_server import ForkServer
from gamete.evaluation.workers.processes import ProcessPool
from gamete.evaluation.workers.shipping import pack_reply
from gamete.evaluation.workers.spawning import spawn

_stations: "weakref.WeakValueDictionary[str, Station]" = weakref.WeakValueDictionary()
_opening = threading.Lock()


class Cargo:
    """The fitness, as data that Dask copies once to each worker.

    Dask drops it when its client goes away, however that happens, and the children go with it.
    """

    def __init__(self, run: str, fitness: bytes, is_command: bool, timeout: float | None) -> None:
        self.run, self.fitness, self.is_command, self.timeout = run, fitness, is_command, timeout
        self._station: Station | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Cargo, (self.run, self.fitness, self.is_command, self.timeout)

    def station(self, sharing: int) -> "Station":
        with _opening:
            self._station = _stations.get(self.run) or Station(self, sharing)
            return _stations.setdefault(self.run, self._station)


class Station:
    def __init__(self, cargo: Cargo, sharing: int) -> None:
        self._fitness, self._timeout = cargo.fitness, cargo.timeout
        # A command has a process of its own already.
        self._launcher = pickle.loads(cargo.fitness) if cargo.is_command else None
        self._idle: list[ProcessPool] = []
        self._closed = False
        self._fork_server = ForkServer(sharing)
        afresh = partial(spawn, serve, sharing, cargo.timeout is not None)
        self._start = self._fork_server.fork if sys.platform == "linux" else afresh
        weakref.finalize(self, self._fork_server.close)
        weakref.finalize(self, _close_all, self._idle)

    def evaluate(self, solutions: list[Any]) -> list[Reply]:
        if self._launcher:
            return [self._launcher.call(solution) for solution in solutions]
        try:
            child = self._idle.pop()
        except IndexError:
            child = ProcessPool(self._fitness, 1, self._timeout, self._start)
        replies: list[Reply] = []
        try:
            child.submit(list(enumerate(solutions)))
            while len(replies) < len(solutions) and not self._closed:
                replies += [reply for _, reply in child.collect(0.1)]
        except BaseException:
            child.close()
            raise
        self._idle.append(child)
        if self._closed:
            _close_all(self._idle)
        return replies

    def close(self) -> None:
        self._closed = True
        if self._launcher:
            self._launcher.fitness.close()
        _close_all(self._idle)  # A busy one is closed by its own task, within a tenth of a second.
        self._fork_server.close()


def _close_all(children: list[ProcessPool]) -> None:
    while True:
        try:
            child = children.pop()
        except IndexError:
            return
        child.close()


def evaluate(cargo: Cargo, solutions: bytes, sharing: int) -> list[bytes]:
    """The task that Dask runs. `sharing` is how many threads share this machine's cores."""
    return list(map(pack_reply, cargo.station(sharing).evaluate(pickle.loads(solutions))))


def dismiss(run: str) -> None:
    # Dask calls this on its event loop, which must not wait for processes.
    if station := _stations.get(run):
        threading.Thread(target=station.close, name="gamete-dismissal").start()
