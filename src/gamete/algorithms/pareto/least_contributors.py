"""Dropping the points of a front that add the least hypervolume, one at a time.

A point's contribution only grows when another goes. So the old ones stay in a heap as lower bounds,
and only the least is computed again: at once with two objectives, and in linear time with three.
"""

import numpy as np

from gamete.core.pareto import contributions
from gamete.core.ranking import sink
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import inline, kernel


def least_contributors(front: Floats, corner: float, count: int) -> Ints:
    """The first `count` rows to go. The reference point has `corner` for each objective."""
    order = np.argsort(front[:, -1], kind="stable")
    points, dropped = front[order], np.empty(count, np.int64)
    keys = -contributions(points, np.full(points.shape[1], corner))
    places, heap = np.arange(len(points)), np.lexsort((np.arange(len(points)), -keys))
    stairs, checked_at = np.empty((len(points) + 1, 2)), np.full(len(points), len(points))
    _drop(points, corner, keys, heap, places - 1, places + 1, stairs, checked_at, dropped)
    return order[dropped]


@kernel
def _drop(
    points: Floats,
    corner: float,
    keys: Floats,
    heap: Ints,
    before: Ints,
    after: Ints,
    stairs: Floats,
    checked_at: Ints,
    dropped: Ints,
) -> None:
    """The points are a linked list that rises in the last objective. Keys are -contributions."""
    size, first = len(points), 0
    while len(points) - size < len(dropped):
        row = heap[0]
        if checked_at[row] != size:
            if points.shape[1] == 2:
                right = points[before[row], 0] if before[row] >= 0 else corner
                top = points[after[row], 1] if after[row] < len(points) else corner
                volume = (right - points[row, 0]) * (top - points[row, 1])
            else:
                volume = _exclusive_volume(points, corner, row, first, after, stairs)
            keys[row], checked_at[row] = -volume, size
            sink(keys, heap, size, 0, row)
            continue
        dropped[len(points) - size], size = row, size - 1
        sink(keys, heap, size, 0, heap[size])
        if before[row] >= 0:
            after[before[row]] = after[row]
        else:
            first = after[row]
        if after[row] < len(points):
            before[after[row]] = before[row]


@inline
def _exclusive_volume(
    points: Floats, corner: float, row: int, other: int, after: Ints, stairs: Floats
) -> float:
    """Sweep up the third objective, with the staircase that the others cut from the row's area."""
    x, y, level = points[row, 0], points[row, 1], points[row, 2]
    volume, area, steps = 0.0, (corner - x) * (corner - y), 0
    while other < len(points) and area > 0:
        if other != row:
            volume += area * max(points[other, 2] - level, 0.0)
            level = max(level, points[other, 2])
            added = _add_step(stairs, steps, max(points[other, 0], x), max(points[other, 1], y))
            if added:
                steps, area, left, top = added, 0.0, x, corner
                for step in range(steps):
                    area += (stairs[step, 0] - left) * (top - y)
                    left, top = stairs[step, 0], stairs[step, 1]
                area += (corner - left) * (top - y)
        other = after[other]
    return float(volume + area * (corner - level))


@inline
def _add_step(stairs: Floats, steps: int, x: float, y: float) -> int:
    """The number of steps, which rise in x, with this one among them; or 0 if it adds nothing."""
    for step in range(steps):
        if stairs[step, 0] <= x and stairs[step, 1] <= y:
            return 0
    kept = 0
    for step in range(steps):
        if stairs[step, 0] < x or stairs[step, 1] < y:
            stairs[kept, 0], stairs[kept, 1] = stairs[step, 0], stairs[step, 1]
            kept += 1
    place = kept
    while place and stairs[place - 1, 0] > x:
        stairs[place, 0], stairs[place, 1] = stairs[place - 1, 0], stairs[place - 1, 1]
        place -= 1
    stairs[place, 0], stairs[place, 1] = x, y
    return kept + 1
