"""Ask and tell by id: any number of candidates at a time, answered in any order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gamete.algorithms.protocol.generation import Plan, close_batch, make_block, open_batch
from gamete.algorithms.protocol.search import Search
from gamete.core.counters import Batch
from gamete.core.population import copy_row
from gamete.core.ranking import sort_rows
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.handles import handle_of
from gamete.jit.records import Record, record
from gamete.jit.steps import Program, execute, step

#: As `post.wanted`: all that is left of a batch.
THE_REST = 2**62


@record
class Post(Record):
    issued: int
    wanted: int
    first: int  # Of the parcels that were bred, those from here to `next` have just been taken,
    next: int  # and those from here to `last` are still on offer.
    last: int
    told: int


class AskTellAdapter:
    """Runs a search's own steps for a caller who evaluates.

    Asking past the end of a generation draws another batch from the same population. Once a
    generation's worth of results is in, they update the search in the order of their ids, and
    candidates that nobody asked for are dropped. A late result counts for the next generation.

    A candidate travels as a *parcel*: one row of words with its genes, its scores, the search's
    own columns, and last its id.

    Attributes:
        take: A step that hands out `post.wanted` parcels, or fewer if their batch ends first.
        close: A step that updates the search if enough parcels have been added to `arrived`.
    """

    def __init__(self, search: Search, context: Context, plans: Sequence[Plan]) -> None:
        if getattr(search.algorithm, "runs_alone", False):
            raise ValueError(
                f"{type(search.algorithm).__name__} scores its own children, so it cannot run"
                " inside Islands, another algorithm or a Study, or asynchronously: use a gm.GA"
            )
        self.search, self.batch = search, context.batch
        post = self.post = context.record("post", Post())
        named = {"genes": search.genes, "scores": search.scores} | search.candidates
        columns = self._columns = [column.view(np.uint64) for column in named.values()]
        self._edges = np.cumsum([0, *(column.shape[1] for column in columns)]).tolist()
        self.width: int = self._edges[-1] + 1
        shape = len(columns[0]), self.width
        self.bred = context.array("bred", shape, np.uint64)
        self.arrived = context.array("arrived", shape, np.uint64)
        order, ids = np.zeros(shape[0], np.int64), np.zeros(shape[0])
        placed = list(zip(columns, self._edges, strict=False))
        pack = Program(_copy.bind(self.batch, *at, self.bred, order[:0]) for at in placed)
        unpack = Program(_copy.bind(self.batch, *at, self.arrived, order) for at in placed)
        if search.opening.improve or search.later.improve:
            # A program within a program is called through Python, which then sees Ctrl-C.
            plans = [plan._replace(improve=Program([plan.improve])) for plan in plans]
        shared = self.batch, post, tuple(Plan(*map(handle_of, plan)) for plan in plans)
        self.take = Program([_take.bind(*shared, search.block, handle_of(pack), self.bred)])
        keeps = int(search.keeps_offers)
        self.close = Program(
            [_close.bind(*shared, keeps, handle_of(unpack), self.arrived, order, ids)]
        )

    def genes(self, candidates: Words) -> Words:
        return candidates[:, : self._edges[1]]

    def scores(self, candidates: Words) -> Floats:
        return candidates[:, self._edges[1] : self._edges[2]].view(np.float64)

    @property
    def told(self) -> Words:
        """The results that wait for the next update."""
        return self.arrived[: self.post.told]

    @property
    def room(self) -> int:
        """How many more results bring the next update."""
        return max(1, self.batch.size - self.post.told)

    def ask(self, count: int | None = None) -> Words:
        """Parcels of new candidates: `count` of them, or by default the rest of a batch."""
        post = self.post
        pieces: list[Words] = []
        post.wanted = THE_REST if count is None else count
        while post.wanted and not (count is None and pieces):
            self.take()
            pieces.append(self.bred[post.first : post.next].copy())
        return pieces[0] if len(pieces) == 1 else np.concatenate([self.bred[:0], *pieces])

    def tell(self, candidates: Words) -> None:
        """Take back parcels whose scores are filled in."""
        while count := min(len(candidates), self.room):
            self.arrived[self.post.told :][:count], candidates = (
                candidates[:count],
                candidates[count:],
            )
            self.post.told += count
            self.close()

    def load(self, candidates: Words) -> None:
        """Put parcels in the search's first rows of candidates."""
        for column, first, last in zip(self._columns, self._edges, self._edges[1:], strict=False):
            column[: len(candidates)] = candidates[:, first:last]


@step
def _copy(batch: Batch, column: Words, first: int, candidates: Words, order: Ints) -> None:
    """Copy a column into the parcels; or given their order, out of them."""
    for row in range(batch.size):
        if len(order):
            copy_row(candidates[order[row], first : first + column.shape[1]], column[row])
        else:
            copy_row(column[row], candidates[row, first:])


@step
def _take(
    batch: Batch, post: Post, plans: tuple[Plan, ...], block: int, pack: Any, bred: Words
) -> None:
    while post.next == post.last:
        plan = plans[int(batch.closed > 0)]
        open_batch(batch, plan)
        while batch.ready < batch.size:
            make_block(batch, plan, block)
        batch.is_open = 0
        execute(pack)
        post.next, post.last = 0, batch.size
    post.first, post.next = post.next, min(post.next + post.wanted, post.last)
    for row in range(post.first, post.next):
        bred[row, -1] = post.issued
        post.issued, post.wanted = post.issued + 1, post.wanted - 1


@step
def _close(
    batch: Batch,
    post: Post,
    plans: tuple[Plan, ...],
    keeps_offers: int,
    unpack: Any,
    arrived: Words,
    order: Ints,
    ids: Floats,
) -> None:
    if post.told < batch.size:
        return
    is_sorted = True
    for row in range(post.told):
        order[row], ids[row] = row, arrived[row, -1]
        is_sorted &= ids[max(row - 1, 0)] <= ids[row]
    sort_rows(ids, order[: 0 if is_sorted else post.told])
    batch.size, post.told = post.told, 0
    execute(unpack)
    close_batch(batch, plans[int(batch.closed > 0)])
    post.next = post.next if keeps_offers else post.last
