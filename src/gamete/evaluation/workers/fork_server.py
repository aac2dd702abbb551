"""Starting many workers quickly on Linux, as forks of one fresh process.

That process has imported NumPy and nothing of the user's, so it is safe to fork.
"""

import multiprocessing
import os
import signal
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import Any

from gamete.evaluation.workers.child import detach, serve
from gamete.evaluation.workers.spawning import Child, spawn


class ForkServer:
    """Any thread may ask it for a worker. It starts with the first, and again if it has died."""

    def __init__(self, sharing: int) -> None:
        self._sharing, self._lock = sharing, threading.Lock()
        self._parent: Child | None = None

    def fork(self) -> Child:
        (pipe, far_end), (lifeline, held) = multiprocessing.Pipe(), multiprocessing.Pipe(False)
        with self._lock, far_end, lifeline:
            if self._parent is None or not self._parent.process.is_alive():
                self._parent = spawn(_serve_forks, self._sharing)
            line = self._parent.pipe
            line.send(None)
            for end in (far_end, lifeline):
                send_handle(line, end.fileno(), self._parent.process.pid)
            return Child(_Fork(line.recv(), line, self._lock), pipe, held)

    def close(self) -> None:
        with self._lock:
            parent, self._parent = self._parent, None
            if parent:
                parent.pipe.close()
                parent.lifeline.close()
                parent.process.join()


class _Fork:
    """Enough of a `Process` for a grandchild, whose status only its own parent can learn."""

    def __init__(self, pid: int, line: Connection, lock: threading.Lock) -> None:
        self.pid, self._line, self._lock = pid, line, lock
        self.exitcode: int | None = None

    def is_alive(self) -> bool:
        if self.exitcode is None:
            try:
                with self._lock:
                    self._line.send(self.pid)
                    self.exitcode = self._line.recv()
            except (EOFError, OSError):
                self.exitcode = -signal.SIGKILL  # Its parent has gone, and so must it.
        return self.exitcode is None

    def join(self, seconds: float = float("inf")) -> None:
        deadline = time.monotonic() + seconds
        while self.is_alive() and time.monotonic() < deadline:
            time.sleep(0.002)

    def terminate(self) -> None:
        if self.exitcode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def _serve_forks(parent: Connection, lifeline: Connection) -> None:
    """Answer None and two pipes with a new worker's pid, and a pid with its exit code."""
    detach(parent, lifeline)
    forks: dict[int, Any] = {}

    def work(pipe: Connection, own_lifeline: Connection) -> None:
        parent.close()
        serve(pipe, own_lifeline)

    with suppress(EOFError, ConnectionError):
        while True:
            if (pid := parent.recv()) is not None:
                parent.send(None if forks[pid].is_alive() else forks.pop(pid).exitcode)
                continue
            with Connection(recv_handle(parent)) as pipe, Connection(recv_handle(parent)) as end:
                fork = multiprocessing.get_context("fork").Process(target=work, args=(pipe, end))
                fork.start()
            forks[fork.pid or 0] = fork
            parent.send(fork.pid)
