"""Starting a fresh Python process. loky does that without running the user's script again."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import loky

_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS"),
)
_starting = threading.Lock()


class Child(NamedTuple):
    """A process, a pipe to it, and the pipe whose closing kills it."""

    process: Any
    pipe: Connection
    lifeline: Connection


def spawn(target: Callable[..., None], sharing: int) -> Child:
    """Run `target(pipe, lifeline)` as one of `sharing` processes on these cores."""
    # A user who limited one library's threads meant the limit for the others too.
    limit = os.environ.get("OMP_NUM_THREADS", "")
    limit = limit if limit.isdecimal() else str(max(1, loky.cpu_count() // sharing))
    environment = {name: os.environ.get(name, limit) for name in _THREAD_LIMITS}
    context, own = loky.backend.get_context("loky"), multiprocessing.current_process()
    (pipe, far_end), (lifeline, held) = context.Pipe(), context.Pipe(duplex=False)
    process = context.Process(target=target, args=(far_end, lifeline), daemon=True, env=environment)
    # A daemon, such as a Dask worker, may have no children lest they outlive it. These do not.
    with _starting, far_end, lifeline:
        was_daemon, own.daemon = own.daemon, False
        try:
            process.start()
        finally:
            own.daemon = was_daemon
    return Child(process, pipe, held)
