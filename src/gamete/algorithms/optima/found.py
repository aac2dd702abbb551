"""The optima that a search has found."""

import numpy as np

from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.records import Count

MAX_OPTIMA = 1000
_MOST_WORDS = 2**24


class Found:
    """Up to MAX_OPTIMA, best first. Past that, the worst is dropped."""

    def __init__(self, task: Task, context: Context) -> None:
        capacity = min(MAX_OPTIMA, max(10, _MOST_WORDS // task.layout.words))
        self._used = context.record("used", Count())
        self._genes = context.array("genes", (capacity, task.layout.words), np.uint64)
        self._scores = context.array("scores", (capacity, len(task.goals.names)))

    @property
    def genes(self) -> Words:
        return self._genes[: self._used.count]

    @property
    def scores(self) -> Floats:
        return self._scores[: self._used.count]

    def add(self, genes: Words, scores: Floats, replaced: Ints) -> None:
        """Add an optimum in the place of some others, or of none."""
        all_genes = np.vstack([np.delete(self.genes, replaced, axis=0), genes])
        all_scores = np.vstack([np.delete(self.scores, replaced, axis=0), scores])
        order = np.argsort(all_scores[:, 0], kind="stable")[: len(self._genes)]
        self._used.count = len(order)
        self.genes[:], self.scores[:] = all_genes[order], all_scores[order]
