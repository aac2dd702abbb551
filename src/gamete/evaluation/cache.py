"""Remembering scores, so that a solution is not evaluated twice.

A solution is known by a 128-bit fingerprint, so the cache's size does not depend on the genome's.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gamete.core.counters import Batch
from gamete.core.population import copy_row
from gamete.core.state import Context
from gamete.evaluation.queue import CACHED, SCORED, WAITING
from gamete.jit.arrays import Bools, Floats, Ints, Words
from gamete.jit.kernels import inline, routine
from gamete.jit.records import Count, Record, record
from gamete.jit.steps import Step, step
from gamete.spaces.rows.identity import Identity, fingerprint, new_identity
from gamete.spaces.rows.layout import Layout

CAPACITY = 2**17
_ROWS = 64


@record
class Window(Record):
    oldest: int  # Entries are numbered from 0 for ever. These are the ones still held.
    count: int


class FingerprintTable(NamedTuple):
    """A ring of the latest fingerprints, chained by bucket from the newest to the oldest.

    An old entry needs no removal: a search stops when it reaches one outside the window.
    """

    window: Window
    prints: Words
    newest: Ints  # For each bucket, its newest entry's number plus one.
    older: Ints


def new_table(context: Context, capacity: int) -> FingerprintTable:
    size = 1 << (capacity - 1).bit_length()
    prints = context.array("prints", (size, 2), np.uint64)
    newest, older = (context.array(name, size, np.int64) for name in ("newest", "older"))
    return FingerprintTable(context.record("window", Window()), prints, newest, older)


class Lookup(NamedTuple):
    """A few rows that Python looks up or adds."""

    used: Count
    genes: Words
    scores: Floats
    prints: Words
    is_known: Bools


class Cache:
    """Keeps the scores of the last `capacity` evaluations, which is a power of two."""

    def __init__(self, context: Context, layout: Layout, width: int, capacity: int) -> None:
        self._context, self._layout = context, layout
        self.past = new_table(context.within("past"), capacity)
        self.kept = context.array("scores", (capacity, width))

    def steps(self, genes: Words, scores: Floats, status: Ints) -> tuple[Step, Step]:
        """For the loop: a step that looks up a block, and one that adds a finished batch.

        The first marks each row as cached, as the twin of an earlier row, or as waiting. The
        second goes in row order, which makes eviction deterministic.
        """
        current = new_table(self._context.within("current"), len(genes))
        shared = self._context.batch, scores, status, current, self.past, self.kept
        return _recall.bind(new_identity(self._layout), genes, *shared), _remember.bind(*shared)

    def look_up(self, genes: Words) -> tuple[Words, Bools, Floats]:
        """Half of each row's fingerprint, whether it is known, and if so its scores."""
        (lookup, look_up, _), count = self._lookup, len(genes)
        prints, is_known = np.empty(count, np.uint64), np.empty(count, np.bool_)
        scores = np.empty((count, self.kept.shape[1]))
        for rows, used in _in_pieces(lookup, genes):
            look_up()
            prints[rows], is_known[rows] = lookup.prints[:used], lookup.is_known[:used]
            scores[rows] = lookup.scores[:used]
        return prints, is_known, scores

    def add(self, genes: Words, scores: Floats) -> None:
        lookup, _, add = self._lookup
        for rows, used in _in_pieces(lookup, genes):
            lookup.scores[:used] = scores[rows]
            add()

    @cached_property
    def _lookup(self) -> tuple[Lookup, Step, Step]:
        genes, prints = np.empty((_ROWS, self._layout.words), np.uint64), np.zeros(_ROWS, np.uint64)
        lookup = Lookup(Count(), genes, self.kept[:_ROWS].copy(), prints, prints.astype(bool))
        shared = new_identity(self._layout), self.past, self.kept, lookup
        return lookup, _serve.bind(*shared, 0), _serve.bind(*shared, 1)


def _in_pieces(lookup: Lookup, genes: Words) -> Iterator[tuple[slice, int]]:
    for start in range(0, len(genes), len(lookup.scores)):
        used = lookup.used.count = min(len(lookup.scores), len(genes) - start)
        lookup.genes[:used] = genes[start : start + used]
        yield slice(start, start + used), used


@inline
def _bucket(table: FingerprintTable, first: np.uint64) -> np.uint64:
    return first & np.uint64(len(table.newest) - 1)


@routine
def find(table: FingerprintTable, first: np.uint64, second: np.uint64) -> int:
    """The number of the newest entry with this fingerprint, or -1."""
    entry = table.newest[_bucket(table, first)] - 1
    while entry >= table.window.oldest:
        slot = entry & (len(table.older) - 1)
        if table.prints[slot, 0] == first and table.prints[slot, 1] == second:
            return int(entry)
        entry = table.older[slot] - 1
    return -1


@routine
def insert(table: FingerprintTable, first: np.uint64, second: np.uint64) -> int:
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
    current: FingerprintTable,
    past: FingerprintTable,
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
    batch: Batch,
    scores: Floats,
    status: Ints,
    current: FingerprintTable,
    past: FingerprintTable,
    kept: Floats,
) -> None:
    for row in range(batch.size):
        if status[row] == SCORED:
            first, second = current.prints[(current.window.oldest + row) & (len(current.older) - 1)]
            copy_row(scores[row], kept[insert(past, first, second)])


@step
def _serve(
    identity: Identity, table: FingerprintTable, kept: Floats, lookup: Lookup, adds: int
) -> None:
    for row in range(lookup.used.count):
        first, second = fingerprint(identity, lookup.genes[row])
        if adds:
            copy_row(lookup.scores[row], kept[insert(table, first, second)])
        else:
            entry = find(table, first, second)
            lookup.prints[row], lookup.is_known[row] = first, entry >= 0
            copy_row(kept[entry & (len(kept) - 1)], lookup.scores[row])
