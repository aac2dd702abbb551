"""Edge recombination (Whitley, Starkweather and Fuquay, 1989)."""

from dataclasses import dataclass

import numpy as np

from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.core.random import Stream, batch_stream, below, word
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import routine
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.spaces.orders import Permutation

# An item's row of the table: up to four neighbours, their number, how many of them are unused, and
# the item's place in the child.
_LISTED, _OPEN, _PLACE, _COLUMNS = 4, 5, 6, 7


@dataclass(frozen=True)
class EdgeRecombination:
    """A child is built from its parents' adjacencies, each parent being read as a round trip.

    It begins with its own parent's first item. Next comes the unused neighbour, in either parent,
    that has the fewest unused neighbours itself. Chance settles a tie or a dead end.
    """

    rate: Rate = 0.9

    def __post_init__(self) -> None:
        check_rate("rate", self.rate)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Permutation)
        rates = bind_rate(breeding, "rate", self.rate)
        table = np.zeros((breeding.space.size, _COLUMNS), np.int64)
        return [_cross.bind(breeding.batch, breeding.key, rates, breeding.genes, table)]


@routine
def _add_edges(parent: Ints, table: Ints) -> None:
    for place in range(len(parent)):
        a, b, known = parent[place - 1], parent[place], False
        for index in range(table[a, _LISTED]):
            known |= table[a, index] == b
        if not known and a != b:
            table[a, table[a, _LISTED]], table[b, table[b, _LISTED]] = b, a
            table[a, _LISTED] += 1
            table[b, _LISTED] += 1


@routine
def _walk(child: Ints, stream: Stream, table: Ints) -> None:
    """Rearrange `child` in place. The items behind the current place are the unused ones."""
    for place in range(len(child)):
        table[child[place], _PLACE], table[place, _OPEN] = place, table[place, _LISTED]
    for place in range(1, len(child)):
        current, draws = child[place - 1], word(stream, place)
        chosen, fewest, ties = place + below(draws, 4, len(child) - place), _LISTED, 0
        for index in range(table[current, _LISTED]):
            item = table[current, index]
            table[item, _OPEN] -= 1
            if table[item, _PLACE] >= place and table[item, _OPEN] <= fewest:
                ties = ties + 1 if table[item, _OPEN] == fewest else 1
                fewest = table[item, _OPEN]
                chosen = table[item, _PLACE] if below(draws, index, ties) == 0 else chosen
        child[place], child[chosen] = child[chosen], child[place]
        table[child[chosen], _PLACE], table[child[place], _PLACE] = chosen, place


@step
def _cross(batch: Batch, key: int, rates: Floats, genes: Genes, table: Ints) -> None:
    stream = batch_stream(key, batch.number)
    for row in range(batch.start, batch.stop, 2):
        pair = word(stream, row)
        if happens(pair, rates, row):
            for item in range(len(table)):
                table[item, _LISTED] = 0
            for child in range(2):
                _add_edges(genes_of(genes, row + child), table)
            for child in range(2):
                _walk(genes_of(genes, row + child), word(pair, 1 + child), table)
