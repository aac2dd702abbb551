"""The cache of a run whose results come one at a time, in any order."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gamete.core.population import copy_row
from gamete.core.state import Context
from gamete.evaluation.cache import CAPACITY, Table, find, insert, new_table
from gamete.jit.arrays import Bools, Floats, Words
from gamete.jit.records import Count
from gamete.jit.steps import step
from gamete.spaces.identity import Identity, fingerprint, new_identity
from gamete.spaces.layout import Layout

_ROWS = 64


class Desk(NamedTuple):
    """The rows that are being looked up or entered."""

    used: Count
    genes: Words
    scores: Floats
    prints: Words
    is_known: Bools


class Memory:
    """Knows solutions by their fingerprints, and the scores of the last CAPACITY of them."""

    def __init__(self, context: Context, layout: Layout, outputs: int) -> None:
        table = new_table(context.within("past"), CAPACITY)
        kept, identity = context.array("scores", (CAPACITY, outputs)), new_identity(layout)
        genes, prints = np.empty((_ROWS, layout.words), np.uint64), np.zeros(_ROWS, np.uint64)
        self._desk = Desk(Count(), genes, np.zeros((_ROWS, outputs)), prints, prints.astype(bool))
        self._find, self._enter = (
            _serve.bind(identity, table, kept, self._desk, n) for n in (0, 1)
        )

    def look_up(self, genes: Words) -> tuple[Words, Bools, Floats]:
        """Half of each row's fingerprint, whether it is known, and if so its scores."""
        desk, count = self._desk, len(genes)
        found = np.empty(count, np.uint64), np.empty(count, np.bool_)
        scores = np.empty((count, desk.scores.shape[1]))
        for rows, used in self._in_turns(genes):
            self._find()
            found[0][rows], found[1][rows] = desk.prints[:used], desk.is_known[:used]
            scores[rows] = desk.scores[:used]
        return *found, scores

    def remember(self, genes: Words, scores: Floats) -> None:
        for rows, used in self._in_turns(genes):
            self._desk.scores[:used] = scores[rows]
            self._enter()

    def _in_turns(self, genes: Words) -> Iterator[tuple[slice, int]]:
        for start in range(0, len(genes), _ROWS):
            used = self._desk.used.count = min(_ROWS, len(genes) - start)
            self._desk.genes[:used] = genes[start : start + used]
            yield slice(start, start + used), used


@step
def _serve(identity: Identity, table: Table, kept: Floats, desk: Desk, enters: int) -> None:
    for row in range(desk.used.count):
        first, second = fingerprint(identity, desk.genes[row])
        if enters:
            copy_row(desk.scores[row], kept[insert(table, first, second)])
        else:
            entry = find(table, first, second)
            desk.prints[row], desk.is_known[row] = first, entry >= 0
            copy_row(kept[entry & (len(kept) - 1)], desk.scores[row])
