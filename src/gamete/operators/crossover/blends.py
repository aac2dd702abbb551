"""Crossovers whose children lie between, or near, their parents."""

import math
from dataclasses import dataclass
from functools import partial

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.random import batch_stream, uniform
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, check_rate
from gamete.operators.support.line import Line, on_lines
from gamete.operators.support.loci import Loci, crossover_loci
from gamete.spaces.numbers import Integer, Real


@dataclass(frozen=True)
class Blend:
    """BLX-α (Eshelman and Schaffer, 1993).

    Each gene of each child is uniform on its parents' interval, widened by `alpha` times its length
    at both ends and cut off at the bounds.
    """

    alpha: float = 0.5
    rate: Rate = 0.9

    def __post_init__(self) -> None:
        checks.number("alpha", self.alpha, 0)
        check_rate("rate", self.rate)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding = breeding.of_genes(self, Real, Integer)
        choose, loci = crossover_loci(breeding, self.rate, 1.0)
        blend = partial(_blend.bind, loci, float(self.alpha))
        return [*choose, *on_lines(breeding, loci, 2, blend)]


@dataclass(frozen=True)
class Arithmetic:
    """The children are w·a + (1 - w)·b and w·b + (1 - w)·a (Michalewicz, 1992).

    Without `weight`, w is uniform from 0 to 1, and is drawn once for a pair.
    """

    weight: float | None = None
    rate: Rate = 0.9

    def __post_init__(self) -> None:
        if self.weight is not None:
            checks.number("weight", self.weight, 0, 1)
        check_rate("rate", self.rate)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding = breeding.of_genes(self, Real, Integer)
        choose, loci = crossover_loci(breeding, self.rate, 1.0)
        weight = math.nan if self.weight is None else float(self.weight)
        mix = partial(_mix.bind, breeding.batch, breeding.within("weight").key, loci, weight)
        return [*choose, *on_lines(breeding, loci, 2, mix)]


@step
def _blend(loci: Loci, alpha: float, a: Line, b: Line) -> None:
    for locus in range(loci.used.count):
        lower, upper = min(a.old[locus], b.old[locus]), max(a.old[locus], b.old[locus])
        margin = alpha * (upper - lower)
        low, high = max(lower - margin, a.low[locus]), min(upper + margin, a.high[locus])
        a.new[locus] = low + (high - low) * uniform(loci.streams[locus], 0)
        b.new[locus] = low + (high - low) * uniform(loci.streams[locus], 1)


@step
def _mix(batch: Batch, key: int, loci: Loci, weight: float, a: Line, b: Line) -> None:
    stream = batch_stream(key, batch.number)
    for locus in range(loci.used.count):
        own = uniform(stream, loci.rows[locus]) if math.isnan(weight) else weight
        shift = (1 - own) * (b.old[locus] - a.old[locus])
        a.new[locus], b.new[locus] = a.old[locus] + shift, b.old[locus] - shift
