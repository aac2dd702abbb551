"""The population as the crossover reads it, and the stage that the search is in."""

from typing import NamedTuple

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Array, Floats
from gamete.jit.records import Record, record
from gamete.problems.tours.eax.child import MOST_CHANGED

#: What a generation does: make members; cross them by single cycles, or by blocks; or nothing.
INITIAL, SINGLE, BLOCKS, CONVERGED = range(4)


@record
class Convergence(Record):
    stage: int
    shortest: float
    mean: float
    stalled: int  # Generations in a row that hardly improved either.


class MemberTours(NamedTuple):
    """One row a member. Its row among the candidates is the child that is to replace it.

    A thread writes only to the row that it has claimed, and of the others it reads only `links`
    and `lengths`, which change between generations. So threads do not change the result.

    Attributes:
        order, position: Of the member's nodes, or of its child's while `changed` is above 0.
        changes, changed: The nodes whose links differ in the child, and their number.
        child_lengths: What the child should score.
    """

    order: Array
    position: Array
    links: Array
    lengths: Floats
    changes: Array
    changed: Array
    child_lengths: Floats


def new_members(context: Context, count: int, size: int) -> MemberTours:
    return MemberTours(
        context.array("order", (count, size), np.int32),
        context.array("position", (count, size), np.int32),
        context.array("links", (count, size, 2), np.int32),
        context.array("lengths", count),
        context.array("changes", (count, min(size, MOST_CHANGED), 3), np.int32),
        context.array("changed", count, np.int64),
        context.array("child_lengths", count),
    )
