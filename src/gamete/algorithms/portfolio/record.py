"""What the portfolio's methods share: the best solution, and results that came from outside."""

import math
from typing import NamedTuple

import numpy as np

from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.records import Record, record

#: Who made a result: one of the methods, or none of them.
EXPLORER, DESCENT, COORDINATES, OUTSIDE = range(4)
_MOST_OUTSIDE = 400


class Results(NamedTuple):
    """Evaluated solutions, one a row."""

    genes: Words
    points: Floats
    scores: Floats

    def at(self, rows: Ints | slice) -> "Results":
        return Results(self.genes[rows], self.points[rows], self.scores[rows])


@record
class Standing(Record):
    cost: float  # Of the best feasible solution, or infinity.
    has_best: int
    finder: int
    improvements: int
    evaluations: int
    outside: int  # Rows of the results from outside.


class SharedRecord:
    """Every result passes through it.

    Attributes:
        best: One row: the best solution so far. Its scores are NaN until something succeeds.
    """

    def __init__(self, task: Task, context: Context, axes: int) -> None:
        self._goals = task.goals
        self.standing = context.record("standing", Standing(cost=math.inf))
        self.best = _new_results(task, context.within("best"), 1, axes)
        self.best.genes[:], self.best.points[:] = task.layout.any_row, 0.5
        self._outside = _new_results(task, context.within("outside"), _MOST_OUTSIDE, axes)

    @property
    def outside(self) -> Results:
        """The best of the results from outside, best first."""
        return self._outside.at(slice(self.standing.outside))

    def values_of(self, scores: Floats) -> Floats:
        """The cost, and the constrained outputs themselves, which are smooth at their limits."""
        if not self._goals.constraints:
            return scores
        return np.hstack([scores[:, :1], self._goals.outputs_of(scores)[:, 1:]])

    def add(self, results: Results, maker: int) -> float:
        """Note results, and give their gain in cost: infinity for a step towards feasibility."""
        standing, scores = self.standing, results.scores
        standing.evaluations += len(scores)
        if maker == OUTSIDE:
            self._keep(results)
        if standing.cost < math.inf and not np.fmin.reduce(scores[:, 0]) < standing.cost:
            return 0.0
        costs = single_cost(np.concatenate([self.best.scores, scores]))
        row = int(costs.argsort(kind="stable")[0]) - 1
        if row < 0:
            return 0.0
        for kept, column in zip(self.best, results, strict=True):
            kept[0] = column[row]
        standing.has_best, standing.finder = 1, maker
        standing.improvements += 1
        before = standing.cost
        if (scores[row, 1:] <= 0).all():
            standing.cost = scores[row, 0]
        return before - standing.cost if before < math.inf else math.inf

    def _keep(self, results: Results) -> None:
        joined = Results._make(map(np.concatenate, zip(self.outside, results, strict=True)))
        rows = single_cost(joined.scores).argsort(kind="stable")[:_MOST_OUTSIDE]
        for kept, column in zip(self._outside, joined.at(rows), strict=True):
            kept[: len(rows)] = column
        self.standing.outside = len(rows)


def _new_results(task: Task, context: Context, rows: int, axes: int) -> Results:
    scores = context.array("scores", (rows, len(task.goals.names)))
    scores[:] = math.nan
    genes = context.array("genes", (rows, task.layout.words), np.uint64)
    return Results(genes, context.array("points", (rows, axes)), scores)
