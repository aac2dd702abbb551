"""An algorithm whose children are screened by a model before any is evaluated."""

import math
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from gamete.algorithms.protocol.candidates import Candidates
from gamete.algorithms.protocol.composite import CompositeSearch, start_inner
from gamete.algorithms.protocol.search import Algorithm, Phase, Search, Task, require_algorithm
from gamete.algorithms.wrappers.projection import Projection, can_project
from gamete.algorithms.wrappers.restarts import with_restarts
from gamete.algorithms.wrappers.screening import choose
from gamete.core import checks
from gamete.core.blas import on_one_thread
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Words
from gamete.jit.records import Record, record
from gamete.surrogates.features import MAX_FEATURES, Features, can_screen

_MEMORY = 128
_LEAST_CHOICE = 4  # Children for each that is kept, where the concurrency sets `keep`.
_REAL_GAIN = 1e-5  # As a share of the value.


@dataclass(frozen=True)
class Screened:
    """Of each batch of children, only the `keep` that a model favours are evaluated.

    The model is fitted to the population and to the latest evaluations. It also moves children onto
    any `Equal` or `Between` constraint. Where parents and children compete, those few children are
    a generation. Any other algorithm is asked for more until a whole generation has been kept.

    Args:
        algorithm: One that breeds populations, such as `GA`, `ES`, `CMAES`, `DE` or `NSGA2`.
        keep: The children to evaluate at a time. By default, the run's `concurrency`.
        patience: Start afresh after at least this many evaluations without real gain. Parents and
            children must compete.
        generation_size: The evaluations that count as a generation, in the history and the stopping
            rules, in place of the algorithm's own.
    """

    algorithm: Algorithm
    keep: int | None = None
    _: KW_ONLY
    patience: int | None = None
    generation_size: int | None = None

    def __post_init__(self) -> None:
        require_algorithm("algorithm", self.algorithm)
        for name in "keep", "patience", "generation_size":
            if getattr(self, name) is not None:
                checks.whole(name, getattr(self, name), 1)

    def start(self, task: Task, context: Context) -> Search:
        if not can_screen(task.layout):
            raise ValueError(
                f"Screened serves at most {MAX_FEATURES} numbers, bits, options and items in all,"
                f" and no Sequence or BitFields, unlike {checks.shown(task.layout.space)}"
            )
        task.require_static(self)
        keep = int(self.keep or task.concurrency)
        breeder = _Breeder(self.algorithm, keep, self.patience)
        inner = start_inner(breeder, task, context.within("inner"))
        least = 0 if self.keep else _LEAST_CHOICE * keep
        composite = CompositeSearch(task, context, [inner], spare=least)
        screen = _Screen(keep, least, task, context, composite)
        context.batch.size = inner.batch.size
        search = inner.search
        settings = replace(self, algorithm=search.algorithm, keep=keep)
        phase = Phase(propose=[on_one_thread(screen.propose)], update=[screen.update])
        outer = composite.search(settings, search.genes, search.scores, phase)
        size = self.generation_size or (0 if search.parents_compete else inner.batch.size)
        effort = min(20, max(1, 3 * composite.rows.rows // keep))
        return replace(outer, effort=effort, generation_size=int(size), recommend=search.recommend)


@dataclass(frozen=True)
class _Breeder:
    """The inner algorithm, checked, and with its restarts."""

    algorithm: Algorithm
    keep: int
    patience: int | None

    def start(self, task: Task, context: Context) -> Search:
        search, name = self.algorithm.start(task, context), type(self.algorithm).__name__
        if search.keeps_offers or search.generation_size:
            raise ValueError(
                f"Screened cannot choose among the candidates of {name}, which needs each of them"
                f" evaluated: use {name} alone, or screen a GA, ES, CMAES, DE or NSGA2"
            )
        if self.patience is None:
            return search
        if not search.parents_compete:
            raise ValueError(
                f"Screened takes patience only where parents and children compete, unlike in this"
                f" {name}: use a GA with survival=gm.survival.Plus(), or leave patience out"
            )
        children = self.patience * math.ceil(len(search.candidates["genes"]) / self.keep)
        return with_restarts(search, task, context.within("screened"), children, _REAL_GAIN)


@record
class ScreeningCounts(Record):
    remembered: int  # Since the last restart.
    turns: int


class _Screen:
    def __init__(
        self, keep: int, least: int, task: Task, context: Context, composite: CompositeSearch
    ) -> None:
        self._keep, self._least, self._task = keep, least, task
        self._composite, self._inner = composite, composite.inner[0]
        self._features = Features(task.layout, 2 * _MEMORY + composite.rows.rows)
        self._projection = Projection(task) if can_project(task) else None
        self._counts = context.record("counts", ScreeningCounts())
        self._genes = context.array("latest genes", (_MEMORY, task.layout.words), np.uint64)
        self._scores = context.array("latest scores", (_MEMORY, len(task.goals.names)))

    def propose(self) -> None:
        inner, keep = self._inner, self._keep
        wanted = self._least if inner.batch.closed else min(self._least, keep)
        candidates = inner.ask(wanted if wanted > inner.batch.size else None)
        if inner.batch.closed and np.isnan(inner.search.scores[:, 0]).all():  # It has restarted.
            self._counts.remembered = 0
            candidates = candidates[: max(keep, len(inner.search.genes))]
        elif inner.batch.closed:
            with np.errstate(all="ignore"):
                candidates = self._screen(candidates)
        self._composite.clear()
        self._composite.offer_candidates(0, candidates)

    def _screen(self, candidates: Candidates) -> Candidates:
        counts, keep, (genes, points, scores) = self._counts, self._keep, self._known()
        misses = np.zeros(len(candidates))
        if projection := self._projection:
            # The latest that missed a band get another try, from a model that now knows them.
            latest = (counts.remembered - 1 - np.arange(min(keep, counts.remembered))) % _MEMORY
            latest = latest[(self._scores[latest][:, projection.columns] > 0).any(axis=1)]
            latest = latest[: len(candidates) // 2]
            candidates.genes[len(candidates) - len(latest) :] = self._genes[latest]
            candidates.genes[:], misses = projection(genes, scores, candidates.genes)
            scores = np.delete(scores, projection.columns, axis=1)
        if self._task.admits:
            passes = self._task.admits(candidates.genes)
            rows = np.flatnonzero(passes) if passes.any() else np.arange(len(passes))[:keep]
            candidates, misses = candidates[rows], misses[rows]
        if len(candidates) <= keep:
            return candidates
        turns = range(counts.turns, counts.turns + keep)
        counts.turns += keep
        children = self._features(candidates.genes)
        return candidates[choose(points, scores, children, misses, self._task, turns)]

    def _known(self) -> tuple[Words, Floats, Floats]:
        """The genes, features and scores of the distinct members and latest evaluations."""
        search, recent = self._inner.search, min(self._counts.remembered, _MEMORY)
        genes = np.concatenate([search.genes[:_MEMORY], self._genes[:recent]])
        scores = np.concatenate([search.scores[:_MEMORY], self._scores[:recent]])
        points = self._features(genes)
        marks = (points * np.sqrt(np.arange(points.shape[1]) + np.pi)).sum(axis=1)
        distinct = np.unique(marks, return_index=True)[1]
        return genes[distinct], points[distinct], scores[distinct]

    def update(self) -> None:
        inner, counts = self._inner, self._counts
        genes, scores = self._composite.scored(0)
        slots = np.arange(counts.remembered, counts.remembered + len(genes)) % _MEMORY
        self._genes[slots], self._scores[slots] = genes, scores
        counts.remembered += len(genes)
        self._composite.deliver()
        if inner.search.parents_compete and inner.batch.closed and len(inner.told):
            # The children that were screened out count as failures, which change nothing.
            failures = inner.told[np.zeros(inner.batch.size - len(inner.told), np.int64)]
            failures.scores[:] = math.nan
            inner.tell(failures)
