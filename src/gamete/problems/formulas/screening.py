"""Which columns, and which products of two, go with what a formula leaves unexplained.

Among many columns, random edits would seldom meet the pair that matters.
"""

import numpy as np

from gamete.jit.arrays import Floats
from gamete.problems.formulas.expression import COLUMN, Base, Factor

_MOST_ROWS, _MOST_FOUND = 4_096, 12
_LEAST_SCORE = 3.5  # In standard deviations of a chance correlation.


def promising_products(table: Floats, residuals: Floats) -> list[tuple[Factor, ...]]:
    """The most correlated first. Ranks are used, so that no single row decides."""
    rows = slice(None, None, -(-len(table) // _MOST_ROWS))
    columns = np.column_stack([_ranks(table[rows]), np.ones(len(table[rows]))])
    scores = np.abs(np.triu(columns.T * _ranks(residuals[rows]) @ columns)) / len(columns) ** 0.5
    best = np.argsort(-scores, axis=None, kind="stable")[:_MOST_FOUND]
    pairs = (divmod(int(at), len(scores)) for at in best if scores.flat[at] > _LEAST_SCORE)
    return [
        tuple(Factor(Base(COLUMN, column)) for column in pair if column < table.shape[1])
        for pair in pairs
    ]


def _ranks(values: Floats) -> Floats:
    """Each column's ranks, with mean 0 and variance 1, or 0 if it is constant."""
    ranks = np.apply_along_axis(lambda column: np.sort(column).searchsorted(column), 0, values)
    standard: Floats = (ranks - ranks.mean(axis=0)) / np.maximum(ranks.std(axis=0), 1e-9)
    return standard
