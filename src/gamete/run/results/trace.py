"""The samples of a run from which its diversity and its rates are drawn."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gamete.jit.arrays import Floats, Ints, Words
from gamete.run.results.diversity import mean_distance
from gamete.spaces.rows.layout import Layout


@dataclass(frozen=True, eq=False)
class Trace:
    """Up to 128 evenly spaced generations of a run.

    Attributes:
        rates: Each rate or step size that can change, by a name such as "mutation sigma". Where
            every child has its own, their mean.
        genes, scores: Up to 16 members of each generation, and none of a genome above 64 KB.
            Objectives are signed so that lower is better. NaN marks an unused place.
    """

    generation: Ints
    evaluations: Ints
    rates: dict[str, Floats]
    genes: Words = field(repr=False)
    scores: Floats = field(repr=False)
    layout: Layout = field(repr=False)

    @cached_property
    def diversity(self) -> Floats:
        """The mean distance between two members, from 0 to 1; NaN with fewer than two.

        It is the mean over the genes: of whether they differ, or for numbers of their gap as a
        share of their range. For an order it is the share of neighbours that the other lacks.
        """
        kept = ~np.isnan(self.scores[..., 0])
        samples = zip(self.genes, kept, strict=True)
        return np.array([mean_distance(self.layout, genes[rows]) for genes, rows in samples])
