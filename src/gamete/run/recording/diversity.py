"""How far apart the members of a population are."""

import math

import numpy as np

from gamete.jit.arrays import Array, Floats, Words
from gamete.spaces.layout import Layout
from gamete.spaces.numbers import Numbers
from gamete.spaces.orders import Permutation, Subset
from gamete.spaces.space import Space


def mean_distance(layout: Layout, genes: Words) -> float:
    """The mean over all pairs of rows and over all genes, from 0 to 1."""
    if len(genes) < 2:
        return math.nan
    first, second = np.triu_indices(len(genes), 1)
    total = 0.0
    for part in layout.parts:
        matrix, start, stop = part.genes(genes)
        rows = matrix[:, start:stop]
        total += part.space.size * float(_distances(part.space, rows[first], rows[second]).mean())
    return total / layout.size


def _distances(space: Space, a: Array, b: Array) -> Array:
    """Numbers whose mean is the distance between the rows of `a` and those of `b`."""
    found: Array
    if isinstance(space, Numbers):
        ends = _on_line(space, space.scale.high) - _on_line(space, space.scale.low)
        found = np.abs(_on_line(space, a) - _on_line(space, b)) / np.where(ends > 0, ends, 1)
    elif isinstance(space, Permutation):
        # Where b has each item of a. Neighbours are one place apart, or at the two ends.
        places = np.take_along_axis(np.argsort(b), a, axis=1)
        gaps = np.abs(places - np.roll(places, 1, axis=1))
        found = (gaps > 1) & (gaps < space.size - 1)
    elif isinstance(space, Subset):
        shared = (np.diff(np.sort(np.hstack([a, b]))) == 0).sum(axis=1)
        found = 1 - shared / space.size
    elif space.gene_bits < 64:
        found = np.bitwise_count(a ^ b).sum(axis=1) / (space.size * space.gene_bits)
    else:
        found = a != b
    return found


def _on_line(space: Numbers, stored: Array) -> Floats:
    line: Floats = np.log(stored + space.scale.offset) if space.log else stored.astype(np.float64)
    return line
