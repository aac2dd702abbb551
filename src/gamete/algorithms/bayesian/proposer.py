"""Choosing the next points: a design at first, then steps of a global and a local model in turn."""

import math
from functools import partial

import numpy as np

from gamete.algorithms.bayesian.acquisition import Acquisition
from gamete.algorithms.bayesian.design import design_points
from gamete.algorithms.modelling.descent import predicted_optima
from gamete.algorithms.modelling.modeller import Modeller
from gamete.algorithms.modelling.models import succeeded
from gamete.algorithms.modelling.observations import Observations
from gamete.algorithms.modelling.regions import TrustRegion, WholeSpace, climb
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Words
from gamete.jit.records import Record, record

#: Points nearer than this share of every range are one experiment, unless the gain between them is
#: expected to stand out from the noise.
_DISTINCT, _IDENTICAL = 2e-3, 1e-12
#: Gains are shares of the way from the best value to the median. A local step that makes this one
#: is followed by another.
_GOOD_GAIN = 1e-5
#: No local step is made for a smaller expected gain than this power of ten. With few results, other
#: basins matter more than further digits, so it falls between these counts of them.
_LEAST_GAINS, _RESULTS = (-8, -16), (60, 100)
#: The last evaluations of the horizon are local steps: so many, or this share of all results.
_LAST_STEPS, _LAST_SHARE = 3, 0.25
_DESIGN_BASE, _DESIGN_A_GENE = 4, 1.0
_RANDOM_STARTS, _NEAR_STARTS, _LOCAL_STARTS = 100, 100, 60
_GLOBAL_ROUNDS, _LOCAL_ROUNDS = 4, 2
_FRONT_REACH = 0.15
_POLISHED = 0.1  # The half width of the box in which a global step is moved onto the limits.


@record
class ProposalTurn(Record):
    was_local: int
    best: float  # The best value before the last local step.


class Proposer:
    def __init__(self, task: Task, context: Context, observations: Observations) -> None:
        self._task, self._counters = task, context.counters
        self._modeller = Modeller(task, context, observations)
        encoding = self._encoding = self._modeller.encoding
        self._guesses, self._whole = encoding.points(task.initial), WholeSpace(encoding)
        self._turn = context.record("turn", ProposalTurn())

    def propose(self, rng: np.random.Generator, pending: Words, count: int, results: int) -> Words:
        """Up to `count` new solutions: fewer only if no more can be found.

        Args:
            results: How many there have been, with any that the observations no longer hold.
        """
        self._results = results
        encoding, scores = self._encoding, self._modeller.scores()
        self._points = self._modeller.points()
        self._pending, usable = encoding.points(pending), scores[succeeded(scores)]
        acquisition = None
        for _ in range(count if encoding.size else 0):
            point = None
            if self._is_designed(usable):
                acquisition = acquisition or Acquisition(self._modeller.whole(), self._pending)
                point = self._step(rng, acquisition)
            if point is None and (point := self._design(rng)) is None:
                break
            self._pending = np.vstack([self._pending, point])
            if acquisition and len(self._pending) < len(pending) + count:
                acquisition.expect(point[None])
        return encoding.genes(self._pending[len(pending) :])

    def _is_designed(self, usable: Floats) -> bool:
        planned = self._counters.horizon_evaluations
        wanted = min(_DESIGN_BASE + _DESIGN_A_GENE * self._encoding.size, planned / 2)
        varies = len(usable) > 2 and (usable != usable[0]).any()
        return bool(varies and len(self._points) + len(self._pending) >= wanted)

    def _design(self, rng: np.random.Generator) -> Floats | None:
        encoding, taken = self._encoding, np.vstack([self._points, self._pending])
        point = self._first_new(design_points(encoding, rng, taken, self._guesses), _DISTINCT)
        if point is None:
            return self._first_new(encoding.snap(encoding.draw(rng, 200)), _IDENTICAL)
        return point

    def _step(self, rng: np.random.Generator, acquisition: Acquisition) -> Floats | None:
        models, turn, counters = acquisition.models, self._turn, self._counters
        if models.objectives == 1 and self._encoding.axes:
            best = int(models.ranking()[0])
            value = models.scores[best, 0]
            span = np.median(np.abs(models.scores[:, 0] - value))
            left = counters.horizon_evaluations - counters.evaluations
            is_ending = 0 < left <= max(_LAST_STEPS, _LAST_SHARE * self._results)
            if not turn.was_local or turn.best - value > _GOOD_GAIN * span or is_ending:
                turn.was_local, turn.best = 1, value
                if (point := self._local_step(rng, acquisition, best, span)) is not None:
                    return point
        elif not turn.was_local and self._encoding.axes:
            turn.was_local = 1
            if (point := self._front_step(rng, acquisition)) is not None:
                return point
        turn.was_local = 0
        return self._global_step(rng, acquisition)

    def _global_step(self, rng: np.random.Generator, acquisition: Acquisition) -> Floats | None:
        encoding, models, mutate = self._encoding, acquisition.models, self._whole.mutate
        good = models.points[models.ranking()[: 5 if models.objectives == 1 else 40]]
        near = mutate(rng, good, _NEAR_STARTS, (0.01, 0.5))
        starts = np.vstack([encoding.draw(rng, _RANDOM_STARTS), near])
        judge = partial(self._judge, acquisition, widened=True)
        points, _ = climb(rng, judge, starts, mutate, _GLOBAL_ROUNDS)
        return self._first_new(self._polished(rng, acquisition, points), _DISTINCT)

    def _front_step(self, rng: np.random.Generator, acquisition: Acquisition) -> Floats | None:
        """A short step from a point of the front, where the models are least likely to be wrong."""
        encoding, models = self._encoding, acquisition.models
        good = models.points[models.ranking()[:40]]
        judge = partial(self._judge, acquisition, widened=True)
        starts, values = judge(
            self._whole.mutate(rng, good, _NEAR_STARTS, (0.02, _FRONT_REACH / 2))
        )
        start = starts[values.argmax()]
        centre = good[np.abs(good - start).sum(axis=1).argmin()].copy()
        region = TrustRegion(centre, _FRONT_REACH * np.eye(encoding.axes))
        near = region.mutate(rng, centre[None], _LOCAL_STARTS, (0.05, 0.5))
        points, _ = climb(rng, judge, near, region.mutate, _LOCAL_ROUNDS)
        return self._first_new(self._polished(rng, acquisition, points), _DISTINCT)

    def _polished(
        self, rng: np.random.Generator, acquisition: Acquisition, points: Floats
    ) -> Floats:
        """The first few points, and the predicted optima near the very first, best first."""
        encoding, models = self._encoding, acquisition.models
        if len(models.processes) == 1 or not encoding.axes:
            return points
        region = TrustRegion(points[0], _POLISHED * np.eye(encoding.axes))
        optima = predicted_optima(encoding, models, region, int(rng.integers(models.objectives)))
        points, values = self._judge(acquisition, np.vstack([points[:8], optima]))
        return np.asarray(points[np.argsort(-values)])

    def _local_step(
        self, rng: np.random.Generator, acquisition: Acquisition, best: int, span: float
    ) -> Floats | None:
        encoding, value = self._encoding, acquisition.models.scores[best, :1]
        models, region, _ = self._modeller.around(acquisition.models, best)
        if models is not acquisition.models:
            acquisition = Acquisition(models, self._pending)
        near = region.mutate(rng, region.centre[None], _LOCAL_STARTS, (0.01, 0.5))
        starts = np.vstack([near, predicted_optima(encoding, models, region)])
        judge = partial(self._judge, acquisition)
        points, values = climb(rng, judge, starts, region.mutate, _LOCAL_ROUNDS)
        gain, process = math.exp(min(values[0], 700)), models.processes[0]
        least = span * 10 ** np.interp(self._results, _RESULTS, _LEAST_GAINS)
        if gain * process.stretch(value)[0] < least and models.feasible.any():
            return None
        stands_out = gain > process.noise or not models.feasible.any()
        return self._first_new(points, _IDENTICAL if stands_out else _DISTINCT)

    def _judge(
        self, acquisition: Acquisition, points: Floats, *, widened: bool = False
    ) -> tuple[Floats, Floats]:
        genes = self._encoding.genes(points)
        points = self._encoding.points(genes)
        values = acquisition(points, widened=widened)
        if admits := self._task.admits:
            values[~admits(genes)] = -np.inf
        return points, values

    def _first_new(self, points: Floats, least_gap: float) -> Floats | None:
        """The first point that is valid, and that far from all that are evaluated or pending."""
        encoding, admits = self._encoding, self._task.admits
        taken = np.vstack([self._points, self._pending])
        for some in points[:1], points[1:]:
            some = some[encoding.gaps(some, taken) > least_gap]
            some = some[admits(encoding.genes(some))] if admits and len(some) else some
            if len(some):
                return np.asarray(some[0])
        return None
