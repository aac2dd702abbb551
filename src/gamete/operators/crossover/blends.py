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
from gamete.operators.support.sites import Sites, crossover_sites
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
        choose, sites = crossover_sites(breeding, self.rate, 1.0)
        blend = partial(_blend.bind, sites, float(self.alpha))
        return [*choose, *on_lines(breeding, sites, 2, blend)]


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
        choose, sites = crossover_sites(breeding, self.rate, 1.0)
        weight = math.nan if self.weight is None else float(self.weight)
        mix = partial(_mix.bind, breeding.batch, breeding.within("weight").key, sites, weight)
        return [*choose, *on_lines(breeding, sites, 2, mix)]


@step
def _blend(sites: Sites, alpha: float, a: Line, b: Line) -> None:
    for site in range(sites.used.count):
        lower, upper = min(a.old[site], b.old[site]), max(a.old[site], b.old[site])
        margin = alpha * (upper - lower)
        low, high = max(lower - margin, a.low[site]), min(upper + margin, a.high[site])
        a.new[site] = low + (high - low) * uniform(sites.streams[site], 0)
        b.new[site] = low + (high - low) * uniform(sites.streams[site], 1)


@step
def _mix(batch: Batch, key: int, sites: Sites, weight: float, a: Line, b: Line) -> None:
    stream = batch_stream(key, batch.number)
    for site in range(sites.used.count):
        own = uniform(stream, sites.rows[site]) if math.isnan(weight) else weight
        shift = (1 - own) * (b.old[site] - a.old[site])
        a.new[site], b.new[site] = a.old[site] + shift, b.old[site] - shift
