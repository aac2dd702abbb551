"""The island model (Tanese, 1989; Whitley, Rana and Heckendorn, 1999)."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from gamete.algorithms.protocol.composite import CompositeSearch, start_inner
from gamete.algorithms.protocol.costs import best_rows
from gamete.algorithms.protocol.search import Algorithm, Phase, Search, Task
from gamete.core import checks
from gamete.core.counters import Batch, Counters
from gamete.core.population import copy_row
from gamete.core.state import Context, Generators
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.records import Count
from gamete.jit.steps import Program, Step, execute, handle_of, step

MAX_ISLANDS = 1000


@dataclass(frozen=True)
class Islands:
    """Several populations that evolve apart, and now and then send each other their best.

    Every generation has the candidates of all the islands, so they share the workers. A migrant is
    a copy that keeps its score: it takes the place of a child, and costs no evaluation.

    Args:
        algorithm: What each island runs.
        count: The number of islands.
        every: The generations between migrations.
        migrants: How many an island sends to each of its neighbours.
        topology: "ring", where each island sends to the next, or "full", to all the others.
    """

    algorithm: Algorithm
    count: int = 4
    every: int = 10
    migrants: int = 1
    topology: Literal["ring", "full"] = "ring"

    def __post_init__(self) -> None:
        if isinstance(self.algorithm, type) or not hasattr(self.algorithm, "start"):
            raise TypeError(
                f"algorithm must be one such as gm.GA(), not {checks.shown(self.algorithm)}"
            )
        checks.whole("count", self.count, 1, MAX_ISLANDS)
        checks.whole("every", self.every, 1)
        checks.whole("migrants", self.migrants, 0)
        checks.one_of("topology", self.topology, ("ring", "full"))

    def neighbours(self, island: int) -> list[int]:
        """The islands that send migrants to this one."""
        reach = self.count - 1 if self.topology == "full" else min(1, self.count - 1)
        return [(island - step) % self.count for step in range(1, reach + 1)]

    def start(self, task: Task, context: Context) -> Search:
        share = math.ceil(task.concurrency / self.count)
        inner = [
            start_inner(
                self.algorithm,
                replace(task, initial=task.initial[island :: self.count], concurrency=share),
                context.within(f"island{island}"),
            )
            for island in range(self.count)
        ]
        first = inner[0].search
        arrivals, room = self.migrants * len(self.neighbours(0)), len(first.genes)
        if arrivals > max(1, room - 1):
            raise ValueError(
                f"migrants={self.migrants} would bring {arrivals} at a time to an island of {room}:"
                " give fewer, or a larger population"
            )
        composite = CompositeSearch(task, context, inner)
        migration = _Migration(self, task, context.within("islands"), composite)
        context.batch.size = sum(adapter.batch.size for adapter in inner)
        settings = replace(self, algorithm=first.algorithm)
        phase = Phase(
            propose=composite.offering_all(), update=[*composite.deliveries, *migration.steps()]
        )
        search = composite.search(settings, migration.genes, migration.scores, phase)

        def deal_out(genes: Words, scores: Floats) -> None:
            """Islands that all began from the same results would not stay apart."""
            for island, adapter in enumerate(inner[: len(genes)]):
                adapter.learn(genes[island :: self.count], scores[island :: self.count])

        return replace(search, learn=deal_out)


class _Migration:
    def __init__(
        self, settings: Islands, task: Task, context: Context, composite: CompositeSearch
    ) -> None:
        self._settings, self._composite, self._objectives = settings, composite, task.goals.count
        self._edges = np.cumsum([0, *(len(adapter.search.genes) for adapter in composite.inner)])
        self.genes = context.array("genes", (self._edges[-1], task.layout.words), np.uint64)
        self.scores = context.array("scores", (self._edges[-1], len(task.goals.names)))
        self.scores[:] = math.nan
        self._generators, self._counters = Generators(context), context.counters
        self._migrated_in = context.record("migrated_in", Count())

    def steps(self) -> list[Step]:
        """Gather the islands' members in one population, and now and then let some migrate."""
        steps = []
        for adapter, first in zip(self._composite.inner, self._edges.tolist(), strict=False):
            search, views = adapter.search, (self.genes[first:], self.scores[first:])
            steps.append(_show.bind(adapter.batch, search.genes, search.scores, *views))
        migration = handle_of(Program([self._migrate]))
        timing = self._counters, self._migrated_in, int(self._settings.every)
        return [*steps, _now_and_then.bind(*timing, migration)]

    def _migrate(self) -> None:
        leaving = [self._best_of(island) for island in range(self._settings.count)]
        for island, adapter in enumerate(self._composite.inner):
            if sources := [leaving[source] for source in self._settings.neighbours(island)]:
                rows = np.concatenate(sources)
                adapter.learn(self.genes[rows], self.scores[rows])

    def _best_of(self, island: int) -> Ints:
        first, last = self._edges[island : island + 2]
        rng, count = self._generators.for_row(island), self._settings.migrants
        return best_rows(self.scores[first:last], self._objectives, count, rng) + int(first)


@step
def _show(batch: Batch, genes: Words, scores: Floats, all_genes: Words, all_scores: Floats) -> None:
    for row in range(len(genes) if batch.closed else 0):
        copy_row(genes[row], all_genes[row])
        copy_row(scores[row], all_scores[row])


@step
def _now_and_then(counters: Counters, latest: Count, every: int, program: Any) -> None:
    if counters.generation >= latest.count + every:
        latest.count = counters.generation
        execute(program)
