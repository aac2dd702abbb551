"""Evaluating survivors again, for a fitness that changes over time."""

import math

import numpy as np

from gamete.core.counters import Batch
from gamete.core.population import Moves
from gamete.core.ranking import gather_best
from gamete.jit.arrays import Floats, Ints
from gamete.jit.records import Count
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding


class Reevaluation:
    """Offers copies of the best `count` members after the children. With none, it has no steps.

    Attributes:
        choose: Lists those members.
        take_back: Puts the copies, with their new scores, in the members' places.
        forget: Marks the other members as failures, so that no stale score keeps one alive.
    """

    def __init__(self, breeding: Breeding, count: int) -> None:
        self._breeding, self._count = breeding, count
        self.choose: list[Step] = []
        self.take_back: list[Step] = []
        self.forget: list[Step] = []
        if not count:
            return
        size, cost = breeding.size, breeding.cost
        self._rows = rows = breeding.context.array("refreshed", size, np.int64)
        self._stop = breeding.context.record("block_stop", Count())
        rows[:] = np.arange(size)
        copies = size + breeding.offspring + np.arange(count)
        self.choose = [_list_best.bind(cost, count, rows)]
        self.take_back = breeding.mover(Moves(Count(count), copies, rows))
        self.forget = [_forget.bind(rows[count:], breeding.population.scores, cost)]

    def around(self, steps: list[Step]) -> list[Step]:
        """Run steps on the children of the block alone, then fill the rest of it with copies."""
        if not (self._count and steps):
            return steps
        breeding = self._breeding
        batch, size, offspring = breeding.batch, breeding.size, breeding.offspring
        sources, targets = np.zeros((2, breeding.block), np.int64)
        moves = Moves(Count(), sources, targets)
        return [
            _narrow.bind(batch, offspring, self._stop),
            *steps,
            _widen.bind(batch, size, offspring, self._stop, self._rows, moves),
            *breeding.mover(moves),
        ]


@step
def _list_best(cost: Floats, count: int, rows: Ints) -> None:
    for row in range(len(rows)):
        rows[row] = row
    gather_best(cost, rows, count)


@step
def _narrow(batch: Batch, offspring: int, stop: Count) -> None:
    stop.count, batch.stop = batch.stop, max(batch.start, min(batch.stop, offspring))


@step
def _widen(batch: Batch, size: int, offspring: int, stop: Count, rows: Ints, moves: Moves) -> None:
    used = moves.used
    used.count = stop.count - batch.stop
    for move in range(used.count):
        row = batch.stop + move
        moves.sources[move], moves.targets[move] = rows[row - offspring], size + row
    batch.stop = stop.count


@step
def _forget(rows: Ints, scores: Floats, cost: Floats) -> None:
    for index in range(len(rows)):
        cost[rows[index]] = math.nan
        for column in range(scores.shape[1]):
            scores[rows[index], column] = math.nan
