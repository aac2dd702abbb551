"""Closed forms for crossovers of bits. Each is NaN for an operator that has none."""

import itertools
import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import stats

from gamete.jit.arrays import Floats
from gamete.operators.crossover import Uniform
from gamete.operators.crossover.points import AtPoints


def fixed(rate: Any) -> float:
    """A rate that is a plain number, and NaN for a schedule."""
    return float(rate) if isinstance(rate, numbers.Real) else math.nan


def chance_of_sides(crossover: Any, length: int, sides: Mapping[int, bool]) -> float:
    """The chance that a child has one parent's genes at all true loci, and the other's at the rest.

    Either parent may be the one.
    """
    marked = sum(sides.values())
    copied = float(marked in (0, len(sides)))
    if crossover is None or len(sides) < 2:
        return copied
    if isinstance(crossover, Uniform):
        p, others = crossover.swap, len(sides) - marked
        crossed = p**marked * (1 - p) ** others + p**others * (1 - p) ** marked
    elif isinstance(crossover, AtPoints):
        crossed = _chance_under_cuts(min(crossover.cuts, length - 1), length, sides)
    else:
        return math.nan
    return (1 - fixed(crossover.rate)) * copied + fixed(crossover.rate) * crossed


def _chance_under_cuts(cuts: int, length: int, sides: Mapping[int, bool]) -> float:
    # Neighbouring loci need an odd number of cuts between them if their sides differ, else an even.
    loci = sorted(sides)
    ways = np.array([1], object)  # By the number of cuts so far, in exact integers.
    for a, b in itertools.pairwise(loci):
        odd = sides[a] != sides[b]
        counts = [math.comb(b - a, k) * (k % 2 == odd) for k in range(cuts + 1)]
        ways = np.convolve(ways, np.array(counts, object))[: cuts + 1]
    outside = length - 1 - (loci[-1] - loci[0])
    total = sum(way * math.comb(outside, cuts - k) for k, way in enumerate(ways))
    return float(total / math.comb(length - 1, cuts))


def swapped_law(crossover: Any, length: int) -> Floats:
    """The chance that 0, 1, .. length genes are swapped."""
    counts = np.arange(length + 1)
    if isinstance(crossover, Uniform):
        crossed = stats.binom.pmf(counts, length, crossover.swap)
    elif isinstance(crossover, AtPoints):
        # Count the ways to split the swapped genes, and the kept ones, into their segments.
        cuts = min(crossover.cuts, length - 1)
        swapped, kept = (cuts + 1) // 2, cuts // 2 + 1
        ways = [_splits(m, swapped) * _splits(length - m, kept) for m in range(length + 1)]
        crossed = np.array([way / math.comb(length - 1, cuts) for way in ways])
    else:
        return np.full(length + 1, math.nan)
    law: Floats = (1 - fixed(crossover.rate)) * (counts == 0) + fixed(crossover.rate) * crossed
    return law


def _splits(genes: int, segments: int) -> int:
    return math.comb(genes - 1, segments - 1) if genes and segments else int(genes == segments)
