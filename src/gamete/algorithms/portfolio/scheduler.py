"""Which method of the portfolio goes next."""

import math

import numpy as np

from gamete.algorithms.portfolio.coordinates import Coordinates
from gamete.algorithms.portfolio.lq_cma import LqCMAES
from gamete.algorithms.portfolio.sqp import FAR, SQP
from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context, Generators
from gamete.jit.arrays import Floats
from gamete.jit.records import Record, record
from gamete.spaces.box import Box

PROBE, MIX, COORDINATES, NEWTON, LOCAL_CMA, GLOBAL_CMA = range(6)
_PROBES = 4
#: On a smooth function, this many descents come before the first CMA-ES.
_EARLY_DESCENTS = 6
#: A descent that keeps less of its promise than the first is among ripples, where CMA-ES does
#: better. One that keeps more than the second fell into a well, and only descents find others.
_RIPPLES, _WELL = 0.16, 0.6
#: The descents' share of the budget where they do well, and where they do not.
_GOOD_SHARE, _POOR_SHARE = 0.6, 0.05


@record
class Ledger(Record):
    stage: int
    spent: int
    spent_globally: int  # By the CMA-ES runs that search the whole box.
    global_runs: int
    descents: int
    settled: int  # Those that converged, and not on a ripple.
    wells: int
    plateaus: int
    descent_best: float
    global_best: float
    run_best: float


class Scheduler:
    """Offers rounds of points, and takes them back with their scores.

    1. A few probes, and mixtures of them that show if the function is a sum of one term a gene.
    2. If it is, a search along each axis.
    3. A quasi-Newton descent. If that stalls on its way, CMA-ES goes on from there.
    4. Then in turn: CMA-ES over the whole box with growing populations, and descents from new
       points, which get most of the budget only where they keep up.

    Attributes:
        leaders: Two points, each followed by its scores: the best, and the next descent's start.
    """

    def __init__(self, task: Task, context: Context, box: Box) -> None:
        self._task, self._axes = task, len(box.columns)
        self._counters, self._generators = context.counters, Generators(context)
        self._ledger = context.record("ledger", Ledger(descent_best=math.inf, global_best=math.inf))
        self._coordinates = Coordinates(context.within("coordinates"), self._axes)
        self._sqp = SQP(task, context.within("newton"), self._axes)
        self._cma = LqCMAES(task, context.within("cma"), box)
        self._probes = context.array("probes", (_PROBES, self._axes + len(task.goals.names)))
        self.leaders = context.array("leaders", (2, self._probes.shape[1]))
        self.leaders[:, : self._axes], self.leaders[:, self._axes :] = 0.5, math.nan
        self.largest_round = max(self._cma.largest, 2 * self._axes)

    def note(self, points: Floats, scores: Floats, leader: int = 0) -> None:
        rows = np.concatenate([self.leaders[leader, None], np.column_stack([points, scores])])
        self.leaders[leader] = rows[single_cost(rows[:, self._axes :]).argsort(kind="stable")[0]]

    def offer(self) -> Floats:
        if self._ledger.stage == PROBE:
            return self._generators.for_row(0).random((_PROBES, self._axes))
        if self._ledger.stage == MIX:
            probes, halves = self._probes[:, : self._axes], np.arange(self._axes) % 2 == 0
            swaps = self._generators.for_row(0).permuted([halves, halves], axis=1).repeat(2, axis=0)
            return np.vstack([np.where(swaps, probes[[1, 0, 3, 2]], probes), probes.mean(axis=0)])
        return self._method().offer()

    def learn(self, points: Floats, scores: Floats) -> None:
        ledger, stage = self._ledger, self._ledger.stage
        ledger.spent += len(points)
        ledger.spent_globally += len(points) * (stage == GLOBAL_CMA)
        feasible = scores[(scores[:, 1:] <= 0).all(axis=1), 0]
        ledger.run_best = np.fmin.reduce(feasible, initial=ledger.run_best)
        if stage > MIX:
            if not self._method().learn(points, scores):
                self._move_on()
            return
        if stage == PROBE and not np.isfinite([self.leaders[0, self._axes], *scores[:, 0]]).any():
            return  # No method has anything to go on, so the whole box is probed again.
        if stage == PROBE:
            self._probes[:] = np.column_stack([points, scores])
            self.leaders[1] = math.nan if ledger.descents else self.leaders[0]
        self.note(points, scores, 1)
        if stage == PROBE and not ledger.descents:
            ledger.stage = MIX
        elif stage == MIX and self._is_separable(scores):
            ledger.stage = COORDINATES
            self._coordinates.begin(self.leaders[1, :-1], self.leaders[1, -1])
        else:
            self._descend(self.leaders[1], thorough=not ledger.descents)

    def _method(self) -> Coordinates | SQP | LqCMAES:
        methods = self._coordinates, self._sqp, self._cma, self._cma
        return methods[self._ledger.stage - COORDINATES]

    def _is_separable(self, mixed: Floats) -> bool:
        """For such a sum, swapping genes between two points leaves the total of their values."""
        before = self._probes[:, self._axes]
        mismatch = np.abs((before - mixed[:_PROBES, 0]).reshape(2, 2).sum(axis=1)).max()
        adds_up = mismatch < 1e-10 * np.abs(before).max() and np.ptp(before) > 0
        return bool(adds_up and not self._task.goals.constraints)

    def _best_value(self) -> float:
        scores = self.leaders[0, self._axes :]
        return float(scores[0]) if (scores[1:] <= 0).all() and scores[0] == scores[0] else math.inf

    def _descend(self, start: Floats, *, thorough: bool) -> None:
        ledger, axes = self._ledger, self._axes
        ledger.stage, ledger.descents, ledger.run_best = NEWTON, ledger.descents + 1, math.inf
        rival = self.leaders[0, :axes], self._best_value()
        self._sqp.begin(start[:axes], start[axes:], *rival, thorough=thorough)
        if not np.isfinite(start).all():
            self._search_globally()

    def _move_on(self) -> None:
        ledger, stage, descent = self._ledger, self._ledger.stage, self._sqp.descent
        leads = ledger.run_best <= self._best_value()
        if stage == GLOBAL_CMA:
            ledger.global_best = min(ledger.global_best, ledger.run_best)
        elif stage != COORDINATES:
            ledger.descent_best = min(ledger.descent_best, ledger.run_best)
        if stage == NEWTON:
            self._judge_descent()
        on_its_way = descent.travelled > FAR and descent.steps >= 2 * self._axes
        # CMA-ES is slow to reach a corner of the constraints, so its best is polished.
        if stage == COORDINATES or (stage == GLOBAL_CMA and leads and self._task.goals.constraints):
            self._descend(self.leaders[0], thorough=True)
        elif stage == NEWTON and leads and on_its_way and not descent.converged:
            self._search_locally()
        elif self._descents_are_owed():
            ledger.stage = PROBE
        else:
            self._search_globally()

    def _judge_descent(self) -> None:
        ledger, descent = self._ledger, self._sqp.descent
        ledger.plateaus += descent.level and descent.steps <= 3
        if descent.converged and descent.steps > 3:
            kept = 0.5 if self._task.goals.constraints else self._sqp.kept_promise()
            ledger.settled += kept > _RIPPLES
            ledger.wells += kept > _WELL

    def _descents_are_owed(self) -> bool:
        ledger = self._ledger
        smooth = 2 * ledger.settled >= ledger.descents
        if not ledger.global_runs:
            return smooth and ledger.descents < _EARLY_DESCENTS + 0.9 * ledger.wells
        span = np.median(self._probes[:, self._axes]) - ledger.global_best
        keeps_up = smooth and not ledger.descent_best - ledger.global_best > 0.1 * span
        share = _GOOD_SHARE if keeps_up else _POOR_SHARE
        return ledger.spent - ledger.spent_globally < share * ledger.spent

    def _search_locally(self) -> None:
        sqp, cma = self._sqp, self._cma
        curvatures, axes = np.linalg.eigh(sqp.hessian)
        variances = 1 / np.maximum(curvatures / curvatures[-1], 1e-6)
        shape = (axes * variances / variances.max()) @ axes.T
        if sqp.descent.kinked:  # What it learned is of the kinks that it happened to cross.
            shape = np.eye(self._axes)
        self._ledger.stage, sigma = LOCAL_CMA, min(max(3 * sqp.descent.stride, 0.003), 0.05)
        cma.begin(sqp.point, cma.first_size, sigma, math.inf, self._can_afford_model(), shape)

    def _search_globally(self) -> None:
        ledger, cma = self._ledger, self._cma
        # A small population comes to rest on the first plateau that holds it.
        has_time = self._counters.horizon_evaluations >= 200 * self._axes
        growth = 5 if has_time and 2 * ledger.plateaus > ledger.descents else 1.4
        size = min(int(growth * cma.first_size * 2 ** min(ledger.global_runs, 10)), cma.largest)
        anywhere = 0.2 + 0.6 * self._generators.for_row(1).random(self._axes)
        start = (anywhere + self.leaders[0, : self._axes]) / 2
        ledger.stage, ledger.run_best = GLOBAL_CMA, math.inf
        ledger.global_runs += 1
        cma.begin(start, size, 0.15, self._best_value(), self._can_afford_model())

    def _can_afford_model(self) -> bool:
        """A fitness that is called this often must be cheaper than the model."""
        planned = self._counters.horizon_evaluations
        return self._ledger.spent < (5000 if 100_000 < planned < math.inf else 30_000)
