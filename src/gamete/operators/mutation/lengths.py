"""Mutations that change the length of a Sequence."""

from dataclasses import dataclass
from typing import ClassVar

from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.core.random import batch_stream, below, word
from gamete.jit.arrays import Floats
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.mutation.reset import redraw
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.operators.support.loci import Loci, empty_loci, put_locus
from gamete.spaces.sequence import VARYING, Sequence, length_of


@dataclass(frozen=True)
class _Resizing:
    probability: Rate = 1.0
    change: ClassVar[int]

    def __post_init__(self) -> None:
        check_rate("probability", self.probability)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Sequence)
        assert isinstance(breeding.space, Sequence)
        rates, gaps = (
            bind_rate(breeding, "probability", self.probability),
            empty_loci(breeding.block),
        )
        batch, key, least = breeding.batch, breeding.key, breeding.space.min_length
        resize = _resize.bind(batch, key, rates, breeding.words, self.change, least, gaps)
        body = breeding.of_genes(self, type(breeding.space.gene))
        return [resize, *(redraw(body, gaps) if self.change > 0 else [])]


class Insert(_Resizing):
    """Puts a new random gene at a uniform position, unless the Sequence is at `max_length`."""

    change = 1


class Delete(_Resizing):
    """Removes the gene at a uniform position, unless the Sequence is at `min_length`."""

    change = -1


@step
def _resize(
    batch: Batch, key: int, rates: Floats, words: Genes, change: int, least: int, gaps: Loci
) -> None:
    stream, used = batch_stream(key, batch.number), gaps.used
    used.count = 0
    for row in range(batch.start, batch.stop):
        child, genes = word(stream, row), genes_of(words, row)
        length = length_of(genes, VARYING)
        if not (happens(child, rates, row) and least <= length + change < len(genes)):
            continue
        place = below(child, 1, max(length, length + change))
        if change > 0:
            for index in range(length, place, -1):
                genes[index] = genes[index - 1]
            put_locus(gaps, used.count, row, place, word(child, 2))
            used.count += 1
        else:
            for index in range(place + 1, length):
                genes[index - 1] = genes[index]
            genes[length - 1] = 0
        genes[-1] = length + change
