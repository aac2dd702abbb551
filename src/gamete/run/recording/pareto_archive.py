"""The non-dominated set of everything that was evaluated."""

import threading
import weakref
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import numpy as np

from gamete.core.feasibility import is_feasible
from gamete.core.pareto import non_dominated
from gamete.core.population import copy_row, gather_rows
from gamete.core.state import Context
from gamete.evaluation.scoring import ScoredRows
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.intrinsics import copy_words
from gamete.jit.records import Record, record
from gamete.jit.steps import Program, Step, execute, step
from gamete.run.recording.thinning import spread_evenly

#: A front is thinned evenly to this many points, or to fewer if the genes would not fit in _WORDS.
FRONT_SIZE = 10_000
_WORDS, _SMALLEST_FRONT = 2**28, 100
_LEAST_INTAKE, _WORTH_A_THREAD = 1_000, 8_000


@record
class Fill(Record):
    """The rows of an archive lie in three stretches, which end at these counts."""

    pruned: int  # None of these dominates another.
    sealed: int  # The next weeding takes those and these, and may be under way.
    used: int
    limit: int  # It is due at this count.


class ParetoArchive:
    """Collects feasible solutions, and weeds out the dominated ones from time to time.

    A weeding looks only at the rows that were there after the last one. So another core can do it
    while the run goes on, and the outcome does not depend on when it finishes.
    """

    def __init__(self, context: Context, words: int, objectives: int) -> None:
        self._counters = context.counters
        self._size = min(FRONT_SIZE, max(_WORDS // (5 * words), _SMALLEST_FRONT))
        self._genes = context.array("genes", (5 * self._size, words), np.uint64)
        self._cost = context.array("cost", (5 * self._size, objectives))
        self._fill = context.record("fill", Fill())
        # Weakly, so that the arrays are freed as soon as the run ends.
        self._make_room = Program([partial(ParetoArchive._prune_sealed, weakref.proxy(self))])
        self._under_way: tuple[Floats, Future[Ints]] | None = None
        self.clear()

    def clear(self) -> None:
        self._fill.pruned = self._fill.sealed = self._fill.used = 0
        self._fill.limit = self._intake(0)

    def adder(self, scored: ScoredRows) -> Step:
        return _add.bind(scored, self._genes, self._cost, self._fill, self._make_room.handle)

    def prune(self) -> None:
        """Drop all that is dominated. If something new survives, the run has improved."""
        self._fill.sealed = self._fill.used
        self._keep(self._sealed_survivors())

    def _prune_sealed(self) -> None:
        self._keep(self._sealed_survivors())
        # A pool takes no work once the main thread has ended, though other threads go on.
        if self._fill.sealed < _WORTH_A_THREAD or not threading.main_thread().is_alive():
            return
        sealed = self._cost[: self._fill.sealed].copy()
        other_core = ThreadPoolExecutor(1, "gamete-weed")
        self._under_way = sealed, other_core.submit(_survivors, sealed, self._size)
        other_core.shutdown(wait=False)

    def _sealed_survivors(self) -> Ints:
        sealed = self._cost[: self._fill.sealed]
        # The rows may have changed since, as when a study takes up another process's state.
        if self._under_way and np.array_equal(self._under_way[0], sealed):
            return self._under_way[1].result()
        return _survivors(sealed, self._size)

    def _keep(self, kept: Ints) -> None:
        if len(kept) and kept[-1] >= self._fill.pruned:
            self._counters.improved_in = self._counters.generation
        # In a kernel, so that Ctrl-C cannot part genes from their costs.
        tables = self._genes, self._cost.view(np.uint64)
        _close_ranks.bind(kept, *tables, self._fill, self._intake(len(kept)))()

    def held(self) -> Words:
        return self._genes[: self._fill.used]

    def front(self) -> tuple[Words, Floats]:
        """The genes and costs of the front, in the order of the first objective."""
        later = np.arange(self._fill.sealed, self._fill.used)
        rows = np.concatenate([self._sealed_survivors(), later])
        kept = rows[_survivors(self._cost[rows], self._size)]
        kept = kept[np.lexsort(self._cost[kept].T[::-1])]
        return self._genes[kept], self._cost[kept]

    def _intake(self, front: int) -> int:
        """The rows to take between weedings. Memory then follows the size of the front."""
        return min(max(4 * front, _LEAST_INTAKE), 2 * self._size)


def _survivors(cost: Floats, most: int) -> Ints:
    kept = np.flatnonzero(non_dominated(cost))
    return kept[spread_evenly(cost.take(kept, 0), most)] if len(kept) > most else kept


@step
def _add(scored: ScoredRows, genes: Words, cost: Floats, fill: Fill, make_room: int) -> None:
    for row in scored.rows.numbers[: scored.rows.used.count]:
        if is_feasible(scored.scores[row], cost.shape[1]):
            if fill.used == fill.limit:
                execute(make_room)
            copy_words(scored.genes[row], genes[fill.used], genes.shape[1])
            copy_row(scored.scores[row, : cost.shape[1]], cost[fill.used])
            fill.used += 1


@step
def _close_ranks(kept: Ints, genes: Words, cost: Words, fill: Fill, intake: int) -> None:
    """Keep these of the sealed rows, and all later ones."""
    used = len(kept) + fill.used - fill.sealed
    for table in (genes, cost):
        gather_rows(table, kept, 0, table)
        copy_words(table[fill.sealed :], table[len(kept) :], (used - len(kept)) * table.shape[1])
    fill.pruned, fill.sealed, fill.used, fill.limit = len(kept), used, used, used + intake
