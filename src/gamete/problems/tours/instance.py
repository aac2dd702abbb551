"""The cities of a tour, their distances, and what the route must do."""

import difflib
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gamete.core import checks
from gamete.files.cells import clean
from gamete.jit.arrays import Floats, Ints
from gamete.problems.problem import Problem
from gamete.problems.tours.distances import (
    GEO,
    MATRIX,
    RULES,
    SPHERE,
    Metric,
    embed,
    length_to_end,
    tour_length,
)
from gamete.problems.tours.graph import Network, new_network
from gamete.problems.tours.neighbours import Neighbours, find_neighbours
from gamete.problems.tours.routes import new_route
from gamete.spaces.orders import Permutation

MAX_CITIES, MAX_MATRIX_CITIES = 1_000_000, 10_000
MAX_NUMBER = 1e15

#: A stop's name or position, or None for any.
Stop = int | str | None


class TourInstance(Problem):
    """A `Tour` without its choice of a method. The methods are built on this."""

    def __init__(
        self,
        points: ArrayLike | None = None,
        *,
        matrix: ArrayLike | None = None,
        distance: str | None = None,
        names: Iterable[object] | None = None,
        start: Stop = None,
        end: Stop = None,
        open: bool = False,
        fixed: Iterable[tuple[int, int]] = (),
    ) -> None:
        if (points is None) == (matrix is None):
            raise TypeError("a Tour takes either points or matrix=, and not both")
        if matrix is not None and distance is not None:
            raise TypeError(f"distance={distance!r} applies to points, and not to a matrix")
        self.metric = _of_points(points, distance) if matrix is None else _of_matrix(matrix)
        table = self.metric.table
        self.space = Permutation(len(table))
        self.names = None if names is None else [str(name) for name in names]
        if self.names is not None and len(self.names) != len(table):
            raise ValueError(f"names must have {len(table)} entries, not {len(self.names)}")
        self.is_symmetric = matrix is None or np.array_equal(table, table.T)
        first = -1 if start is None else self._position("start", start)
        last = -1 if end is None else self._position("end", end)
        is_loop = last >= 0 and last == first
        closed = is_loop if last >= 0 else not checks.flag("open", open)
        self.end = -1 if is_loop else last
        self.route = new_route(len(table), first, self.end, closed, fixed, not self.is_symmetric)
        self.unit = "km" if self.metric.rule == SPHERE else None

    def __repr__(self) -> str:
        return f"<Tour of {self.space.size:,} cities>"

    def kernel(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        if self.end >= 0:
            return length_to_end, (self.metric, self.route, self.end)
        return tour_length, (self.metric, self.route)

    @cached_property
    def network(self) -> Network:
        return new_network(self.metric, self.route, self.end)

    @cached_property
    def neighbours(self) -> Neighbours:
        return find_neighbours(self.network.graph)

    def visits(self, solution: Any) -> Ints:
        """A solution's positions in the order of travel, from `start` to `end`."""
        order: Ints = self.checked(solution)
        order = np.roll(order, -np.argmax(order == self.route.start))
        return order if self.end < 0 else np.append(order[order != self.end], self.end)

    def _position(self, argument: str, stop: int | str) -> int:
        if not isinstance(stop, str):
            return checks.whole(argument, stop, 0, self.space.size - 1)
        names = self.names or []
        found = [at for at, name in enumerate(names) if name == stop] or [
            at for at, name in enumerate(names) if _loosely(name) == _loosely(stop)
        ]
        if len(found) == 1:
            return found[0]
        near = difflib.get_close_matches(stop, names[:10_000], n=1)
        hint = f"; did you mean {near[0]!r}?" if near and not found else ""
        raise ValueError(f"{argument} must name one stop, and {stop!r} names {len(found)}{hint}")


def _loosely(name: str) -> str:
    return clean(name.casefold())


def _of_points(points: Any, distance: str | None) -> Metric:
    allowed = [name for name in RULES if name != "matrix"]
    rule = RULES.index(checks.one_of("distance", distance or "euclidean", allowed))
    table = _table("points", points, MAX_CITIES)
    widths = (2,) if rule in (GEO, SPHERE) else (2, 3)
    if table.shape[1] not in widths:
        wanted = " or ".join(map(str, widths))
        raise ValueError(f"points must have {wanted} columns, not {table.shape[1]}")
    limits = [90, 360] if rule == SPHERE else [MAX_NUMBER] * table.shape[1]
    _require_within("points", table, np.negative(limits), np.array(limits))
    return Metric(rule, embed(table, rule))


def _of_matrix(matrix: Any) -> Metric:
    table = _table("matrix", matrix, MAX_MATRIX_CITIES)
    if table.shape[0] != table.shape[1]:
        raise ValueError(f"matrix must be square, not of shape {table.shape}")
    np.fill_diagonal(table, 0)
    roads = np.where(table == np.inf, 0, table)
    _require_within("matrix", roads, np.zeros(len(table)), np.full(len(table), MAX_NUMBER))
    return Metric(MATRIX, table)


def _table(name: str, rows: Any, most: int) -> Floats:
    try:
        table = np.asarray(rows)
    except ValueError:
        table = np.zeros(0)
    if table.ndim != 2 or table.dtype.kind not in "iuf" or not len(table):
        raise ValueError(f"{name} must be equal rows of numbers, not {checks.shown(rows)}")
    if len(table) > most:
        raise ValueError(f"{name} must have at most {most:,} rows, not {len(table):,}")
    return np.array(table, np.float64, order="C")


def _require_within(name: str, table: Floats, low: Floats, high: Floats) -> None:
    within = (table >= low) & (table <= high)
    if not within.all():
        row, column = np.unravel_index(np.argmin(within), within.shape)
        raise ValueError(
            f"{name}[{row}, {column}] must be from {low[column]:g} to {high[column]:g},"
            f" not {table[row, column]}"
        )
