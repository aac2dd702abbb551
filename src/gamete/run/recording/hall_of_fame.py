"""The best few distinct solutions that were ever evaluated."""

import math
from typing import NamedTuple

import numpy as np

from gamete.core.feasibility import is_feasible
from gamete.core.population import copy_row
from gamete.core.ranking import better, sink
from gamete.core.state import Context
from gamete.evaluation.scoring import ScoredRows
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.steps import Step, step
from gamete.run.results.result import MAX_TOP
from gamete.spaces.rows.identity import Identity, fingerprint, new_identity
from gamete.spaces.rows.layout import Layout


class _Slots(NamedTuple):
    """An empty slot's cost is NaN, and heap[0] is the worst slot."""

    genes: Words
    cost: Floats
    prints: Words
    heap: Ints


class HallOfFame:
    """The best MAX_TOP feasible solutions."""

    def __init__(self, context: Context, layout: Layout) -> None:
        self._layout = layout
        self._slots = _Slots(
            context.array("genes", (MAX_TOP, layout.words), np.uint64),
            context.array("cost", MAX_TOP),
            context.array("prints", MAX_TOP, np.uint64),
            context.array("heap", MAX_TOP, np.int64),
        )
        self._slots.heap[:] = np.arange(MAX_TOP)
        self.clear()

    def adder(self, scored: ScoredRows) -> Step:
        return _add.bind(scored, new_identity(self._layout), self._slots)

    def clear(self) -> None:
        self._slots.cost[:], self._slots.prints[:] = math.nan, 0

    def held(self) -> Words:
        return self._slots.genes[:0]

    def in_order(self) -> tuple[Words, Floats]:
        """The genes and costs, best first."""
        cost = self._slots.cost
        order = np.argsort(cost, kind="stable")[: np.count_nonzero(cost == cost)]
        return self._slots.genes[order], cost[order]


@step
def _add(scored: ScoredRows, identity: Identity, slots: _Slots) -> None:
    worst = slots.cost[slots.heap[0]]
    for index in range(scored.rows.used.count):
        row = np.uint64(scored.rows.numbers[index])
        if not better(scored.scores[row, 0], worst) or not is_feasible(scored.scores[row], 1):
            continue
        mark, known = fingerprint(identity, scored.genes[row])[0], 0
        for slot in range(len(slots.prints)):
            known += slots.prints[slot] == mark
        if not known:
            slot = slots.heap[0]
            copy_row(scored.genes[row], slots.genes[slot])
            slots.cost[slot], slots.prints[slot] = scored.scores[row, 0], mark
            sink(slots.cost, slots.heap, len(slots.heap), 0, slot)
            worst = slots.cost[slots.heap[0]]
