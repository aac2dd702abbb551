"""Searches that run other searches, by asking and telling."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gamete.algorithms.protocol.ask_tell import THE_REST, AskTellAdapter, Post
from gamete.algorithms.protocol.generation import new_plan
from gamete.algorithms.protocol.search import Algorithm, Phase, Search, Task
from gamete.core.counters import Batch
from gamete.core.population import Population, copy_row
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.handles import handle_of
from gamete.jit.steps import Program, Step, execute, step
from gamete.operators.breeding import block_rows

#: The owner of a candidate that the outer search made itself.
OWN = -1


def start_inner(algorithm: Algorithm, task: Task, context: Context) -> AskTellAdapter:
    """Start a search with a batch of its own. It shares the run's clock."""
    context = replace(context, batch=context.record("batch", Batch()))
    search = algorithm.start(task, context)
    phases = search.opening, search.later
    plans = [new_plan(p.propose, p.vary, p.improve, (), (), p.update) for p in phases]
    return AskTellAdapter(search, context.within("mailbox"), plans)


class Candidates(NamedTuple):
    """The outer search's batch. `carried` has the rest of each candidate's parcel."""

    batch: Batch
    genes: Words
    scores: Words
    owners: Ints
    carried: Words
    spans: Ints  # For each inner search, the first and the last row that is its own.


class CompositeSearch:
    """An outer search's candidates, each of which remembers the inner search that it is from.

    Attributes:
        deliveries: Steps that tell each inner search the scores of its candidates.
        deliver: The same as one program.
    """

    def __init__(
        self, task: Task, context: Context, inner: Sequence[AskTellAdapter], spare: int = 0
    ):
        """`spare` is the room for candidates beyond one batch of each inner search."""
        self.inner, self._task, self._batch = inner, task, context.batch
        capacity = spare + sum(len(adapter.search.candidates["genes"]) for adapter in inner)
        self.rows = Population(context, capacity, task.layout.words, len(task.goals.names))
        self.owner = self.rows.add_column("owner", 1, np.int64)[:, 0]
        self._shared = task.layout.words + len(task.goals.names)
        carried = max(adapter.width for adapter in inner) - self._shared
        self._carried = self.rows.add_column("carried", carried, np.uint64)
        columns = self.rows.genes, self.rows.scores.view(np.uint64), self.owner, self._carried
        outer = self._outer = Candidates(self._batch, *columns, np.zeros((len(inner), 2), np.int64))
        self.deliveries = [_find_spans.bind(outer)]
        for owner, adapter in enumerate(inner):
            close = handle_of(adapter.close)
            self.deliveries.append(
                _deliver.bind(outer, owner, adapter.post, close, adapter.arrived)
            )
        self.deliver = Program(self.deliveries)

    def offering_all(self) -> list[Step]:
        """Steps that make a batch of what is left of every inner search's own."""
        steps = []
        for owner, adapter in enumerate(self.inner):
            steps.append(
                _offer.bind(self._outer, owner, adapter.post, handle_of(adapter.take), adapter.bred)
            )
        return steps

    def clear(self) -> None:
        self._batch.size = 0

    def offer_candidates(self, owner: int, candidates: Words) -> None:
        rows = self.offer_own(self.inner[owner].genes(candidates))
        self.owner[rows] = owner
        self._carried[rows, : candidates.shape[1] - self._shared] = candidates[:, self._shared :]

    def offer_own(self, genes: Words) -> slice:
        rows = slice(self._batch.size, self._batch.size + len(genes))
        self.rows.genes[rows], self.owner[rows] = genes, OWN
        self._batch.size = rows.stop
        return rows

    def scored(self, owner: int) -> tuple[Words, Floats]:
        """The genes and scores of one owner's candidates, during an update."""
        rows = np.flatnonzero(self.owner[: self._batch.size] == owner)
        return self.rows.genes[rows], self.rows.scores[rows]

    def search(self, algorithm: Algorithm, genes: Words, scores: Floats, phase: Phase) -> Search:
        """The outer search, whose population is `genes` and `scores`."""
        block = block_rows(self._task.layout)
        return Search(algorithm, self.rows.columns, genes, scores, block, phase, phase)


@step
def _offer(outer: Candidates, owner: int, post: Post, take: Any, bred: Words) -> None:
    batch, words = outer.batch, outer.genes.shape[1]
    post.wanted, batch.size = THE_REST, batch.size if owner else 0
    execute(take)
    for row in range(post.first, post.next):
        copy_row(bred[row, :words], outer.genes[batch.size])
        copy_row(bred[row, words + outer.scores.shape[1] :], outer.carried[batch.size])
        outer.owners[batch.size] = owner
        batch.size += 1


@step
def _find_spans(outer: Candidates) -> None:
    spans = outer.spans
    for index in range(len(spans)):
        spans[index, 0], spans[index, 1] = outer.batch.size, -1
    for row in range(outer.batch.size):
        owner = outer.owners[row]
        if owner != OWN:
            spans[owner, 0] = min(spans[owner, 0], row)
            spans[owner, 1] = row


@step
def _deliver(outer: Candidates, owner: int, post: Post, close: Any, arrived: Words) -> None:
    words = outer.genes.shape[1]
    shared = words + outer.scores.shape[1]
    for row in range(outer.spans[owner, 0], outer.spans[owner, 1] + 1):
        if outer.owners[row] == owner:
            copy_row(outer.genes[row], arrived[post.told])
            copy_row(outer.scores[row], arrived[post.told, words:])
            copy_row(outer.carried[row, : arrived.shape[1] - shared], arrived[post.told, shared:])
            post.told += 1
            execute(close)
