"""A run whose caller evaluates: ask for candidates, and tell their outputs by id."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gamete.algorithms.protocol.ask_tell import AskTellAdapter
from gamete.evaluation.replies import Reply
from gamete.jit.arrays import Bools, Floats, Ints, Words
from gamete.run.ask_tell.memory import Memory
from gamete.run.ask_tell.pending import Pending
from gamete.run.engine import Engine
from gamete.run.stopping import IDLE_ROWS

_PATIENT_ROWS, _HURRIED_ROWS = 64, 256


class Session:
    """Keeps the pending candidates of an engine without an evaluator, and its books."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        context = engine.context.within("exchange")
        self._adapter = AskTellAdapter(engine.search, context, engine.plans)
        self._pending = Pending(context.within("pending"), self._adapter.width)
        self._most_idle = min(IDLE_ROWS, 4 * engine.settings.limits.idle_rows)
        self._memory = None
        if engine.caches:
            self._memory = Memory(context.within("cache"), engine.layout, len(engine.queue.names))

    def ask(self, count: int, must_stop: Callable[[], object] = bool) -> tuple[Ints, Words]:
        """The ids and gene rows of `count` candidates, or of fewer if no more can be found.

        They pass `valid`, and with the cache on, they differ from all that are pending or known.
        """
        adapter, taken = self._adapter, self._pending.prints() if self._memory else set()
        asked, prints = [adapter.told[:0]], [np.zeros(0, np.uint64)]
        idle = 0
        while count and idle < self._most_idle and not must_stop():
            # After many misses they are sifted in bulk, and what is left over is dropped.
            candidates = adapter.ask(count if idle < _PATIENT_ROWS else max(count, _HURRIED_ROWS))
            is_new, marks = self._sift(candidates, taken)
            asked.append(candidates[is_new][:count])
            prints.append(marks[is_new][:count])
            count -= len(asked[-1])
            idle = 0 if len(asked[-1]) else idle + len(candidates)
        candidates = np.concatenate(asked)
        ids = self._pending.add(candidates, np.concatenate(prints))
        self._show_told()
        if (
            count
            and idle
            and not (self._engine.context.counters.evaluations or len(self.pending()[0]))
        ):
            raise ValueError(f"valid rejected {idle:,} candidates in a row")
        return ids, adapter.genes(candidates)

    def pending(self) -> tuple[Ints, Words]:
        """The ids and gene rows of the candidates that were asked for and not yet told."""
        ids, _, candidates = self._pending.listed()
        return ids, self._adapter.genes(candidates)

    def genes(self, trial: int) -> Words:
        """A pending candidate's row. Raises ValueError if there is none with this id."""
        row: Words = self._adapter.genes(self._pending.candidates(self._pending.require(trial)))[0]
        return row

    def tell(self, trial: int, reply: Reply) -> None:
        """Report how a candidate's call ended. A reply that is refused changes nothing."""
        self._tell(self._pending.require(trial), partial(self._engine.queue.accept, 0, reply))

    @property
    def room(self) -> int:
        """How many more results bring the next update."""
        return self._adapter.room

    def tell_all(self, trials: Ints, outputs: Floats) -> None:
        """The same as `tell` for each in turn, for at most `room` trials that are pending."""
        self._tell(trials, partial(self._engine.queue.deliver_batch, outputs))

    def _tell(self, trials: Ints, deliver: Callable[[], None]) -> None:
        candidates = self._pending.candidates(trials)
        self._score(candidates, deliver)
        self._pending.remove(trials)
        self._adapter.tell(candidates)
        self._show_told()

    def adopt(self, genes: Words, reply: Reply) -> None:
        """Report a candidate that is not pending, in place of one that the search would offer."""
        candidate = self._adapter.ask(1)
        self._adapter.genes(candidate)[:] = genes
        self._score(candidate, partial(self._engine.queue.accept, 0, reply))
        self._adapter.tell(candidate)
        self._show_told()

    def _sift(self, candidates: Words, taken: set[int]) -> tuple[Bools, Words]:
        """Which parcels need a call, and their fingerprints. Those with scores are handed in."""
        engine, adapter = self._engine, self._adapter
        genes, scores = adapter.genes(candidates), adapter.scores(candidates)
        is_new, prints = np.ones(len(candidates), np.bool_), np.zeros(len(candidates), np.uint64)
        if engine.settings.valid:
            is_new = engine.settings.admits(genes)
            scores[~is_new] = np.nan
        is_scored = ~is_new
        if self._memory:
            prints, is_known, known = self._memory.look_up(genes)
            if hits := np.count_nonzero(is_known := is_known & is_new):
                scores[is_known], is_scored[is_known], is_new[is_known] = (
                    known[is_known],
                    True,
                    False,
                )
                engine.context.counters.cache_hits += int(hits)
            for row, mark in zip(
                is_new.nonzero()[0].tolist(), prints[is_new].tolist(), strict=True
            ):
                if mark in taken:
                    is_new[row] = False
                taken.add(mark)
        adapter.tell(candidates[is_scored])
        return is_new, prints

    def _score(self, candidates: Words, deliver: Callable[[], None]) -> None:
        """Enter in the books what `deliver` puts in the queue, and fill in the parcels' scores."""
        engine, adapter, count = self._engine, self._adapter, len(candidates)
        rows, scores = engine.queue.entries.rows, adapter.scores(candidates)
        adapter.load(candidates)
        rows.numbers[:count], rows.used.count, adapter.batch.ready = np.arange(count), count, 0
        try:
            deliver()
        except BaseException:
            rows.used.count = 0
            self._show_told()
            raise
        engine.settle()
        scores[:] = engine.search.candidates["scores"][:count]
        if self._memory:
            self._memory.remember(adapter.genes(candidates), scores)

    def _show_told(self) -> None:
        # The history describes an unfinished generation by its first `done` candidates.
        self._adapter.load(self._adapter.told)
        self._adapter.batch.done = len(self._adapter.told)
