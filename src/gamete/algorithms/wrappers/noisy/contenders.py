"""Solutions that are evaluated again, to find out what they are really worth."""

import math

import numpy as np

from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.records import Count

#: Standard deviations by which a draw may be too good, when it was picked for being good.
_LUCK = 3.5
_RECENT = 24


class Contenders:
    """A table with a slot for each.

    The draw that made a solution a contender was picked for being lucky, so the first repeat
    replaces it.

    Attributes:
        means: The mean scores of the repeats; before any, that draw, or NaN if there was none.
        counts: The repeats that succeeded.
        entered: Each one's place in the order of entry, from 1. It is 0 in an empty slot.
    """

    def __init__(self, task: Task, context: Context, slots: int) -> None:
        outputs = len(task.goals.names)
        self.genes: Words = context.array("genes", (slots, task.layout.words), np.uint64)
        self.means: Floats = context.array("means", (slots, outputs))
        self.counts: Ints = context.array("counts", slots, np.int64)
        self.entered: Ints = context.array("entered", slots, np.int64)
        self._squares = context.array("squares", (slots, outputs))
        self._recent = context.array("recent", (_RECENT, outputs))
        self._entries = context.record("entries", Count())
        self._surprises = context.record("surprises", Count())
        self.means[:] = self._recent[:] = math.nan

    def slot_of(self, genes: Words) -> int:
        """The slot of a solution, or -1."""
        same = (self.genes == genes).all(axis=1) & (self.entered > 0)
        return slot if same[slot := int(same.argmax())] else -1

    def enter(self, slots: int | Ints, genes: Words, scores: Floats | float) -> None:
        first, self._entries.count = self._entries.count, self._entries.count + np.size(slots)
        self.genes[slots], self.means[slots] = genes, scores
        self.entered[np.atleast_1d(slots)] = 1 + np.arange(first, self._entries.count)
        self.counts[slots] = self._squares[slots] = 0

    def add_repeats(self, genes: Words, scores: Floats) -> None:
        for row, draw in zip(genes, scores, strict=True):
            if (slot := self.slot_of(row)) < 0:
                continue
            if math.isnan(draw[0]):
                self.entered[slot] *= not np.isnan(self.means[slot, 0])  # It may never succeed.
                continue
            count = self.counts[slot] = self.counts[slot] + 1
            change = draw - self.means[slot]
            change[np.isnan(change) | np.isinf(self.means[slot])] = 0
            self._surprises.count += int(change.any())
            self.means[slot] = draw if count == 1 else self.means[slot] + change / count
            self._squares[slot] += change**2 * (1 - 1 / count) if count > 1 else 0

    def note_draws(self, scores: Floats) -> None:
        """Take the search's own latest scores, which cannot vary less than the noise does."""
        usable = scores[np.isfinite(scores).all(axis=1)]
        self._recent[:] = np.concatenate([usable[-_RECENT:], self._recent])[:_RECENT]

    @property
    def vary(self) -> bool:
        """Whether any repeat has differed from what its solution gave before."""
        return self._surprises.count > 0

    def noise(self) -> Floats | None:
        """The standard deviation of one draw of each score, or None if it is there but unknown."""
        if not self.vary:
            return np.zeros(self.means.shape[1])
        known = (self.counts > 1) & np.isfinite(self._squares).all(axis=1)
        if not known.any():
            return None
        pooled = self._squares[known].sum(axis=0) / (self.counts[known] - 1).sum()
        # Noise that shrinks with the values is far less now than when the first were repeated.
        return np.asarray(np.sqrt(np.fmin(pooled, 2 * self._recent.var(axis=0))))

    def bounds(self, noise: Floats, errors: float | Floats, counts: Ints | None = None) -> Floats:
        """The means, each worse by so many standard errors. A first draw is worse by its luck."""
        counts = self.counts if counts is None else counts
        shifts = np.where(counts > 0, errors / np.sqrt(np.maximum(counts, 1)), _LUCK)
        return np.asarray(self.means + shifts[:, None] * noise)
