"""Order crossover (Davis, 1985)."""

import numpy as np

from gamete.jit.arrays import Words
from gamete.jit.kernels import routine
from gamete.operators.crossover.segments import SegmentCrossover, segment_kernel


@routine
def fill_in_order(child: Words, other: Words, start: int, stop: int, missing: Words) -> None:
    """Keep the child's segment, and fill the rest in the other parent's order."""
    length = len(child)
    for item in range(length):
        missing[item] = 1
    for place in range(start, stop):
        missing[child[np.uint64(place)]] = 0
    read, filled = stop, stop
    while filled < length + start:
        read = 0 if read == length else read
        item = other[np.uint64(read)]
        # An item of the segment is written too, and then overwritten: that needs no branch.
        child[np.uint64(filled - length if filled >= length else filled)] = item
        filled += int(missing[item] != 0)
        read += 1


class Order(SegmentCrossover):
    """A child keeps a segment of its parent, and takes the other items in the other's order.

    Both the reading and the filling begin just after the segment, and wrap round.
    """

    kernel = segment_kernel(fill_in_order)
