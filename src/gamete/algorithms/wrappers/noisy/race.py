"""Finding the best of some contenders, with one objective."""

import math

import numpy as np

from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.search import Task
from gamete.algorithms.wrappers.noisy.contenders import Contenders
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Words
from gamete.jit.records import Record, record

_SLOTS = 32
_CONFIDENCE = 2.0  # Standard errors.
#: A best draw that improves by so many deviations of the noise is a real gain.
_CLEAR_GAIN = 4.0


@record
class RaceStanding(Record):
    repeats: int
    winner: int
    favourite: int  # Its `entered`, or 0.
    best_draw: float  # At the last real gain.


class ContenderRace:
    """Each batch's best enters, and repeats go to those that could still be the best.

    A *favourite* is a solution that a model or the search itself believes best. That rests on far
    more evaluations than any mean here, so it wins unless another is clearly better.
    """

    def __init__(self, task: Task, context: Context) -> None:
        self.contenders = Contenders(task, context, _SLOTS)
        self._standing = context.record("standing", RaceStanding(best_draw=math.inf))

    @property
    def leader(self) -> Words:
        leader: Words = self.contenders.genes[self._standing.winner]
        return leader

    def consider(self, genes: Words, scores: Floats) -> bool:
        """Take the search's results, and say whether they gained clearly more than the noise."""
        table, standing, cost = self.contenders, self._standing, single_cost(scores)
        order = cost.argsort()
        # In a short run the contenders are few, so the runners-up take the empty places.
        for row in order[: max(1, _SLOTS // 2 - table.entered.max())][::-1]:
            if not math.isnan(cost[row]) and table.slot_of(genes[row]) < 0:
                table.enter(self._free_slot(), genes[row], scores[row])
        best, noise = scores[order[0]], table.noise()
        if not (best[0] < standing.best_draw and (best[1:] <= 0).all()):
            return False
        if noise is not None and not best[0] < standing.best_draw - _CLEAR_GAIN * noise[0]:
            return False
        standing.best_draw = best[0]
        return noise is not None and bool(table.counts.any())

    def nominate(self, genes: Words) -> None:
        table = self.contenders
        if (slot := table.slot_of(genes)) < 0:
            table.enter(slot := self._free_slot(), genes, math.nan)
        self._standing.favourite = table.entered[slot]

    def _favourite(self) -> int:
        """Its slot, or -1."""
        is_it = (self.contenders.entered == self._standing.favourite) & (
            self.contenders.entered > 0
        )
        return int(is_it.argmax()) if is_it.any() else -1

    def _free_slot(self) -> int:
        table = self.contenders
        if not table.entered.all():
            return int(table.entered.argmin())
        is_open = table.entered != self._standing.favourite
        is_open[self._standing.winner] = False
        untried = np.flatnonzero(is_open & (table.counts == 0))
        if len(untried) > _SLOTS // 2:
            return int(untried[table.entered[untried].argmin()])
        costs = _costs(table.bounds(self.noise(), _CONFIDENCE))
        return int(np.where(is_open & (table.counts > 0), costs, -np.inf).argmax())

    def noise(self) -> Floats:
        """That of each score, and 0 while it is unknown."""
        noise = self.contenders.noise()
        return np.zeros(self.contenders.means.shape[1]) if noise is None else noise

    def choose(self, count: int, *, is_final: bool) -> Words:
        """Who is repeated next: the favourite, newcomers, and whoever could still be the best."""
        table, standing, noise, chosen = self.contenders, self._standing, self.noise(), []
        counts, favourite = table.counts.copy(), self._favourite()
        for _ in range(count):
            standing.repeats += 1
            untried = np.where(counts == 0, table.entered, 0)
            if favourite >= 0 and (
                not counts[favourite] or (is_final and standing.repeats % 3 == 0)
            ):
                slot = favourite
            elif untried.any() and (standing.repeats % 2 or not counts.any()):
                slot = int(untried.argmax())
            else:
                hopes = _costs(table.bounds(noise, -_CONFIDENCE, counts))
                slot = int(np.flatnonzero(counts)[hopes[counts > 0].argmin()])
            counts[slot] += 1
            chosen.append(slot)
        genes: Words = table.genes[chosen]
        return genes

    def confirm(self, count: int) -> Words:
        """The winner alone, whose mean would otherwise be the luckiest of many."""
        return self.leader[None].repeat(count, axis=0)

    def listed(self, *, is_confirming: bool) -> Floats:
        """The scores of the winner and of those tried whose means are behind it. The rest: NaN."""
        table, standing = self.contenders, self._standing
        cost, is_tried = single_cost(table.means), table.counts > 0
        if not is_confirming or not (table.means[standing.winner, 1:] <= 0).all():
            bounds = table.bounds(self.noise(), _CONFIDENCE)
            if table.noise() is None and is_tried.any():
                bounds[~is_tried] = math.nan
            if (favourite := self._favourite()) >= 0 and is_tried[favourite]:
                hope = table.bounds(self.noise(), -_CONFIDENCE / 2)[favourite, 0]
                bounds[favourite] = hope, *table.means[favourite, 1:]
            standing.winner = int(_costs(bounds).argmin())
        is_listed = (is_tried if is_tried.any() else True) & (cost > cost[standing.winner])
        is_listed[standing.winner] = True
        return np.where(is_listed[:, None], table.means, math.nan)


def _costs(scores: Floats) -> Floats:
    """One for each slot. That of a slot without scores is the highest."""
    return np.asarray(np.fmin(np.minimum(single_cost(scores), 1e308), np.inf))
