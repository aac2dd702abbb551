"""Moves on groups: those of an order if each group has one, and otherwise those of labels."""

import numpy as np

from gamete.operators.moves.labels import LabelMoves
from gamete.operators.moves.move_set import MoveSet
from gamete.operators.moves.orders import OrderMoves
from gamete.spaces.groups import Groups
from gamete.spaces.rows.parts import Part


def group_moves(space: Groups, part: Part) -> MoveSet:
    if space.ordered:
        return OrderMoves(part)
    lows = np.zeros(space.size, np.int64)
    return LabelMoves([part], [(lows, lows + space.count)], steps=False)
