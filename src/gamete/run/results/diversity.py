"""How far apart the members of a population are."""

import math

import numpy as np

from gamete.jit.arrays import Words
from gamete.spaces.rows.distances import distances
from gamete.spaces.rows.layout import Layout


def mean_distance(layout: Layout, genes: Words) -> float:
    """The mean over all pairs of rows and over all genes, from 0 to 1."""
    if len(genes) < 2:
        return math.nan
    first, second = np.triu_indices(len(genes), 1)
    return float(distances(layout, genes[first], genes[second]).mean())
