"""The mutation of differential evolution (Storn and Price, 1997), for any genetic algorithm."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.core.random import batch_stream, below, uniform, word
from gamete.jit.arrays import Floats
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.operators.support.line import Line, on_lines
from gamete.operators.support.loci import Loci, mutation_loci
from gamete.spaces.numbers import Integer, Real
from gamete.spaces.traits import Scale


@dataclass(frozen=True)
class Differential:
    """Chosen genes move by a multiple of the difference between two random members.

    So steps are long where the population is spread out, and short where it agrees. A child's
    genes share the two members and the multiple, which is uniform from 0 to `scale`. A gene stops
    at its bound.
    """

    probability: Rate = 1.0
    rate: Rate = 0.5
    scale: float = 1.0

    def __post_init__(self) -> None:
        check_rate("probability", self.probability)
        check_rate("rate", self.rate)
        checks.number("scale", self.scale, 0, above=True)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Real, Integer)
        choose, loci = mutation_loci(breeding, self.rate, breeding.space.size)
        chances = bind_rate(breeding, "probability", self.probability)
        members = breeding.part.genes(breeding.population.genes[: breeding.size])
        key = breeding.shared_key  # So that named genes move together too.
        move = partial(
            _move.bind,
            breeding.batch,
            key,
            chances,
            float(self.scale),
            members,
            breeding.scale,
        )
        return [*choose, *on_lines(breeding, loci, 1, partial(move, loci))]


@step
def _move(
    batch: Batch,
    key: int,
    chances: Floats,
    most: float,
    members: Genes,
    scale: Scale,
    loci: Loci,
    line: Line,
) -> None:
    stream, size = batch_stream(key, batch.number), len(members.matrix)
    row, multiple = -1, 0.0
    ahead = behind = genes_of(members, 0)
    for locus in range(loci.used.count):
        if loci.rows[locus] != row:  # A child's loci come together.
            row = loci.rows[locus]
            child = word(stream, row)
            first = below(child, 1, size)
            ahead = genes_of(members, first)
            behind = genes_of(members, (first + 1 + below(child, 2, size - 1)) % size)
            multiple = most * uniform(child, 3) if happens(child, chances, row) else 0.0
        gene = np.uint64(loci.genes[locus])
        a, b, offset = float(ahead[gene]), float(behind[gene]), scale.offset[gene]
        difference = np.log(a + offset) - np.log(b + offset) if scale.log else a - b
        line.new[locus] = line.old[locus] + multiple * difference
