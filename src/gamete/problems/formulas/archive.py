"""The best formula of each length and build, from which parents are drawn."""

import math
from contextlib import suppress

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.problems.formulas.expression import Sum
from gamete.problems.formulas.parts import FormulaParts
from gamete.problems.formulas.simplification import simplified
from gamete.problems.formulas.space import CALL, FIRST_COLUMN, PLUS, FormulaSpace

_LEVELS, _LEVEL_WIDTH, _BUILDS = 40, 4.0, 23
_TOLERANCE = 0.7  # A formula whose log error is this far behind the front is drawn 1/4 as often.
_LENGTH_SCALE, _VISITS = 22.0, 15.0


class FormulaArchive:
    """A grid of cells, as in MAP-Elites. A formula's build is how often it uses each function.

    Attributes:
        genes, scores: A row for each cell. The scores are the error and the complexity, or NaN.
    """

    def __init__(
        self, space: FormulaSpace, parts: FormulaParts, rows: int, context: Context
    ) -> None:
        self._space, self._parts, self._rows = space, parts, rows
        self.genes: Words = context.array("archive", (_LEVELS * _BUILDS, space.words), np.uint64)
        self.scores: Floats = context.array("archive scores", (len(self.genes), 2))
        self.scores[:] = math.nan
        self._visits = context.array("visits", len(self.genes))
        self._formulas: dict[int, Sum] = {}
        context.state.on_restore.append(self._formulas.clear)
        self._marks = np.zeros(len(space.part_lengths.of_symbols), np.int64)
        self._marks[[PLUS, *range(CALL + 1, FIRST_COLUMN)]] = 1, 5, 13, 7, 17, 11, 6, 19, 9, 14, 20

    def _costs(self, scores: Floats) -> Floats:
        return np.log(scores[:, 0]) + scores[:, 1] * (2 / self._rows)

    def add(self, genes: Words, scores: Floats) -> None:
        scored = np.flatnonzero(~np.isnan(scores).any(axis=1))
        genes, scores = genes[scored], scores[scored]
        levels = np.minimum(scores[:, 1] / _LEVEL_WIDTH, _LEVELS - 1).astype(np.int64)
        cells = levels * _BUILDS + self._marks[self._space.symbols(genes)].sum(axis=1) % _BUILDS
        costs = self._costs(scores)
        gains = np.nan_to_num(self._costs(self.scores[cells]) - costs, nan=1.0)
        for index in sorted(np.flatnonzero(gains > 1e-3), key=lambda index: -costs[index]):
            cell = int(cells[index])
            self.genes[cell], self.scores[cell] = genes[index], scores[index]
            self._visits[cell] *= gains[index] < 0.05
            self._formulas.pop(cell, None)

    def draw(self, rng: np.random.Generator, count: int) -> Ints:
        """Cells, or none if all are empty. Short, little used and near the front are favoured."""
        costs = np.nan_to_num(self._costs(self.scores), nan=math.inf).reshape(_LEVELS, _BUILDS)
        front = np.minimum.accumulate(costs.min(axis=1))
        cells = np.flatnonzero(costs < math.inf)
        if not len(cells):
            return cells
        behind = (costs.reshape(-1)[cells] - front[cells // _BUILDS]) / _TOLERANCE
        weights = np.exp(-self.scores[cells, 1] / _LENGTH_SCALE) / (1 + behind) ** 2
        weights /= 1 + self._visits[cells] / _VISITS
        drawn: Ints = rng.choice(cells, count, p=weights / weights.sum())
        np.add.at(self._visits, drawn, 1)
        return drawn

    def formula(self, cell: int) -> Sum:
        if cell not in self._formulas:
            formula = self._space.read(self.genes[cell])
            with suppress(ArithmeticError, ValueError):
                formula = simplified(formula, self._parts.nonnegative)
            self._formulas[cell] = formula
        return self._formulas[cell]
