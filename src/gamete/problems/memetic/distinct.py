"""Survival that keeps the members apart, and starts afresh once they have converged."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Moves
from gamete.core.random import batch_stream, below, word
from gamete.core.ranking import better
from gamete.jit.arrays import Bools, Floats, Ints, Words
from gamete.jit.kernels import inline, routine
from gamete.jit.records import Record, record
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.spaces.bits import Bits
from gamete.spaces.distance import differing_genes
from gamete.spaces.orders import Permutation


@dataclass(frozen=True)
class Distinct:
    """For `GA(survival=...)`: a child replaces the worst member, unless it is worse or a duplicate.

    It serves `Bits` and `Permutation`. By default there are two children a generation.

    Args:
        radius: Solutions that differ in at most this many genes are neighbours. A child with a
            better neighbour is dropped. One with other neighbours replaces the worst of those.
        renew_after: Once this many children in a row have improved on no member, the next ones
            are born random, and replace all members but the elites. None: never.
    """

    radius: int = 0
    renew_after: int | None = None

    def __post_init__(self) -> None:
        checks.whole("radius", self.radius)
        if self.renew_after is not None:
            checks.whole("renew_after", self.renew_after, 1)

    def default_offspring(self, population: int, elites: int) -> int:
        return 2

    def bind(self, breeding: Breeding, elites: int, moves: Moves) -> list[Step]:
        breeding.require(self, Bits, Permutation)
        if breeding.layout.is_named:
            raise TypeError("Distinct serves one Bits or Permutation, and not a dict of spaces")
        space, context, size = breeding.space, breeding.context, breeding.size
        bits = 0 if space.is_order else space.size
        settings = DistinctSettings(
            bits, int(self.radius), int(self.renew_after or checks.LARGEST), elites
        )
        renewal, stale = (
            context.record("renewal", Renewal()),
            context.array("stale", size, np.bool_),
        )
        breeding.births.append(
            _renew.bind(context.batch, context.key, bits, renewal, breeding.children)
        )
        genes, cost = breeding.population.genes, breeding.cost[: size + breeding.offspring]
        return [_admit.bind(settings, renewal, stale, genes, cost, np.zeros(size, np.int64), moves)]


class DistinctSettings(NamedTuple):
    bits: int  # 0 for a permutation.
    radius: int
    renew_after: int
    elites: int


@record
class Renewal(Record):
    idle: int  # Children since one improved on a member.
    stale: int  # Members that have yet to be renewed.


@step
def _renew(batch: Batch, key: int, bits: int, renewal: Renewal, children: Words) -> None:
    if not renewal.stale:
        return
    for row in range(batch.start, batch.stop + batch.stop % 2):
        stream = word(batch_stream(key, batch.number), row)
        for index in range(children.shape[1]):
            if bits:
                children[row, index] = word(stream, index) >> np.uint64(
                    max(0, 64 * index + 64 - bits)
                )
            else:
                other = below(stream, index, index + 1)
                children[row, index] = children[row, other]
                children[row, other] = index


@routine
def _worst(cost: Floats, rows: Ints, stale: Bools) -> int:
    """The slot of the worst member, a stale one if there is any."""
    worst = 0
    for slot in range(len(rows)):
        is_worse = better(cost[rows[worst]], cost[rows[slot]])
        if stale[slot] > stale[worst] or (is_worse and stale[slot] == stale[worst]):
            worst = slot
    return worst


@inline
def _slot_for(
    child: int, worst: int, settings: DistinctSettings, genes: Words, cost: Floats, rows: Ints
) -> int:
    """The slot that a child takes, or -1."""
    if better(cost[rows[worst]], cost[child]):
        return -1
    neighbour, gene_bits = -1, 1 if settings.bits else 64
    for slot in range(len(rows)):
        distance = differing_genes(genes[child], genes[rows[slot]], gene_bits, settings.radius)
        if distance <= settings.radius:
            if distance == 0 or better(cost[rows[slot]], cost[child]):
                return -1
            if neighbour < 0 or better(cost[rows[neighbour]], cost[rows[slot]]):
                neighbour = slot
    return worst if neighbour < 0 else neighbour


@step
def _admit(
    settings: DistinctSettings,
    renewal: Renewal,
    stale: Bools,
    genes: Words,
    cost: Floats,
    rows: Ints,
    moves: Moves,
) -> None:
    size, used = len(rows), moves.used
    for slot in range(size):
        rows[slot] = slot  # The row that holds each slot: a member's, or an admitted child's.
    worst = _worst(cost, rows, stale)
    for child in range(size, len(cost)):
        renewal.idle += 1
        slot = worst if renewal.stale else _slot_for(child, worst, settings, genes, cost, rows)
        if slot >= 0:
            if renewal.stale or better(cost[child], cost[rows[slot]]):
                renewal.idle = 0
            renewal.stale -= stale[slot]
            rows[slot], stale[slot] = child, False
            worst = _worst(cost, rows, stale)
    if renewal.idle >= settings.renew_after:
        renewal.idle, renewal.stale = 0, size - settings.elites
        for slot in range(size):
            stale[slot] = True
        for _ in range(settings.elites):
            best = _worst(cost, rows, stale)
            for slot in range(size):
                if stale[slot] and better(cost[rows[slot]], cost[rows[best]]):
                    best = slot
            stale[best] = False
    used.count = 0
    for slot in range(size):
        if rows[slot] != slot:
            moves.sources[used.count], moves.targets[used.count] = rows[slot], slot
            used.count += 1
