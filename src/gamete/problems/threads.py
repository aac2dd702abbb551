"""Sharing the rows of a block among threads."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numba.core import types
from numba.extending import intrinsic, overload

from gamete.core.counters import Batch, Control
from gamete.jit.arrays import Ints
from gamete.jit.kernel_cache import note_source
from gamete.jit.kernels import inline
from gamete.jit.steps import Step

note_source(__name__)


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def take_ticket(counter: Ints) -> int:
    """Return counter[0] and add one to it. In a kernel, no two threads get the same ticket."""
    counter[0] += 1
    return int(counter[0]) - 1


@intrinsic  # type: ignore[untyped-decorator]
def _add_atomically(typing_context: Any, counter: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", data, context.get_constant(types.int64, 1), "monotonic")

    return types.int64(counter), emit


overload(take_ticket, jit_options={"_nrt": False, "forceinline": True}, strict=False)(
    lambda counter: lambda counter: _add_atomically(counter)
)


@inline
def claim_row(batch: Batch, tickets: Ints) -> int:
    """A row of the block that no other thread has, or -1."""
    row = batch.start + take_ticket(tickets)
    return row if row < batch.stop else -1


class ThreadPool:
    """Runs steps side by side, which claim rows by `tickets`. Its threads end with it."""

    def __init__(self, control: Control, size: int) -> None:
        self._control, self.tickets = control, np.zeros(1, np.int64)
        self._pool = ThreadPoolExecutor(size, "gamete-search")

    def run(self, steps: Sequence[Step]) -> None:
        self.tickets[0] = 0
        futures = []
        try:
            # A pool takes no work once the main thread has ended. One step then does every row.
            for step in steps[1:] if threading.main_thread().is_alive() else ():
                futures.append(self._pool.submit(step))
            steps[0]()
            for future in futures:
                future.result()
        except BaseException:
            # After Ctrl-C the state may be saved, so nothing must be left writing to it.
            self._control.paused = 1
            self._pool.shutdown()
            raise
