"""The mutation of differential evolution (Storn and Price, 1997), for any genetic algorithm."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.core.random import Stream, batch_stream, below, uniform, word
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import inline
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.operators.support.line import Line, on_lines
from gamete.operators.support.loci import Loci, mutation_loci
from gamete.spaces.lines import to_line
from gamete.spaces.numbers import Integer, Real
from gamete.spaces.traits import Scale


@dataclass(frozen=True)
class Differential:
    """Chosen genes move by a multiple of the difference between two random members.

    So steps are long where the population is spread out, and short where it agrees. A child's
    genes share the two members and the multiple, which is uniform from 0 to `scale`. A gene stops
    at its bound.

    Args:
        nearest_of: Each of the two is the one, of so many random members, whose outputs are nearest
            to the parent's. Steps then suit the parent's own part of a front.
    """

    probability: Rate = 1.0
    rate: Rate = 0.5
    scale: float = 1.0
    nearest_of: int = 1

    def __post_init__(self) -> None:
        check_rate("probability", self.probability)
        check_rate("rate", self.rate)
        checks.number("scale", self.scale, 0, above=True)
        checks.whole("nearest_of", self.nearest_of, 1, 1000)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Real, Integer)
        choose, loci = mutation_loci(breeding, self.rate, breeding.space.size)
        chances = bind_rate(breeding, "probability", self.probability)
        members = breeding.part.genes(breeding.population.genes[: breeding.size])
        key = breeding.shared_key  # So that named genes move together too.
        scores = breeding.population.scores[: breeding.size]
        donors = Donors(
            members, scores, np.ones(scores.shape[1]), breeding.picks, int(self.nearest_of)
        )
        arguments = breeding.batch, key, chances, float(self.scale), donors, breeding.scale, loci
        measure = [_measure.bind(scores, donors.ranges)] if self.nearest_of > 1 else []
        return [*choose, *measure, *on_lines(breeding, loci, 1, partial(_move.bind, *arguments))]


class Donors(NamedTuple):
    """The members whose differences move the children."""

    genes: Genes
    scores: Floats
    ranges: Floats  # Of each column of scores.
    parents: Ints
    nearest_of: int


@step
def _measure(scores: Floats, ranges: Floats) -> None:
    for column in range(len(ranges)):
        low, high = math.inf, -math.inf
        for value in scores[:, column]:
            if abs(value) < math.inf:
                low, high = min(low, value), max(high, value)
        ranges[column] = high - low if high > low else 1.0


@inline
def _donor(donors: Donors, child: Stream, row: int, other: int) -> int:
    """A member for this child: the first if `other` is -1, and else any but that one."""
    size, nearest, least = len(donors.scores), 0, math.inf
    for turn in range(donors.nearest_of):
        if other < 0:
            member = below(child, 1 + 4 * turn, size)
        else:
            member = (other + 1 + below(child, 2 + 4 * turn, size - 1)) % size
        distance = 0.0
        for column in range(len(donors.ranges) if donors.nearest_of > 1 else 0):
            gap = donors.scores[member, column] - donors.scores[donors.parents[row], column]
            distance += (gap / donors.ranges[column]) ** 2
        if not turn or distance < least:
            nearest, least = member, distance
    return nearest


@step
def _move(
    batch: Batch,
    key: int,
    chances: Floats,
    most: float,
    donors: Donors,
    scale: Scale,
    loci: Loci,
    line: Line,
) -> None:
    stream, members = batch_stream(key, batch.number), donors.genes
    row, multiple = -1, 0.0
    ahead = behind = genes_of(members, 0)
    for locus in range(loci.used.count):
        if loci.rows[locus] != row:  # A child's loci come together.
            row = loci.rows[locus]
            child = word(stream, row)
            first = _donor(donors, child, row, -1)
            ahead = genes_of(members, first)
            behind = genes_of(members, _donor(donors, child, row, first))
            multiple = most * uniform(child, 3) if happens(child, chances, row) else 0.0
        gene = np.uint64(loci.genes[locus])
        curve = scale.log, scale.offset[gene], scale.bend[gene]
        difference = to_line(float(ahead[gene]), *curve) - to_line(float(behind[gene]), *curve)
        line.new[locus] = line.old[locus] + multiple * difference
