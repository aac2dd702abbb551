"""Drawing a gene afresh."""

from functools import partial

import numpy as np

from gamete.core.population import Genes, genes_of
from gamete.core.random import uniform, word
from gamete.jit.arrays import Ints
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.support.line import Line, on_lines
from gamete.operators.support.sites import GeneByGene, Sites, mutation_sites
from gamete.operators.support.strings import flip_bit
from gamete.spaces.bit_fields import BitFields
from gamete.spaces.bits import Bits
from gamete.spaces.choice import Choice
from gamete.spaces.numbers import Integer, Real


class Reset(GeneByGene):
    """A gene is drawn afresh from all its values, so it may get its old one again.

    The default rate is one over the number of genes.
    """

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding = breeding.of_genes(self, Bits, BitFields, Real, Integer, Choice)
        choose, sites = mutation_sites(breeding, self.rate, breeding.space.size)
        return [*choose, *redraw(breeding, sites)]


def redraw(breeding: Breeding, sites: Sites) -> list[Step]:
    """Steps that draw the gene at each site afresh."""
    space = breeding.space
    if space.gene_bits < 64:
        return [_redraw_bits.bind(sites, breeding.words, space.gene_bits)]
    if space.scale and (space.scale.log or not space.scale.whole):
        return on_lines(breeding, sites, 1, partial(_redraw_on_line.bind, sites))
    if space.scale:
        low, high = space.scale.low, space.scale.high
    else:
        alleles = space.alleles()
        assert alleles
        low, high = np.array(alleles.lows), np.add(alleles.lows, alleles.counts) - 1
    return [_redraw_whole.bind(sites, breeding.genes, low, high)]


@step
def _redraw_bits(sites: Sites, words: Genes, width: int) -> None:
    for site in range(sites.used.count):
        coins = word(sites.streams[site], 0)
        for bit in range(width):
            if coins >> np.uint64(bit) & np.uint64(1):
                flip_bit(genes_of(words, sites.rows[site]), sites.genes[site] * width + bit)


@step
def _redraw_on_line(sites: Sites, line: Line) -> None:
    for site in range(sites.used.count):
        u = uniform(sites.streams[site], 0)
        line.new[site] = line.low[site] + u * (line.high[site] - line.low[site])


@step
def _redraw_whole(sites: Sites, genes: Genes, low: Ints, high: Ints) -> None:
    for site in range(sites.used.count):
        gene, stream, draw = sites.genes[site], sites.streams[site], 0
        count = np.uint64(high[gene]) - np.uint64(low[gene]) + np.uint64(1)  # 0 stands for 2**64.
        bits = word(stream, draw)
        if count:
            # Rejecting the few draws that would favour low values is exact for any range.
            while bits < (np.uint64(0) - count) % count:
                draw += 1
                bits = word(stream, draw)
            bits %= count
        genes_of(genes, sites.rows[site])[gene] = np.int64(np.uint64(low[gene]) + bits)
