"""Showing on standard error how a run is going."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from gamete.core.counters import Counters, progress
from gamete.jit.kernel_cache import on_compile


def is_watched() -> bool:
    """Whether a person is looking: a terminal or a notebook."""
    return _in_notebook() or _is_terminal(sys.stderr)


def _in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


def _is_terminal(stream: object) -> bool:
    return bool(getattr(stream, "isatty", bool)())


@contextmanager
def explaining_compilation(shown: bool) -> Iterator[None]:
    """Say, once in a process, why the first run is slow to start."""
    token = on_compile.set(_explain if shown else on_compile.get())
    try:
        yield
    finally:
        on_compile.reset(token)


@cache
def _explain() -> None:
    print("Gamete is compiling. Later runs will reuse the result.", file=sys.stderr, flush=True)


@contextmanager
def progress_bar(shown: bool, counters: Counters, sign: float) -> Iterator[Callable[[], None]]:
    """Yield a function that brings the bar up to date."""
    if not shown:
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    # In a notebook Rich would want ipywidgets; a notebook redraws a terminal's line well enough.
    console = Console(stderr=True, force_jupyter=False, force_terminal=_in_notebook() or None)
    columns = BarColumn(bar_width=20), TimeElapsedColumn(), TextColumn("{task.description}")
    horizons = counters.horizon_evaluations, counters.horizon_generations, counters.horizon_seconds
    # Rich prints captured output on its own console, which must not swallow a pipe's.
    with Progress(*columns, console=console, redirect_stdout=_is_terminal(sys.stdout)) as bar:
        task = bar.add_task("", total=1 if min(horizons) < math.inf else None)

        def update() -> None:
            best = "" if math.isnan(counters.best) else f"best {sign * counters.best:.10g}, "
            failed = f", {counters.failures:,} failed" if counters.failures else ""
            text = f"{best}{counters.evaluations:,} evaluations{failed}"
            bar.update(task, completed=progress(counters), description=text)

        yield update
        bar.update(task, total=1, completed=1)
