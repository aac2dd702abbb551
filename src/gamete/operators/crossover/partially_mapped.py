"""Partially mapped crossover (Goldberg and Lingle, 1985)."""

import numpy as np
from numpy.typing import ArrayLike

from gamete.core import checks
from gamete.jit.arrays import Array, Words
from gamete.jit.kernels import disjoint
from gamete.operators.crossover.segments import SegmentCrossover, segment_kernel
from gamete.operators.support.textbook import check_segment, equal_parents


@disjoint
def map_segments(a: Words, b: Words, start: int, stop: int, partner: Words) -> None:
    """Exchange the segments, and mend the clashes outside them."""
    for item in range(len(a)):
        partner[item] = item
    # Each place of the segment links two items. A chain of links ends in an item that only one
    # segment has and an item that only the other has: outside, each stands in for its partner.
    inner_a, inner_b = a[start:stop], b[start:stop]
    for place in range(len(inner_a)):
        item_a, item_b = inner_a[place], inner_b[place]
        end_a, end_b = partner[item_a], partner[item_b]
        partner[end_a], partner[end_b] = end_b, end_a
        inner_a[place], inner_b[place] = item_b, item_a
    for outer_a, outer_b in ((a[:start], b[:start]), (a[stop:], b[stop:])):
        for place in range(len(outer_a)):
            outer_a[place], outer_b[place] = partner[outer_a[place]], partner[outer_b[place]]


class PMX(SegmentCrossover):
    """The segments are exchanged; a clash outside follows their mapping until it is free."""

    kernel = segment_kernel(map_segments, makes_both=True)


def pmx(a: ArrayLike, b: ArrayLike, start: int, stop: int) -> tuple[Array, Array]:
    """The children of two orders of the same labels, with the segment start .. stop - 1."""
    genes, first, scratch = equal_parents(a, b)
    length, labels = len(first), genes.tolist()
    place_of = {label: place for place, label in enumerate(labels[:length])}
    if len(place_of) < length or place_of.keys() != set(labels[length:]):
        shown = f"{checks.shown(a)} and {checks.shown(b)}"
        raise ValueError(f"a and b must be orders of the same distinct labels, not {shown}")
    start, stop = check_segment(start, stop, length)
    second = np.array([place_of[label] for label in labels[length:]], np.uint64)
    map_segments(first, second, start, stop, scratch)
    return genes[first], genes[second]
