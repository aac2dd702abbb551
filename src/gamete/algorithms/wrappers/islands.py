"""The island model (Tanese, 1989; Whitley, Rana and Heckendorn, 1999)."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from gamete.algorithms.protocol.composite import CompositeSearch, start_inner
from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.search import Algorithm, Phase, Search, Task
from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.pareto import front_numbers
from gamete.core.population import copy_row
from gamete.core.state import Context, Generators
from gamete.jit.arrays import Floats, Words
from gamete.jit.handles import handle_of
from gamete.jit.records import Count
from gamete.jit.steps import Program, Step, execute, step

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
        sea = _Archipelago(self, task, context.within("islands"), composite)
        context.batch.size = sum(adapter.batch.size for adapter in inner)
        settings = replace(self, algorithm=first.algorithm)
        phase = Phase(
            propose=composite.offering_all(), update=[*composite.deliveries, *sea.steps()]
        )
        return composite.search(settings, sea.genes, sea.scores, phase)


class _Archipelago:
    def __init__(
        self, settings: Islands, task: Task, context: Context, composite: CompositeSearch
    ) -> None:
        self._settings, self._composite, self._objectives = settings, composite, task.goals.count
        self._edges = np.cumsum([0, *(len(adapter.search.genes) for adapter in composite.inner)])
        self.genes = context.array("genes", (self._edges[-1], task.layout.words), np.uint64)
        self.scores = context.array("scores", (self._edges[-1], len(task.goals.names)))
        self.scores[:] = math.nan
        self._generators, self._updates = Generators(context), context.record("updates", Count())

    def steps(self) -> list[Step]:
        """Gather the islands' members in one population, and now and then let some migrate."""
        steps = []
        for adapter, first in zip(self._composite.inner, self._edges.tolist(), strict=False):
            search, views = adapter.search, (self.genes[first:], self.scores[first:])
            steps.append(_show.bind(adapter.batch, search.genes, search.scores, *views))
        migration = handle_of(Program([self._migrate]))
        return [*steps, _now_and_then.bind(self._updates, int(self._settings.every), migration)]

    def _migrate(self) -> None:
        leaving = [self._best_of(island) for island in range(self._settings.count)]
        for island, adapter in enumerate(self._composite.inner):
            for source in self._settings.neighbours(island):
                genes, scores = leaving[source]
                candidates = adapter.ask(len(genes))
                adapter.genes(candidates)[:], adapter.scores(candidates)[:] = genes, scores
                adapter.tell(candidates)

    def _best_of(self, island: int) -> tuple[Words, Floats]:
        """An island's best members. Chance decides among equals, as on one front."""
        first, last = self._edges[island : island + 2]
        rows = first + (self.scores[first:last, 0] == self.scores[first:last, 0]).nonzero()[0]
        self._generators.for_row(island).shuffle(rows)
        scores, count = self.scores[rows], self._objectives
        if count > 1:
            scores[:, count - 1] = front_numbers(scores[:, :count].copy())
        ranked = single_cost(scores[:, count - 1 :]).argsort(kind="stable")
        best = rows[ranked[: self._settings.migrants]]
        return self.genes[best], self.scores[best]


@step
def _show(batch: Batch, genes: Words, scores: Floats, all_genes: Words, all_scores: Floats) -> None:
    for row in range(len(genes) if batch.closed else 0):
        copy_row(genes[row], all_genes[row])
        copy_row(scores[row], all_scores[row])


@step
def _now_and_then(updates: Count, every: int, program: Any) -> None:
    if updates.count and updates.count % every == 0:
        execute(program)
    updates.count += 1
