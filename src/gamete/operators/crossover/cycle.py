"""Cycle crossover (Oliver, Smith and Holland, 1987)."""

import numpy as np

from gamete.jit.arrays import Words
from gamete.jit.kernels import routine
from gamete.operators.crossover.segments import SegmentCrossover, segment_kernel


@routine
def alternate_cycles(child: Words, other: Words, start: int, stop: int, place_of: Words) -> None:
    """Give `child` every second cycle from the other parent. The segment plays no part."""
    visited, takes = np.uint64(len(child)), False
    for index in range(len(child)):
        place_of[child[index]] = index
    for index in range(len(child)):
        place = place_of[child[index]]
        if place == visited:
            continue
        while place != visited:
            place_of[child[place]] = visited
            if takes:
                child[place] = other[place]
            place = place_of[other[place]]
        takes = not takes


class Cycle(SegmentCrossover):
    """Every item keeps the place that it has in one parent.

    The parents' cycles of places are taken in order, the first from the child's own parent, the
    second from the other, and so on.
    """

    kernel = segment_kernel(alternate_cycles)
