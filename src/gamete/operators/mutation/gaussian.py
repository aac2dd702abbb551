"""Gaussian mutation."""

from dataclasses import KW_ONLY, dataclass
from functools import partial

import numpy as np

from gamete.core import checks
from gamete.jit.arrays import Floats
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_size, check_rate, check_size
from gamete.operators.support.line import Line, on_lines
from gamete.operators.support.loci import Loci, mutation_loci
from gamete.operators.support.normal import normal
from gamete.spaces.numbers import Integer, Real

_WIDEST = 100.0  # In ranges. Any wider is just as uniform once reflected, and would lose digits.


@dataclass(frozen=True)
class Gaussian:
    """A gene moves by a normal amount, and is reflected at its bounds.

    Args:
        sigma: The standard deviation, in the gene's units or, with `log=True`, in those of its
            natural logarithm. Default: a tenth of its range.
        rate: Default: one over the number of genes.
        relative: `sigma` is a share of each gene's range.
    """

    sigma: Rate | None = None
    rate: Rate | None = None
    _: KW_ONLY
    relative: bool = False

    def __post_init__(self) -> None:
        if self.sigma is not None:
            check_size("sigma", self.sigma)
        if self.rate is not None:
            check_rate("rate", self.rate)
        checks.flag("relative", self.relative)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding = breeding.of_genes(self, Real, Integer)
        space = breeding.space
        assert isinstance(space, Real | Integer)
        sigmas = bind_size(breeding, "sigma", 0.1 if self.sigma is None else self.sigma)
        grid = 1.0 if space.log else getattr(space, "step", None) or 1.0
        unit = 0.0 if self.relative or self.sigma is None else 1 / grid
        choose, loci = mutation_loci(breeding, self.rate, space.size)
        return [*choose, *on_lines(breeding, loci, 1, partial(_move.bind, loci, sigmas, unit))]


@step
def _move(loci: Loci, sigmas: Floats, unit: float, line: Line) -> None:
    count = loci.used.count
    for locus in range(count):
        line.new[locus] = sigmas[np.uint64(min(loci.rows[locus], len(sigmas) - 1))]
    for locus in range(count):  # No branch waits for a value, so this vectorises.
        low, high, old = line.low[locus], line.high[locus], line.old[locus]
        width = high - low
        sigma = min(line.new[locus] * (unit if unit else width), _WIDEST * width)
        value = old + sigma * normal(loci.streams[locus], 0)
        mirrored = low + abs(value - low - 2 * width * np.rint(0.5 * (value - low) / width))
        line.new[locus] = value if (low <= value) & (value <= high) else mirrored
