"""Checking what a tour is asked to do."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.problems.tours.distances import Route


class FixedEdgeError(ValueError):
    """No tour can hold this fixed edge together with those before it."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(f"fixed[{index}] {reason}")
        self.index, self.reason = index, reason


def new_route(
    count: int, start: int, end: int, closed: bool, edges: Iterable[Any], directed: bool
) -> Route:
    """Raises FixedEdgeError unless the edges form paths that a tour can follow."""
    fixed, entered = np.full((count, 2), -1, np.int32), np.zeros(count, np.int64)
    # An open path enters its start from nowhere, which leaves room for one edge there.
    entered[start] = start >= 0 and not closed
    entered[end] += end >= 0 and not directed
    # The path is closed by a leg from its end to its start.
    other_end = {start: end, end: start} if min(start, end) >= 0 else {}
    for index, edge in enumerate(edges):
        if np.shape(edge) != (2,):
            raise TypeError(f"fixed[{index}] must be two positions, not {checks.shown(edge)}")
        a, b = (checks.whole(f"fixed[{index}]", city, 0, count - 1) for city in edge)
        if b in fixed[a]:
            continue
        for leaving, entering in [(a, b)] if directed else [(a, b), (b, a)]:
            most = 1 if directed else 2
            is_full = fixed[leaving, most - 1] >= 0 or (directed and leaving == end)
            if is_full or entered[entering] == most:
                raise FixedEdgeError(index, "gives a city more edges than the route has there")
            fixed[leaving, int(fixed[leaving, 0] >= 0)] = entering
            entered[entering] += 1
        head, tail = other_end.pop(a, a), other_end.pop(b, b)
        if head == b or a == b:
            raise FixedEdgeError(index, "closes a loop of fixed edges")
        other_end[head], other_end[tail] = tail, head
    return Route(start, int(closed), fixed, int((fixed >= 0).sum()) // (1 if directed else 2))
