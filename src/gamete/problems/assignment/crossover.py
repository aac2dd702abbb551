"""Uniform crossover for permutations in which an item's place matters, and not its neighbours."""

from dataclasses import dataclass

import numpy as np

from gamete.core.counters import Batch
from gamete.core.population import Genes, copy_row, genes_of
from gamete.core.random import Stream, batch_stream, below, word
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import inline
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.spaces.orders import Permutation


@dataclass(frozen=True)
class KeepShared:
    """For `GA(crossover=...)`: each place gets the item of a random parent, if that is still free.

    The places that remain get the other items in random order, so a child keeps all that its
    parents share, and strays further the more they differ.
    """

    rate: Rate = 1.0

    def __post_init__(self) -> None:
        check_rate("rate", self.rate)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Permutation)
        rates = bind_rate(breeding, "rate", self.rate)
        scratch = np.zeros((4, breeding.space.size), np.int64)
        return [_cross.bind(breeding.batch, breeding.key, rates, breeding.genes, scratch)]


@inline
def _mix(child: Ints, stream: Stream, scratch: Ints) -> None:
    """The parents are the first two rows of `scratch`."""
    size, is_taken, spare = len(child), scratch[2], scratch[3]
    for item in range(size):
        is_taken[item] = 0
    first = below(stream, 2 * size, size)
    for offset in range(size):
        place = (first + offset) % size
        item = scratch[below(stream, place, 2), place]
        child[place] = -1 if is_taken[item] else item
        is_taken[item] = 1
    count = 0
    for item in range(size):
        spare[count] = item
        count += 1 - is_taken[item]
    for place in range(size):
        if child[place] < 0:
            pick = below(stream, size + place, count)
            count -= 1
            child[place], spare[pick] = spare[pick], spare[count]


@step
def _cross(batch: Batch, key: int, rates: Floats, genes: Genes, scratch: Ints) -> None:
    for row in range(batch.start, batch.stop, 2):
        pair = word(batch_stream(key, batch.number), row)
        if happens(pair, rates, row):
            for side in range(2):
                copy_row(genes_of(genes, row + side), scratch[side])
            for side in range(2):
                _mix(genes_of(genes, row + side), word(pair, 1 + side), scratch)
