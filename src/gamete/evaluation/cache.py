"""Remembering scores, so that a solution is not evaluated twice.

A solution is known by a 128-bit fingerprint, so the cache's size does not depend on the genome's.
"""

from typing import NamedTuple

import numpy as np

from gamete.core.counters import Batch
from gamete.core.population import copy_row
from gamete.core.state import Context
from gamete.evaluation.queue import CACHED, SCORED, WAITING
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.kernels import inline, routine
from gamete.jit.records import Record, record
from gamete.jit.steps import step
from gamete.spaces.identity import Identity, fingerprint, new_identity
from gamete.spaces.layout import Layout

CAPACITY = 2**17


@record
class Window(Record):
    oldest: int  # Entries are numbered from 0 for ever. These are the ones still held.
    count: int


class Table(NamedTuple):
    """A ring of the latest fingerprints, chained by bucket from the newest to the oldest.

    An old entry needs no removal: a search stops when it reaches one outside the window.
    """

    window: Window
    prints: Words
    newest: Ints  # For each bucket, its newest entry's number plus one.
    older: Ints


def new_table(context: Context, capacity: int) -> Table:
    size = 1 << (capacity - 1).bit_length()
    prints = context.array("prints", (size, 2), np.uint64)
    newest, older = (context.array(name, size, np.int64) for name in ("newest", "older"))
    return Table(context.record("window", Window()), prints, newest, older)


class Cache:
    """Keeps the scores of the last CAPACITY evaluations.

    Attributes:
        recall: Marks each row of a block as cached, as the twin of an earlier row, or as waiting.
        remember: Adds a finished batch. Doing so in row order makes eviction deterministic.
    """

    def __init__(
        self, context: Context, layout: Layout, genes: Words, scores: Floats, status: Ints
    ) -> None:
        past = new_table(context.within("past"), CAPACITY)
        kept = context.array("scores", (CAPACITY, scores.shape[1]))
        current = new_table(context.within("current"), len(genes))
        shared = context.batch, scores, status, current, past, kept
        self.recall = _recall.bind(new_identity(layout), genes, *shared)
        self.remember = _remember.bind(*shared)


@inline
def _bucket(table: Table, first: np.uint64) -> np.uint64:
    return first & np.uint64(len(table.newest) - 1)


@routine
def find(table: Table, first: np.uint64, second: np.uint64) -> int:
    """The number of the newest entry with this fingerprint, or -1."""
    entry = table.newest[_bucket(table, first)] - 1
    while entry >= table.window.oldest:
        slot = entry & (len(table.older) - 1)
        if table.prints[slot, 0] == first and table.prints[slot, 1] == second:
            return int(entry)
        entry = table.older[slot] - 1
    return -1


@routine
def insert(table: Table, first: np.uint64, second: np.uint64) -> int:
    """Add a fingerprint, in place of the oldest if the ring is full, and return its slot."""
    window, bucket = table.window, _bucket(table, first)
    slot = window.count & (len(table.older) - 1)
    table.prints[slot, 0], table.prints[slot, 1] = first, second
    table.older[slot] = table.newest[bucket]
    window.count += 1
    table.newest[bucket] = window.count
    window.oldest = max(window.oldest, window.count - len(table.older))
    return slot


@step
def _recall(
    identity: Identity,
    genes: Words,
    batch: Batch,
    scores: Floats,
    status: Ints,
    current: Table,
    past: Table,
    kept: Floats,
) -> None:
    window = current.window
    if batch.start == 0:
        window.oldest = window.count
    for row in range(batch.start, batch.stop):
        first, second = fingerprint(identity, genes[row])
        twin = find(current, first, second)
        insert(current, first, second)  # Every row is entered, so an entry's age gives its row.
        if status[row] != WAITING:
            continue
        known = find(past, first, second)
        if known >= 0:
            copy_row(kept[known & (len(kept) - 1)], scores[row])
            status[row] = CACHED
        elif twin >= 0:
            status[row] = twin - window.oldest


@step
def _remember(
    batch: Batch, scores: Floats, status: Ints, current: Table, past: Table, kept: Floats
) -> None:
    for row in range(batch.size):
        if status[row] == SCORED:
            first, second = current.prints[(current.window.oldest + row) & (len(current.older) - 1)]
            copy_row(scores[row], kept[insert(past, first, second)])
