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
        rules = Rules(bits, int(self.radius), int(self.renew_after or checks.LARGEST), elites)
        age, stale = context.record("age", Age()), context.array("stale", size, np.bool_)
        breeding.births.append(
            _renew.bind(context.batch, context.key, bits, age, breeding.children)
        )
        genes, cost = breeding.population.genes, breeding.cost[: size + breeding.offspring]
        return [_admit.bind(rules, age, stale, genes, cost, np.zeros(size, np.int64), moves)]


class Rules(NamedTuple):
    bits: int  # 0 for a permutation.
    radius: int
    renew_after: int
    elites: int


@record
class Age(Record):
    idle: int  # Children since one improved on a member.
    stale: int  # Members that have yet to be renewed.


@step
def _renew(batch: Batch, key: int, bits: int, age: Age, children: Words) -> None:
    if not age.stale:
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
    """The seat of the worst member, a stale one if there is any."""
    worst = 0
    for seat in range(len(rows)):
        is_worse = better(cost[rows[worst]], cost[rows[seat]])
        if stale[seat] > stale[worst] or (is_worse and stale[seat] == stale[worst]):
            worst = seat
    return worst


@inline
def _seat_for(child: int, worst: int, rules: Rules, genes: Words, cost: Floats, rows: Ints) -> int:
    """The seat that a child takes, or -1."""
    if better(cost[rows[worst]], cost[child]):
        return -1
    neighbour, gene_bits = -1, 1 if rules.bits else 64
    for seat in range(len(rows)):
        distance = differing_genes(genes[child], genes[rows[seat]], gene_bits, rules.radius)
        if distance <= rules.radius:
            if distance == 0 or better(cost[rows[seat]], cost[child]):
                return -1
            if neighbour < 0 or better(cost[rows[neighbour]], cost[rows[seat]]):
                neighbour = seat
    return worst if neighbour < 0 else neighbour


@step
def _admit(
    rules: Rules, age: Age, stale: Bools, genes: Words, cost: Floats, rows: Ints, moves: Moves
) -> None:
    size, used = len(rows), moves.used
    for seat in range(size):
        rows[seat] = seat  # The row that holds each seat: a member's, or an admitted child's.
    worst = _worst(cost, rows, stale)
    for child in range(size, len(cost)):
        age.idle += 1
        seat = worst if age.stale else _seat_for(child, worst, rules, genes, cost, rows)
        if seat >= 0:
            if age.stale or better(cost[child], cost[rows[seat]]):
                age.idle = 0
            age.stale -= stale[seat]
            rows[seat], stale[seat] = child, False
            worst = _worst(cost, rows, stale)
    if age.idle >= rules.renew_after:
        age.idle, age.stale = 0, size - rules.elites
        for seat in range(size):
            stale[seat] = True
        for _ in range(rules.elites):
            best = _worst(cost, rows, stale)
            for seat in range(size):
                if stale[seat] and better(cost[rows[seat]], cost[rows[best]]):
                    best = seat
            stale[best] = False
    used.count = 0
    for seat in range(size):
        if rows[seat] != seat:
            moves.sources[used.count], moves.targets[used.count] = rows[seat], seat
            used.count += 1
