"""The evaluations that the models are fitted to, and the proposals that wait for theirs."""

import numpy as np

from gamete.algorithms.protocol.costs import best_rows
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.records import Count

#: A proposal is given up once so many later ones have come back, beyond the concurrency.
_OVERTAKEN = 32


class Observations:
    """Up to `capacity` solutions with their scores. Past that, the best half always stay."""

    def __init__(self, task: Task, context: Context, capacity: int) -> None:
        self._objectives = task.goals.count
        self._genes = context.array("genes", (capacity, task.layout.words), np.uint64)
        self._scores = context.array("scores", (capacity, len(task.goals.names)))
        self._added = context.record("added", Count())

    def __len__(self) -> int:
        return min(self._added.count, len(self._genes))

    @property
    def added(self) -> int:
        """How many there have been, with those that were dropped."""
        return self._added.count

    @property
    def genes(self) -> Words:
        return self._genes[: len(self)]

    @property
    def scores(self) -> Floats:
        return self._scores[: len(self)]

    def add(self, genes: Words, scores: Floats) -> None:
        count = len(genes)
        genes, scores = np.concatenate([self.genes, genes]), np.concatenate([self.scores, scores])
        if len(genes) > (capacity := len(self._genes)):
            rng = np.random.default_rng(self._added.count)
            priority = rng.random(len(genes))
            priority[best_rows(scores, self._objectives, capacity // 2, rng)] = -1
            kept = np.sort(priority.argsort()[:capacity])
            genes, scores = genes[kept], scores[kept]
        self._genes[: len(genes)], self._scores[: len(genes)] = genes, scores
        self._added.count += count


class Proposals:
    """Solutions by their tickets, which count up from 0."""

    def __init__(self, task: Task, context: Context, capacity: int) -> None:
        self._patience = _OVERTAKEN + task.concurrency
        self._genes = context.array("genes", (capacity, task.layout.words), np.uint64)
        self._is_back = context.array("back", capacity, np.int64)
        self._issued = context.record("issued", Count())

    def __len__(self) -> int:
        return self._issued.count

    def add(self, genes: Words) -> Ints:
        tickets = np.arange(len(self), len(self) + len(genes))
        self._genes[tickets] = genes
        self._issued.count += len(genes)
        return tickets

    def take_back(self, tickets: Ints) -> Words:
        """These solutions as they were proposed. They are pending no more."""
        self._is_back[tickets] = 1
        genes: Words = self._genes[tickets]
        return genes

    def pending(self) -> Words:
        is_back = self._is_back[: len(self)]
        overtaken = is_back[::-1].cumsum()[::-1]
        genes: Words = self._genes[: len(self)][(is_back == 0) & (overtaken < self._patience)]
        return genes
