"""Flipping bits."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gamete.core import checks
from gamete.core.population import Genes, genes_of
from gamete.core.random import below
from gamete.jit.arrays import Array
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, check_rate
from gamete.operators.support.loci import GeneByGene, Loci, mutation_loci
from gamete.operators.support.strings import flip_bit
from gamete.operators.support.textbook import as_genes
from gamete.spaces.bit_fields import BitFields
from gamete.spaces.bits import Bits
from gamete.spaces.field_codes import as_bits


class BitFlip(GeneByGene):
    """Each bit flips independently. The default rate is one over the number of bits."""

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding = breeding.of_genes(self, Bits, BitFields)
        space = breeding.space
        stride = 1 if breeding.sequence is None else 64  # A Sequence gives each bit a word.
        choose, loci = mutation_loci(breeding, self.rate, space.size * space.gene_bits // stride)
        return [*choose, _flip.bind(loci, breeding.words, stride)]


@dataclass(frozen=True)
class FieldFlip:
    """Each field is chosen with probability `rate`, by default one over the number of fields.

    A chosen field gets `max_bits` draws of a position, with replacement, and each draw flips its
    bit with probability 1/2.
    """

    rate: Rate | None = None
    max_bits: int = 2

    def __post_init__(self) -> None:
        if self.rate is not None:
            check_rate("rate", self.rate)
        checks.whole("max_bits", self.max_bits, 1, 10_000)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, BitFields, Bits)
        choose, loci = mutation_loci(breeding, self.rate, breeding.space.size)
        width, draws = breeding.space.gene_bits, int(self.max_bits)
        return [*choose, _flip_in_fields.bind(loci, breeding.words, width, draws)]


def flip(x: ArrayLike, positions: Iterable[int] | int) -> Array:
    """A copy of the bits x, flipped at each of these positions."""
    genes = as_genes("x", x)
    words = as_bits(genes, "x").astype(np.uint64)
    for position in positions if isinstance(positions, Iterable) else [positions]:
        flip_bit(words, 64 * checks.whole("each of positions", position, 0, len(genes) - 1))
    return words.astype(genes.dtype)


@step
def _flip(loci: Loci, words: Genes, stride: int) -> None:
    for locus in range(loci.used.count):
        flip_bit(genes_of(words, loci.rows[locus]), loci.genes[locus] * stride)


@step
def _flip_in_fields(loci: Loci, words: Genes, width: int, draws: int) -> None:
    for locus in range(loci.used.count):
        for draw in range(draws):
            bit = below(loci.streams[locus], draw, 2 * width)
            if bit < width:
                flip_bit(genes_of(words, loci.rows[locus]), loci.genes[locus] * width + bit)
