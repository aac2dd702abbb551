"""A genetic algorithm whose children are screened by a model before any is evaluated."""

import math
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from gamete.algorithms.protocol.composite import CompositeSearch, start_inner
from gamete.algorithms.protocol.search import Algorithm, Phase, Search, Task
from gamete.algorithms.wrappers.screening import choose
from gamete.core import checks
from gamete.core.blas import on_one_thread
from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.records import Record, record
from gamete.surrogates.features import MAX_FEATURES, Features, can_screen, feature_count

MEMORY = 128


@record
class Tally(Record):
    remembered: int  # Since the last restart.
    turns: int
    waiting: int  # Candidates told since the best of this start last improved by much.
    best: float
    evaluations: int  # The clock's count at the last restart.
    is_dry: int  # The last start found nothing new, so this one ends unless its first draws do.


@dataclass(frozen=True)
class Screened:
    """Of each generation's children, only the `keep` that a model favours are evaluated.

    The model is fitted to the population and to the latest evaluations. The other children count
    as failures, so the algorithm should be one in which parents and children compete.

    Args:
        algorithm: A `GA` with `survival.Plus()`, or an algorithm for several objectives.
        keep: The children to evaluate in each generation.
        patience: With one objective, start afresh after this many evaluations without real gain.
    """

    algorithm: Algorithm
    keep: int = 1
    _: KW_ONLY
    patience: int | None = None

    def __post_init__(self) -> None:
        checks.whole("keep", self.keep, 1)
        if self.patience is not None:
            checks.whole("patience", self.patience, 1)

    def start(self, task: Task, context: Context) -> Search:
        if not can_screen(task.layout):
            raise ValueError(
                f"Screened serves at most {MAX_FEATURES} numbers, bits, options and items in all,"
                f" and no Sequence or BitFields, unlike {checks.shown(task.layout.space)}"
            )
        task.require_static(self)
        if self.patience is not None:
            task.require_one_objective("Screened with patience")
        inner = start_inner(self.algorithm, task, context.within("inner"))
        composite = CompositeSearch(task, context, [inner])
        screen = _Screen(self, task, context, composite)
        context.batch.size = inner.batch.size
        settings, search = replace(self, algorithm=inner.search.algorithm), inner.search
        phase = Phase(propose=[on_one_thread(screen.propose)], update=[screen.update])
        outer = composite.search(settings, search.genes, search.scores, phase)
        return replace(outer, effort=min(20, max(1, 3 * composite.rows.rows // self.keep)))


class _Screen:
    def __init__(
        self, settings: Screened, task: Task, context: Context, composite: CompositeSearch
    ) -> None:
        self._settings, self._task, self._composite, self._inner = (
            settings,
            task,
            composite,
            composite.inner[0],
        )
        self._counters = context.counters
        self._features = Features(task.layout, composite.rows.rows)
        self._state, inner_path = context.state.arrays, context.within("inner").path
        self._untouched = {k: v.copy() for k, v in self._state.items() if k.startswith(inner_path)}
        self._tally = context.record("tally", Tally(best=math.inf))
        self._points = context.array("points", (MEMORY, feature_count(task.layout)))
        self._scores = context.array("scores", (MEMORY, len(task.goals.names)))

    def propose(self) -> None:
        inner, tally, keep = self._inner, self._tally, self._settings.keep
        candidates = inner.ask()
        if inner.batch.closed and self._task.admits:
            passes = self._task.admits(candidates.genes)
            candidates = candidates[passes] if passes.any() else candidates[:keep]
        if inner.batch.closed and len(candidates) > keep:
            turns = range(tally.turns, tally.turns + keep)
            tally.turns += keep
            children = self._features(candidates.genes)
            candidates = candidates[choose(*self._known(), children, self._task, turns)]
        self._composite.clear()
        self._composite.offer_candidates(0, candidates)

    def _known(self) -> tuple[Floats, Floats]:
        """The distinct points of the population and the latest evaluations, with their scores."""
        search, recent = self._inner.search, min(self._tally.remembered, MEMORY)
        points = np.concatenate([self._features(search.genes[:MEMORY]), self._points[:recent]])
        scores = np.concatenate([search.scores[:MEMORY], self._scores[:recent]])
        marks = (points * np.sqrt(np.arange(points.shape[1]) + np.pi)).sum(axis=1)
        distinct = np.unique(marks, return_index=True)[1]
        return points[distinct], scores[distinct]

    def update(self) -> None:
        inner, tally = self._inner, self._tally
        genes, scores = self._composite.scored(0)
        slots = np.arange(tally.remembered, tally.remembered + len(genes)) % MEMORY
        self._points[slots], self._scores[slots] = self._features(genes), scores
        tally.remembered += len(genes)
        self._composite.deliver()
        if inner.batch.closed and len(inner.told):
            failures = inner.told[np.zeros(inner.batch.size - len(inner.told), np.int64)]
            failures.scores[:] = math.nan
            inner.tell(failures)
        if self._settings.patience is not None:
            self._restart_if_stuck(scores, self._settings.patience)

    def _restart_if_stuck(self, scores: Floats, patience: int) -> None:
        tally, batch = self._tally, self._inner.batch
        feasible = scores[(scores[:, 1:] <= 0).all(axis=1), 0]
        best = float(np.fmin.reduce(feasible, initial=tally.best))
        tally.waiting += len(scores)
        if best < tally.best - 1e-5 * abs(best):
            tally.best, tally.waiting = best, 0
        is_barren = self._counters.evaluations == tally.evaluations
        if tally.waiting >= patience or (tally.is_dry and is_barren and batch.closed):
            tally.is_dry, tally.evaluations = is_barren, self._counters.evaluations
            number = batch.number  # It keys the random numbers, which must not repeat.
            members = self._inner.search.genes, self._inner.search.scores
            shown = [
                column.copy() for column in members
            ]  # Callbacks see these until new ones come.
            for name, array in self._untouched.items():
                if self._state[name].shape == array.shape:
                    self._state[name][...] = array
                else:
                    self._state[name] = array.copy()
            members[0][:], members[1][:] = shown
            batch.number, tally.remembered, tally.waiting, tally.best = number, 0, 0, math.inf
