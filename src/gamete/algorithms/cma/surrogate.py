"""CMA-ES in which a local model ranks each generation, and only the best few are evaluated.

It follows lq-CMA-ES (Hansen, 2019), with a model that also fits what is not quadratic. How many
are evaluated follows the model's error on the latest results. Under a model that is nearly exact,
several generations pass between two evaluations.
"""

import math
from functools import cached_property

import numpy as np

from gamete.algorithms.cma.distribution import (
    default_size,
    new_distribution,
)
from gamete.algorithms.cma.starts import begin_at
from gamete.algorithms.cma.surrogate_generation import Generation, Samples, advance, take_in
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.steps import Step
from gamete.spaces.rows.box import Box
from gamete.surrogates import kriging

_LARGER = 4  # Than the usual population, since most samples cost nothing.
_MOST_GROWTH = 64


class SurrogateCMAES:
    """One run at a time. It offers any number of points, and takes results in any order."""

    def __init__(self, task: Task, context: Context, box: Box) -> None:
        axes, outputs = len(box.columns), len(task.goals.names)
        self.first_size = max(_LARGER * default_size(axes), 2 * task.concurrency)
        size = self.largest = max(self.first_size, _MOST_GROWTH * default_size(axes))
        self.state = new_distribution(context, box, size, diagonal=False)
        self._generation = context.record("generation", Generation())
        room = kriging.MOST_POINTS
        self._models = (
            kriging.new_kriging(context.within("values"), axes, outputs, room),
            kriging.new_kriging(context.within("failures"), axes, 1, room),
        )
        self._rows = Samples(
            self._generation,
            context.array("samples", (size, axes)),
            context.array("points", (size, axes)),
            context.array("values", (size, outputs)),
            scores=np.zeros((size, outputs)),
            cost=np.zeros(size),
            order=context.array("order", size, np.int64),
            results=np.zeros((room, axes + outputs)),
            limits=task.goals.bounds,
            point=np.zeros(axes),
            expected=np.zeros(outputs),
            scales=np.zeros(outputs - 1),
        )
        self._box, self._key = box, context.key
        # They take seconds to compile, and a short run may end before it needs them. But they
        # must not use up a time limit.
        if context.counters.horizon_seconds < math.inf:
            _ = self._take_in, self._advance

    @cached_property
    def _take_in(self) -> Step:
        return take_in.bind(self._rows, *self._models)

    @cached_property
    def _advance(self) -> Step:
        return advance.bind(self._rows, self.state, *self._models, self._box, self._key)

    @property
    def is_finished(self) -> bool:
        return bool(self.state.strategy.finished)

    @property
    def spread(self) -> Floats:
        """A root of the covariance matrix of its samples."""
        return np.asarray(self.state.strategy.sigma * self.state.factor)

    def begin(self, point: Floats, spread: Floats, size: int, rival: float, model: bool) -> None:
        """Start a run, with a standard deviation for each axis. `rival` is the best known cost."""
        self.state.strategy.restarts += self.is_finished
        begin_at(self.state, size, point, spread)
        self.state.strategy.rival = rival
        generation = self._generation
        generation.offered = generation.evaluated = generation.failures = 0
        generation.due, generation.error, generation.uses_model = 0, 0.5, model
        for fit in (model.fit for model in self._models):
            fit.count = fit.fitted = 0

    def wanted(self) -> int:
        """How many more results bring the next update. Ask this before `offer`."""
        generation = self._generation
        if generation.evaluated >= int(generation.due):
            self._advance()
        return max(1, int(generation.due) - generation.offered)

    def offer(self, count: int) -> Floats:
        """Up to `count` samples, the most promising first. Once all are out, it draws new ones."""
        generation, rows = self._generation, self._rows
        if generation.offered >= self.state.strategy.size:
            self._advance()
        first = generation.offered
        generation.offered = min(first + count, self.state.strategy.size)
        return rows.points[rows.order[first : generation.offered]]

    def learn(self, points: Floats, values: Floats, *, own: bool) -> None:
        """Take results: a cost and the constrained outputs. Others' only inform the model."""
        generation, results, axes = self._generation, self._rows.results, points.shape[1]
        for first in range(0, len(points), len(results)):
            rows = slice(first, first + len(results))
            count = generation.received = len(points[rows])
            results[:count, :axes], results[:count, axes:] = points[rows], values[rows]
            generation.own = own
            self._take_in()
