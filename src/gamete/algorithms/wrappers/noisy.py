"""Finding the best solution of a noisy fitness, with any algorithm.

Each generation's best becomes a contender, and contenders are evaluated again. The draw that made
one a contender was chosen for being lucky, so it is left out of the mean.
"""

import math
from dataclasses import replace

import numpy as np

from gamete.algorithms.protocol.composite import OWN, CompositeSearch, start_inner
from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.search import Algorithm, Phase, Search, Task
from gamete.core.counters import progress
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.records import Record, record

CONTENDERS = 32
#: The share of evaluations that are repeats, with a horizon and without one.
_SHARE, _OPEN_SHARE = 0.08, 0.25
#: The last share of the horizon goes wholly to the contenders, and its end to the winner alone,
#: whose mean would otherwise be the luckiest of many.
_FINAL, _CONFIRMING = 0.13, 0.04
_CONFIDENCE = 2.0  # Standard errors.


@record
class Ledger(Record):
    owed: float
    repeats: int
    entered: int
    winner: int
    confirming: int


def start_noisy(algorithm: Algorithm, task: Task, context: Context) -> Search:
    if task.goals.count > 1:
        raise ValueError(f"noisy=True takes one objective, not {task.goals.count}")
    inner = start_inner(algorithm, task, context.within("inner"))
    composite = CompositeSearch(task, context, [inner], spare=len(inner.search.candidates["genes"]))
    race = _Race(task, context.within("race"), composite)
    context.batch.size = inner.batch.size
    search = inner.search
    phase = Phase(propose=[race.propose], update=[race.update])
    outer = composite.search(search.algorithm, search.genes, search.scores, phase)
    return replace(outer, incumbents=(race.genes, race.incumbents))


class _Race:
    def __init__(self, task: Task, context: Context, composite: CompositeSearch) -> None:
        self._counters, self._composite = context.counters, composite
        self._ledger = context.record("ledger", Ledger())
        self.genes = context.array("genes", (CONTENDERS, task.layout.words), np.uint64)
        self._means, self.incumbents = (
            context.array(name, (CONTENDERS, len(task.goals.names)))
            for name in ("means", "verdict")
        )
        self._means[:] = self.incumbents[:] = math.nan
        self._squares = context.array("squares", self._means.shape)
        self._counts, self._entered = (
            context.array(name, CONTENDERS, np.int64) for name in ("counts", "entered")
        )

    def propose(self) -> None:
        composite, ledger, counters = self._composite, self._ledger, self._counters
        size = composite.inner[0].batch.size
        composite.clear()
        left = 1 - progress(counters)
        planned = counters.horizon_evaluations
        count = int(min(size, max(planned / 100, min(8, 1 + planned * _CONFIRMING / 2))))
        ledger.confirming = 0 < left <= _CONFIRMING + count / planned and bool(self._counts.any())
        # One more generation of a large population could take all that is left.
        if ledger.entered and 0 < left <= max(_FINAL, _FINAL / 2 + size / planned):
            slots = (
                [ledger.winner] * count
                if ledger.confirming
                else self._choose(count, all_untried=True)
            )
            composite.offer_own(self.genes[slots])
            return
        horizon = min(
            counters.horizon_evaluations, counters.horizon_generations, counters.horizon_seconds
        )
        share = _SHARE if horizon < math.inf and progress(counters) < 1 else _OPEN_SHARE
        ledger.owed += size * share / (1 - share)
        count = min(int(ledger.owed), size) if ledger.entered else 0
        ledger.owed -= count
        composite.offer_own(self.genes[self._choose(count, all_untried=False)])
        composite.offer_candidates(0, composite.inner[0].ask())

    def update(self) -> None:
        for genes, scores in zip(*self._composite.scored(OWN), strict=True):
            if (slot := self._slot_of(genes)) >= 0 and not math.isnan(scores[0]):
                self._add_draw(slot, scores)
        genes, scores = self._composite.scored(0)
        cost = single_cost(scores)
        # In a short run the contenders are few, so the runners-up take the empty places.
        for row in np.argsort(cost)[: max(1, (CONTENDERS // 2 - self._ledger.entered))][::-1]:
            if not math.isnan(cost[row]) and self._slot_of(genes[row]) < 0:
                self._enter(genes[row], scores[row])
        self._composite.deliver()
        self._list_incumbents()

    def _slot_of(self, genes: Words) -> int:
        same = (self.genes == genes).all(axis=1) & (self._entered > 0)
        return slot if same[slot := int(same.argmax())] else -1

    def _add_draw(self, slot: int, scores: Floats) -> None:
        self._counts[slot] += 1
        if self._counts[slot] == 1:
            self._means[slot] = scores
            return
        with np.errstate(invalid="ignore", over="ignore"):
            change = scores - self._means[slot]
            change[np.isnan(change) | np.isinf(self._means[slot])] = 0
            self._means[slot] += change / self._counts[slot]
            self._squares[slot] += change**2 * (1 - 1 / self._counts[slot])

    def _enter(self, genes: Words, scores: Floats) -> None:
        untried = np.flatnonzero(self._counts == 0)
        if len(untried) > CONTENDERS // 2:
            slot = untried[np.argmin(self._entered[untried])]
        else:
            slot = np.argmax(
                np.where(self._counts > 0, self._bound(self._counts, self._spread()), -np.inf)
            )
        self._ledger.entered += 1
        self.genes[slot], self._means[slot], self._entered[slot] = (
            genes,
            scores,
            self._ledger.entered,
        )
        self._counts[slot] = self._squares[slot] = 0

    def _spread(self) -> Floats:
        """The standard deviation of one draw, pooled over the contenders."""
        known = (self._counts > 1) & np.isfinite(self._squares).all(axis=1)
        freedom = max(1, (self._counts[known] - 1).sum())
        return np.asarray(np.sqrt(self._squares[known].sum(axis=0) / freedom))

    def _bound(self, counts: Ints, spread: Floats) -> Floats:
        """Each contender's cost, with every mean moved by its uncertainty. Infinity if empty."""
        scores = self._means + _CONFIDENCE * spread / np.sqrt(np.maximum(counts, 1))[:, None]
        return np.fmin(np.minimum(single_cost(scores), 1e308), np.inf)

    def _choose(self, count: int, *, all_untried: bool) -> list[int]:
        """Who is evaluated next: newcomers, and whoever could still be the best."""
        counts, hopeful, chosen = self._counts.copy(), -self._spread(), []
        for _ in range(count):
            self._ledger.repeats += 1
            untried = np.where(counts == 0, self._entered, 0)
            if untried.any() and (all_untried or self._ledger.repeats % 2 or not counts.any()):
                slot = int(untried.argmax())
            else:
                tried = counts.nonzero()[0]
                slot = int(tried[self._bound(counts, hopeful)[tried].argmin()])
            counts[slot] += 1
            chosen.append(slot)
        return chosen

    def _list_incumbents(self) -> None:
        """List the surest contender, and those tried whose means are behind its own."""
        tried = self._counts > 0 if self._counts.any() else self._entered > 0
        if tried.any():
            if not self._ledger.confirming or (self._means[self._ledger.winner, 1:] > 0).any():
                surest = np.argmin(self._bound(self._counts, self._spread())[tried])
                self._ledger.winner = np.flatnonzero(tried)[surest]
            winner = self._ledger.winner
            cost = single_cost(self._means)
            listed = tried & (cost > cost[winner])
            listed[winner] = True
            self.incumbents[:] = np.where(listed[:, None], self._means, math.nan)
