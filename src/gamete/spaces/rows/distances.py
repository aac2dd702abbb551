"""How far apart whole solutions are."""

import numpy as np

from gamete.jit.arrays import Floats, Words
from gamete.spaces.rows.layout import Layout


def distances(layout: Layout, first: Words, second: Words) -> Floats:
    """From 0 to 1 for each pair of rows: each part's own distance, weighted by its genes.

    `second` may have one row for all.
    """
    total = np.zeros(len(first))
    if not len(first):
        return total
    for part in layout.parts:
        (a, start, stop), b = part.genes(first), part.genes(second).matrix
        a = a[:, start:stop]
        total += part.space.size * part.space.distance(
            a, np.broadcast_to(b[:, start:stop], a.shape)
        )
    return total / layout.size
