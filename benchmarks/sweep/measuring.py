"""Timing one library's entries, in a process of its own.

A library is a module whose `entries(case)` gives, for each interface that it has, a function that
makes a whole run of so many generations and returns the evaluations.
"""

import importlib
import math
import multiprocessing
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from .features import Case
from .fitness import own_seconds

FEWEST_GENERATIONS = 2
#: Starting workers or making a store takes a fixed time, which is a row of the limits instead.
SLOW_TO_START = ("store", "workers")
Run = Callable[[int], int]


class Job(NamedTuple):
    case: Case
    interfaces: Sequence[str]


class Method(NamedTuple):
    seconds: float  # Of one sample.
    counters: str = "perf_counter"


def in_new_process(function: Callable, *arguments: object):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def time_library(library: str, jobs: list[Job], method: Method) -> dict[tuple[Case, str], float]:
    """The seconds that the library adds to an evaluation, by case and interface."""
    warnings.simplefilter("ignore")
    entries = importlib.import_module(f"{__package__}.with_{library}").entries
    costs = {}
    for case, interfaces in jobs:
        for interface, run in entries(case).items():
            if interface in interfaces:
                measure = seconds_more if interface in SLOW_TO_START else seconds_each
                whole = measure(run, method)
                # A difference of two nearly equal timings says little, so a fifth always counts.
                costs[case, interface] = max(whole - own_seconds(case, interface), whole / 5)
    return costs


def seconds_each(run: Run, method: Method) -> float:
    """The least time for an evaluation, over runs that grow until two have lasted long enough."""
    generations, least, long_runs = FEWEST_GENERATIONS, math.inf, 0
    run(generations)  # It may compile.
    for _ in range(12):
        seconds, evaluations = time_of(run, generations, method)
        least = min(least, seconds / evaluations)
        if seconds < method.seconds / 2:
            generations = int(generations * min(30, method.seconds / seconds))
        elif generations == FEWEST_GENERATIONS and seconds < 3 * method.seconds:
            generations *= 4  # Its time may be mostly that of setting up.
        elif (long_runs := long_runs + 1) == 2:
            break
    return least


def seconds_more(run: Run, method: Method) -> float:
    """The time for each evaluation that a long run makes beyond those of the shortest."""
    generations = FEWEST_GENERATIONS
    start, first = min(time_of(run, generations, method) for _ in range(2))
    while True:
        generations *= 5
        seconds, evaluations = time_of(run, generations, method)
        if seconds > 2 * start + 5 * method.seconds:
            return (seconds - start) / (evaluations - first)


def time_of(run: Run, generations: int, method: Method) -> tuple[float, int]:
    counters = getattr(time, method.counters)
    start = counters()
    evaluations = run(generations)
    return counters() - start, evaluations
