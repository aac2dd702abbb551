"""Noticing that a search has stopped making progress. It needs no cache, only scores."""

import math
from typing import NamedTuple

import numpy as np

from gamete.core.counters import Batch
from gamete.core.feasibility import is_feasible
from gamete.core.goals import Goals
from gamete.core.population import copy_row
from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record
from gamete.jit.steps import Step, step

_FRONT = 256  # With several objectives or constraints, the latest so many bests are remembered.


@record
class Progress(Record):
    """Counts of candidates since the search last started."""

    seen: int
    gained_at: int  # What `seen` was at the last gain.
    kept: int  # Rows of `bests` that were written.
    found_feasible: int


class _Watch(NamedTuple):
    progress: Progress
    bests: Floats
    objectives: int
    tolerance: float


class Stagnation:
    """Counts the candidates since one was better than all before it.

    A candidate gains unless an earlier one was as good in every objective. Until one is feasible,
    the constraints' excesses stand in for the objectives. Candidates from the cache count too, so
    a search that only repeats itself soon stagnates.

    Args:
        tolerance: A gain must be above this share of the value's size.
    """

    def __init__(self, context: Context, goals: Goals, tolerance: float = 0.0) -> None:
        self.progress = context.record("progress", Progress())
        rows = _FRONT if goals.count > 1 or len(goals.constraints) > 1 else 1
        bests = context.array("bests", (rows, len(goals.names)))
        self._watch = _Watch(self.progress, bests, goals.count, float(tolerance))

    @property
    def waited(self) -> int:
        """The candidates since the last gain."""
        return self.progress.seen - self.progress.gained_at

    def observe(self, scores: Floats) -> None:
        """Count these rows of scores."""
        self.observer(Batch(size=len(scores)), np.array(scores, order="C"))()

    def observer(self, batch: Batch, scores: Floats) -> Step:
        """A compiled step that counts the batch's rows of `scores`."""
        return _observe.bind(self._watch, batch, scores)

    def reset(self) -> None:
        """Forget everything, as the search starts afresh."""
        forget(self.progress)


@inline
def forget(progress: Progress) -> None:
    progress.seen = progress.gained_at = progress.kept = progress.found_feasible = 0


@inline
def is_stagnant(progress: Progress, patience: int) -> bool:
    """Whether the wait is past `patience`, and as long as the search took to get this far."""
    return progress.seen - progress.gained_at >= max(patience, progress.gained_at)


@inline
def _covers(watch: _Watch, old: Floats, new: Floats, margin: float) -> bool:
    """Whether `old` is as good as `new` in all that counts, give or take a share `margin`."""
    is_met = watch.progress.found_feasible
    first, last = (0, watch.objectives) if is_met else (watch.objectives, len(new))
    floor = -math.inf if is_met else 0.0
    for index in range(first, last):
        value = max(new[index], floor)
        if value + (margin * abs(value) if margin else 0.0) < old[index]:
            return False
    return True


@step
def _observe(watch: _Watch, batch: Batch, scores: Floats) -> None:
    progress, bests = watch.progress, watch.bests
    for row in range(batch.size):
        new = scores[row]
        progress.seen += 1
        if is_feasible(new, watch.objectives):
            progress.kept *= progress.found_feasible
            progress.found_feasible = 1
        elif progress.found_feasible or math.isnan(new[0]):
            continue
        slot, gains = -1, True
        for old in range(min(progress.kept, len(bests))):
            if _covers(watch, bests[old], new, watch.tolerance):
                gains = False
                break
            slot = old if _covers(watch, new, bests[old], 0.0) else slot
        if gains:
            if slot < 0:
                slot, progress.kept = progress.kept % len(bests), progress.kept + 1
            copy_row(new, bests[slot])
            progress.gained_at = progress.seen
