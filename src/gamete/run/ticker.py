"""Wall-clock time for kernels, which cannot read a clock or see a signal themselves."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gamete.core.counters import Control

TICK_SECONDS = 0.1


@contextmanager
def ticking(control: Control, seconds_left: float) -> Iterator[None]:
    """Ask the loop to pause at every tick, and tell it when the time is up."""
    deadline = time.monotonic() + seconds_left
    control.out_of_time = seconds_left <= 0

    def tick(finished: threading.Event) -> None:
        while True:
            left = deadline - time.monotonic()
            if finished.wait(min(left, TICK_SECONDS) if left > 0 else TICK_SECONDS):
                return
            control.out_of_time = time.monotonic() >= deadline
            control.paused = 1

    with in_background(tick):
        yield


@contextmanager
def in_background(work: Callable[[threading.Event], None]) -> Iterator[None]:
    """Run `work` in a thread. It must return once its event is set, at the end of the block."""
    finished = threading.Event()
    thread = threading.Thread(
        target=work, args=[finished], name=f"gamete-{work.__name__}", daemon=True
    )
    try:
        thread.start()  # It waits, so Ctrl-C often falls here.
        yield
    finally:
        finished.set()
        if thread.is_alive():
            thread.join()
