"""The two biases of a crossover (Eshelman, Caruana and Schaffer, 1989). Its `rate` counts."""

from dataclasses import dataclass

import numpy as np

from gamete.analysis.formulas import chance_of_sides, swapped_law
from gamete.analysis.plotted import Plotted
from gamete.analysis.watching import crossed_complements
from gamete.jit.arrays import Floats, Ints
from gamete.operators.slots import VariationSlot


@dataclass(frozen=True)
class PositionalBias(Plotted):
    """The chance that two loci go to different children, by distance. NaN: no closed form."""

    crossover: VariationSlot
    distance: Ints
    measured: Floats
    expected: Floats


@dataclass(frozen=True)
class DistributionalBias(Plotted):
    """The chance that so many genes are swapped. NaN: no closed form."""

    crossover: VariationSlot
    swapped: Ints
    measured: Floats
    expected: Floats


def positional_bias(
    crossover: VariationSlot, length: int = 32, *, trials: int = 10_000, seed: int = 0
) -> PositionalBias:
    """Measure how the distance between two loci sets their chance of being separated."""
    child = crossed_complements(crossover, length, trials, seed)[:, 0]
    distances = range(1, length)
    measured = [(child[:, d:] != child[:, :-d]).mean() for d in distances]
    expected = [chance_of_sides(crossover, length, {0: True, d: False}) for d in distances]
    return PositionalBias(crossover, np.array(distances), np.array(measured), np.array(expected))


def distributional_bias(
    crossover: VariationSlot, length: int = 32, *, trials: int = 10_000, seed: int = 0
) -> DistributionalBias:
    """Measure how many genes a child takes from its second parent."""
    swapped = crossed_complements(crossover, length, trials, seed)[:, 0].sum(axis=1)
    measured = np.bincount(swapped, minlength=length + 1) / trials
    expected = swapped_law(crossover, length)
    return DistributionalBias(crossover, np.arange(length + 1), measured, expected)
