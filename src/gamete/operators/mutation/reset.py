"""Drawing a gene afresh."""

from functools import partial

import numpy as np

from gamete.core.population import Genes, genes_of
from gamete.core.random import uniform, word
from gamete.jit.arrays import Ints
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.support.line import Line, on_lines
from gamete.operators.support.loci import GeneByGene, Loci, mutation_loci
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
        choose, loci = mutation_loci(breeding, self.rate, breeding.space.size)
        return [*choose, *redraw(breeding, loci)]


def redraw(breeding: Breeding, loci: Loci) -> list[Step]:
    """Steps that draw the gene at each locus afresh."""
    space = breeding.space
    if space.gene_bits < 64:
        return [_redraw_bits.bind(loci, breeding.words, space.gene_bits)]
    if space.scale and (space.scale.log or not space.scale.whole):
        return on_lines(breeding, loci, 1, partial(_redraw_on_line.bind, loci))
    if space.scale:
        low, high = space.scale.low, space.scale.high
    else:
        alleles = space.alleles()
        assert alleles
        low, high = np.array(alleles.lows), np.add(alleles.lows, alleles.counts) - 1
    return [_redraw_whole.bind(loci, breeding.genes, low, high)]


@step
def _redraw_bits(loci: Loci, words: Genes, width: int) -> None:
    for locus in range(loci.used.count):
        coins = word(loci.streams[locus], 0)
        for bit in range(width):
            if coins >> np.uint64(bit) & np.uint64(1):
                flip_bit(genes_of(words, loci.rows[locus]), loci.genes[locus] * width + bit)


@step
def _redraw_on_line(loci: Loci, line: Line) -> None:
    for locus in range(loci.used.count):
        u = uniform(loci.streams[locus], 0)
        line.new[locus] = line.low[locus] + u * (line.high[locus] - line.low[locus])


@step
def _redraw_whole(loci: Loci, genes: Genes, low: Ints, high: Ints) -> None:
    for locus in range(loci.used.count):
        gene, stream, draw = loci.genes[locus], loci.streams[locus], 0
        count = np.uint64(high[gene]) - np.uint64(low[gene]) + np.uint64(1)  # 0 stands for 2**64.
        bits = word(stream, draw)
        if count:
            # Rejecting the few draws that would favour low values is exact for any range.
            while bits < (np.uint64(0) - count) % count:
                draw += 1
                bits = word(stream, draw)
            bits %= count
        genes_of(genes, loci.rows[locus])[gene] = np.int64(np.uint64(low[gene]) + bits)
