"""CMA-ES that lets a quadratic model rank most of each generation (Hansen, 2019).

Samples are evaluated in the order that the model expects, until it agrees with the latest values.
"""

import math

import numpy as np

from gamete.algorithms.cma.bounds import fold, unfold
from gamete.algorithms.cma.distribution import (
    Distribution,
    begin,
    default_size,
    new_distribution,
    sample,
)
from gamete.algorithms.cma.update import adapt, factorise, watch
from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.search import Task
from gamete.core.feasibility import rank_by_feasibility
from gamete.core.random import batch_stream
from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.kernels import kernel
from gamete.jit.records import Record, record
from gamete.jit.steps import step
from gamete.spaces.box import Box
from gamete.surrogates.quadratic import QuadraticModel, most_terms

_AGREEMENT = 0.75  # The least Kendall rank correlation at which the model is trusted.
_MOST_GROWTH = 64


@record
class Generation(Record):
    number: int
    evaluated: int
    asked: int
    remembered: int
    memory: int
    uses_model: int


class LqCMAES:
    def __init__(self, task: Task, context: Context, box: Box) -> None:
        axes, outputs = len(box.columns), len(task.goals.names)
        self._width = task.concurrency
        self.first_size = max(default_size(axes), self._width)
        self.largest = max(self.first_size, _MOST_GROWTH * default_size(axes))
        self.state = new_distribution(context, box, self.largest, diagonal=False)
        self._generation = context.record("generation", Generation())
        self._samples = context.array("samples", (self.largest, axes))
        self._scores = context.array("scores", (self.largest, outputs))
        self._sample = _sample.bind(self.state, context.key, self._generation, self._samples)
        scratch = np.zeros(outputs - 1), np.zeros(self.largest)
        self._adapt = _adapt.bind(self.state, self._samples, self._scores, *scratch)
        self._memory = max(2 * most_terms(axes), 30)
        # Newest first. Each row is a point and then its scores.
        self._known = context.array("known", (max(2 * self._memory, self.largest), axes + outputs))

    def begin(
        self,
        point: Floats,
        size: int,
        sigma: float,
        rival: float,
        uses_model: bool,
        shape: Floats | None = None,
    ) -> None:
        """Start a run. A local one gives `shape`, the first covariance matrix."""
        _begin.bind(self.state, size, sigma)()
        self.state.mean[:], self.state.strategy.rival = list(map(unfold, point)), rival
        if shape is not None:
            self.state.covariance[:] = np.tril(shape)
            _factorise.bind(self.state)()
        self._generation.remembered, self._generation.uses_model = 0, uses_model
        # Over the whole box, more points average out the ripples.
        self._generation.memory = max(self._memory * (2 if shape is None else 1), size)
        self._next_generation(None)

    def offer(self) -> Floats:
        return _folded(self._samples[self._generation.evaluated : self._generation.asked])

    def learn(self, points: Floats, scores: Floats) -> bool:
        """Take in a round. False once the run has ended."""
        generation, size = self._generation, self.state.strategy.size
        samples = self._samples[generation.evaluated : generation.asked]
        moved = (points != _folded(samples)).any(axis=1)
        for row in np.flatnonzero(moved):
            samples[row] = list(map(unfold, points[row]))
        self._scores[generation.evaluated : generation.asked] = scores
        generation.evaluated = generation.asked
        if generation.uses_model:
            self._remember(samples, scores)
        model = self._fit()
        if generation.evaluated < size:
            if model is None or not self._is_trusted(model):
                self._ask(model, math.ceil(generation.evaluated / 2))
                return True
            self._replace_scores(model)
        self._adapt()
        self._next_generation(model)
        return not self.state.strategy.finished

    def _replace_scores(self, model: QuadraticModel) -> None:
        """Rank the whole generation by the model, shifted to agree on the best value."""
        size = self.state.strategy.size
        true, expected = (
            self._scores[: self._generation.evaluated],
            model.predict(self._samples[:size]),
        )
        expected[: len(true)][~np.isfinite(true).all(axis=1)] = math.nan
        shift = np.fmin.reduce(true[:, 0]) - np.fmin.reduce(expected[:, 0])
        expected[:, 0] += shift if np.isfinite(shift) else 0.0
        self._scores[:size] = expected

    def _next_generation(self, model: QuadraticModel | None) -> None:
        generation, size = self._generation, self.state.strategy.size
        generation.number, generation.evaluated, generation.asked = generation.number + 1, 0, 0
        self._sample()
        if model and self._scores.shape[1] == 1 and (optimum := model.optimum()) is not None:
            self._samples[0] = optimum
        first = int(1 + max(0.02 * size, 4 - generation.remembered))
        self._ask(model, first if generation.uses_model else size)

    def _ask(self, model: QuadraticModel | None, count: int) -> None:
        generation, size = self._generation, self.state.strategy.size
        rest = self._samples[generation.evaluated : size]
        if model is not None:
            rest[:] = rest[np.argsort(single_cost(model.predict(rest)))]
        rounds = math.ceil(count / self._width)
        generation.asked = min(size, generation.evaluated + rounds * self._width)

    def _remember(self, samples: Floats, scores: Floats) -> None:
        usable = np.column_stack([samples, scores])[np.isfinite(scores).all(axis=1)]
        usable = usable[np.argsort(single_cost(usable[:, samples.shape[1] :]))]
        count = min(self._generation.remembered + len(usable), self._generation.memory)
        self._known[:count] = np.concatenate([usable, self._known[:count]])[:count]
        self._generation.remembered = count

    def _fit(self) -> QuadraticModel | None:
        known, axes = self._known[: self._generation.remembered], len(self.state.mean)
        if len(known) < 3:
            return None
        known = known[np.argsort(single_cost(known[:, axes:]))]
        return QuadraticModel(
            known[:, :axes],
            known[:, axes:],
            self.state.mean,
            self.state.strategy.sigma * self.state.factor,
        )

    def _is_trusted(self, model: QuadraticModel) -> bool:
        generation, axes = self._generation, len(self.state.mean)
        count = int(max(15, min(1.2 * generation.evaluated, 0.75 * self.state.strategy.size)))
        latest = self._known[: min(count, generation.remembered)]
        true, expected = single_cost(latest[:, axes:]), single_cost(model.predict(latest[:, :axes]))
        agreement = (np.sign(true[:, None] - true) * np.sign(expected[:, None] - expected)).sum()
        return bool(agreement >= _AGREEMENT * len(true) * (len(true) - 1))


_begin, _factorise = step(begin), step(factorise)


@step
def _sample(state: Distribution, key: int, generation: Generation, out: Floats) -> None:
    sample(state, batch_stream(key, generation.number), out[: state.strategy.size])


@step
def _adapt(
    state: Distribution, samples: Floats, scores: Floats, scales: Floats, cost: Floats
) -> None:
    rank_by_feasibility(scores[: state.strategy.size], scales, cost)
    adapt(state, samples, cost)
    watch(state, scores)


@kernel
def _folded(samples: Floats) -> Floats:
    points = np.empty(samples.shape)
    for row in range(len(samples)):
        for axis in range(samples.shape[1]):
            points[row, axis] = fold(samples[row, axis])
    return points
