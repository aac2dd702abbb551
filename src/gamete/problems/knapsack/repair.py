"""Making any choice of items fit, and filling it up (Chu and Beasley, 1998)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.core.random import batch_stream, below
from gamete.jit.arrays import Array, Floats, Words
from gamete.jit.intrinsics import lowest_bit
from gamete.jit.kernels import inline
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.problems.knapsack.instance import KnapsackInstance
from gamete.problems.problem import require_problem, require_space

_ONE = np.uint64(1)
_MOST_ORDERS, _MOST_RANKS = 64, 1_000_000


@dataclass(frozen=True)
class DropAndAdd:
    """For `GA(improve=...)`: drop the least useful items until the rest fit, then add what fits.

    An item's use is its profit over its weights, each priced by the dual of its capacity in the
    linear relaxation. Items are added from the most useful down.

    Args:
        jitter: One order for all children keeps some good choices out of reach. With jitter, each
            child gets an order whose ranks have normal noise, of a deviation from 0 to this.
    """

    problem: KnapsackInstance
    jitter: float = 0.0

    def __post_init__(self) -> None:
        require_problem(self.problem, KnapsackInstance)
        checks.number("jitter", self.jitter, 0, 1e9)

    def bind(self, breeding: Breeding) -> list[Step]:
        require_space(self, self.problem, breeding.space)
        (amounts, limits, _), size = self.problem.scaled, self.problem.space.size
        count = min(_MOST_ORDERS, _MOST_RANKS // size) if self.jitter else 1
        deviations = np.linspace(0, self.jitter, count)[:, None]
        ranks = np.random.default_rng(breeding.key).normal(np.arange(size), deviations)
        # Orders are kept in the state, since another release of SciPy may break ties otherwise.
        orders = breeding.context.array("orders", (count, size), np.int32)
        orders[:] = self.problem.ranking[np.argsort(ranks, axis=1)]
        data = RepairData(
            orders, amounts[1:].T.copy(), limits[1:].copy(), np.zeros(len(limits) - 1)
        )
        return [_repair.bind(breeding.batch, breeding.key, breeding.genes, data)]


class RepairData(NamedTuple):
    orders: Array  # The first has no noise.
    weights: Floats  # A row an item.
    capacities: Floats
    room: Floats


@inline
def _is_taken(taken: Words, item: np.uint64) -> bool:
    return bool(taken[item >> np.uint64(6)] >> (item & np.uint64(63)) & _ONE)


@inline
def _move(data: RepairData, taken: Words, item: np.uint64, sign: float) -> None:
    taken[item >> np.uint64(6)] ^= _ONE << (item & np.uint64(63))
    for row in range(len(data.room)):
        data.room[row] -= sign * data.weights[item, row]


@inline
def _tightest(room: Floats) -> int:
    tightest = 0
    for row in range(len(room)):
        tightest = row if room[row] < room[tightest] else tightest
    return tightest


@inline
def _fits(data: RepairData, item: np.uint64) -> bool:
    fits = True
    for row in range(len(data.room)):
        fits &= data.weights[item, row] <= data.room[row]
    return fits


@step
def _repair(batch: Batch, key: int, genes: Genes, data: RepairData) -> None:
    weights, room, stream = data.weights, data.room, batch_stream(key, batch.number)
    for child in range(batch.start, batch.stop):
        taken = genes_of(genes, child)
        order = data.orders[below(stream, child, len(data.orders)) if child else 0]
        for row in range(len(room)):
            room[row] = data.capacities[row]
        for index in range(len(taken)):
            bits = taken[index]
            while bits:
                item = np.uint64(64 * index + lowest_bit(bits))
                for row in range(len(room)):
                    room[row] -= weights[item, row]
                bits &= bits - _ONE
        tight, rank = np.uint64(_tightest(room)), len(order)
        while rank and room[tight] < 0:
            rank -= 1
            item = np.uint64(order[rank])
            if _is_taken(taken, item):
                _move(data, taken, item, -1.0)
                tight = np.uint64(_tightest(room))
        for rank in range(len(order)):
            item = np.uint64(order[rank])
            # The tightest capacity alone rules out most items.
            may_fit = (weights[item, tight] <= room[tight]) & (not _is_taken(taken, item))
            if may_fit and _fits(data, item):
                _move(data, taken, item, 1.0)
                tight = np.uint64(_tightest(room))
