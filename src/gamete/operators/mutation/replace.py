"""Mutation for subsets."""

import numpy as np

from gamete.core.population import Genes, genes_of
from gamete.core.random import below
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.support.loci import GeneByGene, Loci, mutation_loci
from gamete.spaces.orders import Subset


class Replace(GeneByGene):
    """Of k items, Binomial(k, rate) times, a random one gives way to a random outsider.

    The default rate is one over the number of genes.
    """

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Subset)
        assert isinstance(breeding.space, Subset)
        outsiders = breeding.space.count - breeding.space.size
        choose, loci = mutation_loci(breeding, self.rate, breeding.space.size)
        return [*choose, _replace.bind(loci, breeding.genes, outsiders)] if outsiders else []


@step
def _replace(loci: Loci, genes: Genes, outsiders: int) -> None:
    for locus in range(loci.used.count):
        items, stream = genes_of(genes, loci.rows[locus]), loci.streams[locus]
        item, place = (
            below(stream, 0, outsiders),
            below(stream, 1, len(items)),
        )
        low, high = 0, len(items)  # Count the members with at most `item` outsiders below them.
        while low < high:
            middle = (low + high) >> 1
            is_below = items[np.uint64(middle)] - middle <= item
            low, high = middle + 1 if is_below else low, high if is_below else middle
        for index in range(place, low - 1):
            items[np.uint64(index)] = items[np.uint64(index + 1)]
        for index in range(place, low, -1):
            items[np.uint64(index)] = items[np.uint64(index - 1)]
        items[low - (place < low)] = item + low
