"""Samples that move every gene up or down by its step, as in Spall's simultaneous perturbation.

A sample's signs are the bits of a random stream, so a row keeps only the stream's key.
"""

import numpy as np

from gamete.algorithms.gradient_es.coordinates import Coordinates, to_genes
from gamete.core.random import Stream, word
from gamete.jit.arrays import Floats, Words
from gamete.jit.kernels import disjoint, kernel


@disjoint
def _write_signs(stream: Stream, length: float, out: Floats) -> None:
    for first in range(0, len(out), 64):
        bits, stretch = word(stream, first // 64), out[first : first + 64]
        for bit in range(len(stretch)):
            stretch[bit] = length if (bits >> np.uint64(bit)) & np.uint64(1) else -length


@kernel
def sample(
    coordinates: Coordinates,
    mean: Floats,
    scales: Floats,
    streams: Words,
    lengths: Floats,
    rows: Floats,
) -> None:
    """Give each row the genes of mean + length · scales · signs."""
    for index in range(len(streams)):
        row = rows[index]
        _write_signs(streams[index], lengths[index], row)
        for gene in range(len(row)):
            row[gene] = mean[gene] + scales[gene] * row[gene]
        to_genes(coordinates, row)


@kernel
def add_signs(streams: Words, weights: Floats, scratch: Floats, total: Floats) -> None:
    """Add each stream's signs to the total, times its weight."""
    for index in range(len(streams)):
        _write_signs(streams[index], weights[index], scratch)
        for gene in range(len(total)):
            total[gene] += scratch[gene]
