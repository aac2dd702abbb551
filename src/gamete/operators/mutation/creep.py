"""Creep mutation: a small step up or down."""

import numbers
from dataclasses import dataclass
from functools import partial

import numpy as np

from gamete.core.population import Genes, genes_of
from gamete.core.random import uniform
from gamete.core.vector_math import power
from gamete.jit.arrays import Floats
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_size, check_rate, check_size, rate_at
from gamete.operators.support.line import Line, on_lines
from gamete.operators.support.loci import Loci, mutation_loci
from gamete.spaces.numbers import Integer, Real
from gamete.spaces.traits import Scale


@dataclass(frozen=True)
class Creep:
    """A gene moves up or down by a uniform amount of at most `step`, and stops at a bound.

    A whole gene moves by at least 1, and turns back if it is on the bound already. Without `step`
    it moves by floor(values ^ u²) for uniform u, where `values` counts the gene's values: mostly a
    little, and now and then far. A real gene's default step is a tenth of its range.

    The default rate is one over the number of genes.
    """

    rate: Rate | None = None
    step: Rate | None = None

    def __post_init__(self) -> None:
        if self.rate is not None:
            check_rate("rate", self.rate)
        if self.step is not None:
            check_size("step", self.step)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding = breeding.of_genes(self, Real, Integer)
        scale = breeding.scale
        choose, loci = mutation_loci(breeding, self.rate, breeding.space.size)
        steps = np.zeros(1) if self.step is None else bind_size(breeding, "step", self.step)
        if not scale.whole:
            return [*choose, *on_lines(breeding, loci, 1, partial(_move_real.bind, loci, steps))]
        grid = getattr(breeding.space, "step", None)
        unit = (1 + 1e-15) / grid if grid else 1.0  # So that 0.3 / 0.1 reaches 3.
        if isinstance(self.step, numbers.Real) and self.step * unit < 1:
            raise ValueError(
                f"step must reach the next value of {breeding.space}, unlike {self.step}"
            )
        return [*choose, _move_whole.bind(loci, steps, unit, breeding.genes, scale)]


@step
def _move_real(loci: Loci, steps: Floats, line: Line) -> None:
    for locus in range(loci.used.count):
        reach = rate_at(steps, loci.rows[locus]) or 0.1 * (line.high[locus] - line.low[locus])
        line.new[locus] = line.old[locus] + reach * (2 * uniform(loci.streams[locus], 0) - 1)


@step
def _move_whole(loci: Loci, steps: Floats, unit: float, genes: Genes, scale: Scale) -> None:
    for locus in range(loci.used.count):
        row, gene, stream = (
            genes_of(genes, loci.rows[locus]),
            loci.genes[locus],
            loci.streams[locus],
        )
        # Unsigned arithmetic is exact even when the bounds are the ends of the 64-bit range.
        value = np.uint64(row[gene])
        below, above = value - np.uint64(scale.low[gene]), np.uint64(scale.high[gene]) - value
        u, reach = uniform(stream, 0), unit * rate_at(steps, loci.rows[locus])
        size = 1 + u * np.floor(reach) if reach else power(float(below + above) + 1, u * u)
        distance = np.uint64(min(max(size, 1.0), 2.0**63))
        if not below or (above and uniform(stream, 1) < 0.5):
            row[gene] = np.int64(value + min(distance, above))
        else:
            row[gene] = np.int64(value - min(distance, below))
