"""The travelling-salesman problem."""

import difflib
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gamete.algorithms.protocol.search import Algorithm
from gamete.core import checks
from gamete.jit.arrays import Floats, Ints
from gamete.problems.problem import Problem
from gamete.problems.tours.distances import GEO, MATRIX, RULES, SPHERE, Metric, embed, tour_length
from gamete.problems.tours.graph import Graph, Legend, new_graph
from gamete.problems.tours.neighbours import Neighbours, find_neighbours
from gamete.problems.tours.routes import new_route
from gamete.run.settings import Keywords
from gamete.spaces.orders import Permutation

MAX_CITIES, MAX_MATRIX_CITIES = 1_000_000, 10_000
MAX_NUMBER = 1e15

# Keywords that must see every child, while EAX shows the run only its best.
_ON_EVERY_CHILD = ("repair", "valid", "noisy", "dynamic", "asynchronous")


class Tour(Problem):
    """The shortest way to visit every city once. A solution is an order of their positions.

    Args:
        points: One row a city, of two or three coordinates.
        matrix: Instead of points: `matrix[a, b]` is the cost from a to b. The diagonal is unused.
        distance: For points: "euclidean" (the default); "sphere", for latitude and longitude in
            degrees, in kilometres; or one of TSPLIB's rules, which give whole numbers: "rounded",
            "ceiling", "att", "geo", "manhattan" or "max".
        names: One for each city.
        start: The name or the position of the first city. An order is read from there, and round.
        open: Whether the route ends at its last city, instead of returning.
        fixed: Pairs of positions that must be neighbours; in an asymmetric problem, in that order.
            A tour without one of them has infinite length.
    """

    def __init__(
        self,
        points: ArrayLike | None = None,
        *,
        matrix: ArrayLike | None = None,
        distance: str | None = None,
        names: Iterable[object] | None = None,
        start: int | str | None = None,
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
        closed = not checks.flag("open", open)
        first = -1 if start is None else self._position(start)
        self.route = new_route(len(table), first, closed, fixed, not self.is_symmetric)

    def __repr__(self) -> str:
        return f"<Tour of {self.space.size:,} cities>"

    def kernel(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return tour_length, (self.metric, self.route)

    @cached_property
    def network(self) -> tuple[Graph, Legend, Neighbours]:
        """The problem as the searches see it."""
        graph, legend = new_graph(self.metric, self.route)
        return graph, legend, find_neighbours(graph)

    def require_space(self, part: object, space: object) -> None:
        """Refuse to let a part that is built on this tour work on another space."""
        if space != self.space:
            raise TypeError(f"{type(part).__name__} serves its tour's {self.space}, not {space}")

    def algorithm(self, limits: Keywords) -> Algorithm:
        # The searches import this module, and only one of them is needed.
        if any(limits.get(name) for name in _ON_EVERY_CHILD):
            from gamete.algorithms.ga import GA
            from gamete.problems.tours.local_search import OrOpt

            return GA(improve=OrOpt(self))
        from gamete.problems.tours.eax.algorithm import EAX

        return EAX(self)

    def default_stopping(self) -> Keywords:
        return {"patience": 200}

    def visits(self, solution: Any) -> Ints:
        """A solution's positions in the order of travel, which begins at `start`."""
        order: Ints = self.checked(solution)
        return np.roll(order, -np.argmax(order == self.route.start))

    def report(self, solution: Any) -> dict[str, Any]:
        order = self.visits(solution).tolist()
        names = {"names": [self.names[city] for city in order]} if self.names else {}
        return {"solution": order, **names}

    def describe(self, solution: Any) -> str:
        order = self.visits(solution).tolist()
        stops = [self.names[city] if self.names else str(city) for city in order]
        shown = [stop if stop.isprintable() else repr(stop) for stop in stops]
        return "route: " + " > ".join(shown + shown[: self.route.closed])

    def writer(self, path: Path) -> Callable[[Any], str]:
        from gamete.problems.tours.writing import choose_writer

        return choose_writer(self, path)

    def _position(self, start: int | str) -> int:
        if not isinstance(start, str):
            return checks.whole("start", start, 0, self.space.size - 1)
        names = self.names or []
        found = [at for at, name in enumerate(names) if name == start] or [
            at for at, name in enumerate(names) if _loosely(name) == _loosely(start)
        ]
        if len(found) == 1:
            return found[0]
        near = difflib.get_close_matches(start, names[:10_000], n=1)
        hint = f"; did you mean {near[0]!r}?" if near and not found else ""
        raise ValueError(f"start must name one stop, and {start!r} names {len(found)}{hint}")


def require_tour(tour: object) -> None:
    if not isinstance(tour, Tour):
        raise TypeError(f"tour must be a gm.problems.Tour, not {checks.shown(tour)}")


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().casefold())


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
    _require_within("matrix", table, np.zeros(len(table)), np.full(len(table), MAX_NUMBER))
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
