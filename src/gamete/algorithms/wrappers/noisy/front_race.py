"""Finding the true trade-off among some contenders, with several objectives."""

import math

import numpy as np

from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.search import Task
from gamete.algorithms.wrappers.noisy.contenders import Contenders
from gamete.core.pareto import front_numbers
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Words

_SLOTS = 256
#: A first draw counts as worse by so many deviations of the noise, against a mean of repeats.
_DOUBT = 1.5


class FrontRace:
    """The best fronts enter, and are repeated evenly. The result is the front of their means."""

    def __init__(self, task: Task, context: Context) -> None:
        self.contenders, self._objectives = Contenders(task, context, _SLOTS), task.goals.count

    def consider(self, genes: Words, scores: Floats) -> bool:
        """Take the search's results. A front always gains somewhere, so that says nothing."""
        table, works = self.contenders, ~np.isnan(scores[:, 0])
        genes, scores = genes[works], scores[works]
        both = np.concatenate([self._doubted(), scores + self._doubt()])
        ranks = self._ranks(both)
        gaps = np.zeros(len(both))
        if (
            np.count_nonzero(ranks <= (last := np.sort(ranks)[_SLOTS - 1])) > _SLOTS
            and last < np.inf
        ):
            gaps[ranks == last] = _crowding_distances(both[ranks == last, : self._objectives])
        is_kept = np.zeros(len(both), np.bool_)
        is_kept[np.lexsort((-gaps, ranks))[:_SLOTS]] = True
        is_kept &= ranks < np.inf
        free = np.flatnonzero(~is_kept[:_SLOTS])
        for slot, row in zip(free, np.flatnonzero(is_kept[_SLOTS:]), strict=False):
            if table.slot_of(genes[row]) < 0:
                table.enter(int(slot), genes[row], scores[row])
        return False

    def _doubt(self) -> Floats | float:
        noise = self.contenders.noise()
        return 0.0 if noise is None else _DOUBT * noise

    def _doubted(self) -> Floats:
        table = self.contenders
        return np.asarray(table.means + (table.counts == 0)[:, None] * self._doubt())

    def _ranks(self, scores: Floats) -> Floats:
        """Each row's front, with the infeasible behind all others, and empty slots at infinity."""
        count, scores = self._objectives, scores.copy()
        is_feasible = (scores[:, count:] <= 0).all(axis=1) & ~np.isnan(scores[:, 0])
        scores[is_feasible, count - 1] = front_numbers(scores[is_feasible, :count])
        return np.asarray(np.fmin(single_cost(scores[:, count - 1 :]), np.inf))

    def choose(self, count: int, *, is_final: bool) -> Words:
        """Those of the best fronts that have had the fewest repeats."""
        table, chosen = self.contenders, []
        order = self._ranks(table.means) + table.counts / 2
        if table.noise() is None:  # It takes two repeats of one solution to show the noise.
            order[table.counts == 1] = -1
        for _ in range(count):
            chosen.append(slot := int(order.argmin()))
            order[slot] = max(order[slot], 0) + 0.5
        genes: Words = table.genes[chosen]
        return genes

    def confirm(self, count: int) -> Words:
        return self.choose(count, is_final=True)

    def listed(self, *, is_confirming: bool) -> Floats:
        """The means, and those first draws that are on the front even when they are doubted."""
        table, ranks = self.contenders, self._ranks(self._doubted())
        is_listed = (table.counts > 0) | (ranks == ranks.min())
        return np.where(is_listed[:, None], table.means, math.nan)


def _crowding_distances(cost: Floats) -> Floats:
    """The sum over the objectives of the gap between each row's two neighbours."""
    total = np.zeros(len(cost))
    for column in cost.T:
        order = column.argsort()
        total[order[1:-1]] += (column[order[2:]] - column[order[:-2]]) / (np.ptp(column) or 1)
        total[order[[0, -1]]] = np.inf
    return total
