"""Crossover for subsets."""

from dataclasses import dataclass

import numpy as np

from gamete.core.counters import Batch
from gamete.core.population import Genes, copy_row, genes_of
from gamete.core.random import Stream, batch_stream, uniform, word
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import routine
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.spaces.orders import Subset

_BEYOND = 2**62


@dataclass(frozen=True)
class Deal:
    """Both children get the items that the parents share. The rest are dealt out at random."""

    rate: Rate = 0.9

    def __post_init__(self) -> None:
        check_rate("rate", self.rate)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Subset)
        rates = bind_rate(breeding, "rate", self.rate)
        merged = np.zeros((4, 2 * breeding.space.size), np.int64)
        return [_cross.bind(breeding.batch, breeding.key, rates, breeding.genes, merged)]


@routine
def _deal(a: Ints, b: Ints, stream: Stream, merged: Ints) -> None:
    """`merged` is scratch: a row for the items, and one that marks those that are shared."""
    # Which way each step goes is a coin toss, so none of these loops branches on it.
    items, is_shared, size = merged[0], merged[1], len(a)
    from_a = from_b = count = 0
    while from_a < size or from_b < size:
        first = a[np.uint64(from_a)] if from_a < size else _BEYOND
        second = b[np.uint64(from_b)] if from_b < size else _BEYOND
        items[np.uint64(count)], is_shared[np.uint64(count)] = min(first, second), first == second
        from_a, from_b, count = from_a + (first <= second), from_b + (second <= first), count + 1
    # Dealing in rising order, each item with the chance that is still owed, keeps both sorted.
    owed, unshared, in_a, in_b = count - size, 2 * (count - size), 0, 0
    for_a, for_b = merged[2], merged[3]
    for place in range(count if owed else 0):
        own = 1 - is_shared[place]
        to_a = own & (uniform(stream, 1 + place) * unshared < owed)
        for_a[np.uint64(in_a)] = for_b[np.uint64(in_b)] = items[place]
        in_a, in_b = in_a + 1 - own + to_a, in_b + 1 - to_a
        owed, unshared = owed - to_a, unshared - own
    copy_row(for_a[:in_a], a)
    copy_row(for_b[:in_b], b)


@step
def _cross(batch: Batch, key: int, rates: Floats, genes: Genes, merged: Ints) -> None:
    stream = batch_stream(key, batch.number)
    for row in range(batch.start, batch.stop, 2):
        pair = word(stream, row)
        if happens(pair, rates, row):
            _deal(genes_of(genes, row), genes_of(genes, row + 1), pair, merged)
