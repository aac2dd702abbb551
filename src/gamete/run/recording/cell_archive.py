"""The best feasible solution that was ever evaluated in each cell."""

import numpy as np

from gamete.core.cells import Cells, new_cells, slot_of
from gamete.core.feasibility import is_feasible
from gamete.core.goals import Goals
from gamete.core.population import copy_row
from gamete.core.state import Context
from gamete.evaluation.scoring import ScoredRows
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.intrinsics import copy_words
from gamete.jit.steps import Step, step


class CellArchive:
    """Of solutions that are equally good, the first stays."""

    def __init__(self, context: Context, words: int, goals: Goals) -> None:
        self._cells, self._sign = new_cells(context, goals.bins), float(goals.signs[0])
        count = len(self._cells.slots)
        self._genes = context.array("genes", (count, words), np.uint64)
        self._outputs = context.array("outputs", (count, len(goals.outputs)))

    def adder(self, scored: ScoredRows) -> Step:
        return _add.bind(scored, self._cells, self._sign, self._genes, self._outputs)

    def clear(self) -> None:
        self._cells.slots[:] = self._cells.filled.count = 0

    def held(self) -> Words:
        return self._genes[: self._cells.filled.count]

    def entries(self) -> tuple[Ints, Words, Floats]:
        """The numbers of the filled cells, rising, with their genes and outputs."""
        cells = np.flatnonzero(self._cells.slots)
        slots = self._cells.slots[cells] - 1
        return cells, self._genes[slots], self._outputs[slots]


@step
def _add(scored: ScoredRows, cells: Cells, sign: float, genes: Words, outputs: Floats) -> None:
    for index in range(scored.rows.used.count):
        row, own = np.uint64(scored.rows.numbers[index]), scored.outputs[scored.entries[index]]
        if is_feasible(scored.scores[row], 1):
            slot, is_new = slot_of(cells, own[scored.scores.shape[1] :])
            if is_new or scored.scores[row, 0] < sign * outputs[slot, 0]:
                copy_words(scored.genes[row], genes[slot], genes.shape[1])
                copy_row(own, outputs[slot])
