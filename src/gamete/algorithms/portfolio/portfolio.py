"""The portfolio as one search. Its methods work in rounds, and spare workers get stand-ins."""

import math
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from gamete.algorithms.portfolio.scheduler import Scheduler
from gamete.algorithms.protocol.points import PointRows, box_for
from gamete.algorithms.protocol.search import Phase, Search, Task
from gamete.core import checks
from gamete.core.blas import on_one_thread
from gamete.core.state import Context, Generators
from gamete.jit.arrays import Floats
from gamete.jit.records import Record, record
from gamete.operators.breeding import block_rows
from gamete.spaces.box import Box

MAX_AXES = 100


@dataclass(frozen=True)
class Portfolio:
    """For real genes and a costly fitness: three methods, each given the budget while it gains.

    They are quasi-Newton descents, a search along each axis, and CMA-ES with a quadratic model.
    A generation is one round of the method at work, and may be a single candidate.

    Args:
        lanes: How many candidates can be evaluated at once. Each round is a multiple of it.
    """

    _: KW_ONLY
    lanes: int = 1

    def __post_init__(self) -> None:
        checks.whole("lanes", self.lanes, 1, 100_000)

    def start(self, task: Task, context: Context) -> Search:
        box = box_for(self, task)
        task.require_static(self)
        if len(box.columns) > MAX_AXES:
            raise ValueError(
                f"Portfolio takes at most {MAX_AXES} genes, not {len(box.columns)}: use gm.CMAES"
            )
        rounds = _Rounds(replace(task, concurrency=int(self.lanes)), context, box)
        rows = rounds.rows
        context.batch.size = 1
        phase = Phase(
            propose=[on_one_thread(rounds.propose), rows.place, rounds.add_initial],
            update=[rows.relocate, on_one_thread(rounds.update)],
        )
        search = Search(
            self, rows.columns, rounds.genes, rounds.scores, block_rows(task.layout), phase, phase
        )
        return replace(search, keeps_offers=True)


@record
class Round(Record):
    number: int
    size: int
    missing: int
    overtaken: int  # Stand-ins that have come back while the round waited.


class _Rounds:
    def __init__(self, task: Task, context: Context, box: Box) -> None:
        self._task, self._batch, self._generators = task, context.batch, Generators(context)
        self._director = Scheduler(task, context.within("director"), box)
        largest, axes, outputs = (
            self._director.largest_round,
            len(box.columns),
            len(task.goals.names),
        )
        self.rows = PointRows(box, task, context, largest + task.concurrency + len(task.initial))
        self._tickets = self.rows.add_column("ticket", 2, np.int64)  # A round, and a place in it.
        self._round = context.record("round", Round())
        self._points = context.array("points", (largest, axes))
        self._scores = context.array("scores", (largest, outputs))
        # What callbacks and the history see as the population: the latest evaluations.
        self.genes = context.array("latest genes", (10, task.layout.words), np.uint64)
        self.scores = context.array("latest scores", (10, outputs))
        self.genes[:], self.scores[:] = task.layout.any_row, math.nan

    def propose(self) -> None:
        current, width = self._round, self._task.concurrency
        known = len(self._task.initial) if self._batch.number == 1 else 0
        points = self._points[:0]
        if not current.missing:
            with np.errstate(all="ignore"):
                points = self._director.offer()
            current.number, current.overtaken = current.number + 1, 0
            current.size = current.missing = len(points)
            self._points[: len(points)], self._scores[: len(points)] = points, math.nan
        last = known + len(points)
        size = self._batch.size = max(1, math.ceil(last / width)) * width
        self.rows.points[known:last] = points
        self.rows.points[last:size] = self._stand_ins(size - last)
        self._tickets[:size, 0] = 0
        self._tickets[known:last, 0], self._tickets[known:last, 1] = (
            current.number,
            np.arange(len(points)),
        )

    def add_initial(self) -> None:
        if self._batch.number == 1:
            self.rows.genes[: len(self._task.initial)] = self._task.initial

    def _stand_ins(self, count: int) -> Floats:
        """Steps of every size from the best point."""
        if not count:
            return self._points[:0]
        rng, axes = self._generators.for_row(0), self._points.shape[1]
        reach = 10 ** -(3 * rng.random((count, 1)) ** 2) if self._batch.closed else 1.0
        best = self._director.leaders[0, :axes]
        return np.asarray(best + reach * (rng.random((count, axes)) - best))

    def update(self) -> None:
        current, size = self._round, self._batch.size
        points, scores, tickets = (
            self.rows.points[:size],
            self.rows.scores[:size],
            self._tickets[:size],
        )
        for latest, new in ((self.genes, self.rows.genes[:size]), (self.scores, scores)):
            latest[:] = np.concatenate([new, latest])[: len(latest)]
        ours = tickets[:, 0] == current.number
        self._points[tickets[ours, 1]], self._scores[tickets[ours, 1]] = points[ours], scores[ours]
        returned = int(ours.sum())
        waiting, current.overtaken = current.missing > 0, current.overtaken + size - returned
        current.missing = max(0, current.missing - returned)
        # A trial that is never told must not hold the round up for ever: it counts as a failure.
        if current.overtaken > 10 * (current.size + self._task.concurrency):
            current.missing = 0
        with np.errstate(all="ignore"):
            self._director.note(points, scores)
            if waiting and not current.missing:
                self._director.learn(self._points[: current.size], self._scores[: current.size])
        self._batch.size = 1
