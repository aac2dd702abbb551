"""Where descents start: at the guesses, anywhere in the space, and near the best fit so far."""

import math

import numpy as np

from gamete.algorithms.gauss_newton.parameters import Parameters
from gamete.algorithms.gauss_newton.probes import typical
from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Words

_TRIES = 20


class BestFit:
    """The best of some results, feasible ones first."""

    def __init__(self, task: Task, context: Context) -> None:
        self.genes: Words = context.array("genes", (1, task.layout.words), np.uint64)
        self.scores: Floats = context.array("scores", (1, len(task.goals.names)))
        self.genes[:], self.scores[:] = task.layout.any_row, math.nan

    def __bool__(self) -> bool:
        return math.isfinite(self.scores[0, 0])

    @property
    def value(self) -> float:
        """Its sum of squares, or infinity unless it is feasible."""
        return float(self.scores[0, 0]) if self and (self.scores[0, 1:] <= 0).all() else math.inf

    def add(self, genes: Words, scores: Floats) -> bool:
        """Whether one of these is now the best."""
        cost = single_cost(np.concatenate([self.scores, scores]))
        if row := int(np.fmin(cost, math.inf).argmin()):
            self.genes[0], self.scores[0] = genes[row - 1], scores[row - 1]
        return bool(row)

    def clear(self) -> None:
        self.scores[:] = math.nan


def promise(best: Floats, others: Floats) -> Floats:
    """How directly each row of residuals leads from the best fit's toward 0, as a cosine.

    The sum of squares would favour starts at which a model does nothing. This favours a term of
    the right shape, however wrong its size. The best fit itself gets 1, and a failure -1.
    """
    changes = others - best
    lengths = np.linalg.norm(changes, axis=1) * np.linalg.norm(best)
    return np.nan_to_num(np.where(lengths == 0, 1, -(changes @ best) / lengths), nan=-1)


class Starts:
    """Draws solutions, of which a descent takes the most promising.

    Attributes:
        effects: For each axis, how much the best fit owes to it.
    """

    def __init__(self, task: Task, context: Context, parameters: Parameters, best: BestFit) -> None:
        self.effects: Floats = context.array("effects", len(parameters))
        self._task, self._parameters, self._best = task, parameters, best

    def draw(self, rng: np.random.Generator, count: int) -> Words:
        """Solutions of one kind, which pass `valid` unless few do."""
        kinds = (
            self._anywhere,
            self._anywhere,
            self._partly_redrawn,
            self._partly_redrawn,
            self._near,
        )
        kind = kinds[rng.integers(len(kinds))] if self._best else self._anywhere
        rows = kind(rng, count)
        for _ in range(_TRIES if self._task.admits else 0):
            assert self._task.admits
            if not (refused := ~self._task.admits(rows)).any():
                break
            rows[refused] = kind(rng, int(refused.sum()))
        return rows

    def _anywhere(self, rng: np.random.Generator, count: int) -> Words:
        parameters, initial = self._parameters, self._task.initial
        rows = np.zeros((count, self._task.layout.words), np.uint64)
        self._task.layout.draw(rng, rows)
        low, high = parameters.low, parameters.high
        if len(initial):
            # Bounds may be far wider than any fit, so the reach is a multiple of the guess's size.
            guess = parameters.locate(initial[rng.integers(len(initial), size=1)])[0]
            reach = parameters.sizes(guess) * 0.5 / rng.uniform(1e-6, 1) ** 1.5
            low, high = np.maximum(low, guess - reach), np.minimum(high, guess + reach)
            return parameters.place(rng.uniform(low, high, (count, len(low))), rows)
        if not self._best or rng.random() < 0.85:
            return rows
        # Likewise without a guess: some starts are powers of ten nearer to 0.
        points, least = parameters.locate(rows), np.clip(0, low, high)
        powers = rng.uniform(0, rng.choice([2, 4, 8]), points.shape) * ~parameters.log
        return parameters.place(least + (points - least) / 10**powers, rows)

    def _partly_redrawn(self, rng: np.random.Generator, count: int) -> Words:
        """The best fit with a few genes drawn afresh, as when one peak of many is misplaced."""
        parameters, parts = self._parameters, self._task.layout.parts
        drawn, rows = self._anywhere(rng, count), self._best.genes.repeat(count, axis=0)
        points, drawn_points = parameters.locate(rows), parameters.locate(drawn)
        others = [
            slice(word, word + (1 if part.space.alleles() else part.space.words))
            for part in (parts[index] for index in parameters.others)
            for word in range(
                part.first, part.first + (part.space.words if part.space.alleles() else 1)
            )
        ]
        genes = len(parameters) + len(others)
        # The less a gene does for the fit, the likelier it is to be drawn.
        effects = np.append(self.effects / (typical(self.effects) or 1), np.full(len(others), 0.3))
        for row in range(count):
            keys = rng.exponential(size=genes) * (effects + 0.03)
            chosen = keys.argsort()[: rng.integers(1, 3 + genes // 3)]
            axes = chosen[chosen < len(parameters)]
            points[row, axes] = drawn_points[row, axes]
            for index in chosen[chosen >= len(parameters)] - len(parameters):
                rows[row, others[index]] = drawn[row, others[index]]
        return parameters.place(points, rows)

    def _near(self, rng: np.random.Generator, count: int) -> Words:
        parameters, point = self._parameters, self._parameters.locate(self._best.genes)[0]
        spread = np.maximum(
            parameters.sizes(point) * rng.uniform(0.03, 0.5), parameters.grain(point)
        )
        points = point + spread * rng.normal(size=(count, len(point)))
        # A reflection, since a start on a bound often has a term that does nothing.
        points = 2 * points.clip(parameters.low, parameters.high) - points
        return parameters.place(points, self._best.genes)
