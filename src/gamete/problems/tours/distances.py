"""The distance between two cities, and the length of a tour. Rules from TSPLIB (Reinelt, 1991)."""

import math
from typing import NamedTuple

import numpy as np

from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import arithmetic, inline, routine

RULES = ("rounded", "matrix", "euclidean", "ceiling", "att", "geo", "sphere", "manhattan", "max")
ROUNDED, MATRIX, EUCLIDEAN, CEILING, ATT, GEO, SPHERE, MANHATTAN, MAX = range(len(RULES))

EARTH_KILOMETRES = 6371.0088  # The mean radius.
_TSPLIB_KILOMETRES, _TSPLIB_PI = 6378.388, 3.141592


class Metric(NamedTuple):
    """A rule and its table: the matrix, or else a row of x, y and z for each city."""

    rule: int
    table: Floats


class Route(NamedTuple):
    """What a tour must do.

    Attributes:
        start: The first city, or -1 for any.
        closed: Whether it returns to the first city.
        fixed: For each city, up to two that it must lead to, then -1.
        fixed_count: How many legs must be such.
    """

    start: int
    closed: int
    fixed: Array
    fixed_count: int


def embed(points: Floats, rule: int) -> Floats:
    """Points in three dimensions. On the globe they are unit vectors, so no leg needs a cosine."""
    if rule not in (GEO, SPHERE):
        return np.ascontiguousarray(np.pad(points, ((0, 0), (0, 3 - points.shape[1]))))
    angles = np.radians(points)
    if rule == GEO:
        degrees = np.trunc(points)
        angles = _TSPLIB_PI * (degrees + 5.0 * (points - degrees) / 3.0) / 180.0
    latitude, longitude = angles.T
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


@inline
def offsets(table: Floats, a: int, b: int) -> tuple[float, float, float]:
    first, second = np.uint64(a), np.uint64(b)
    return (
        table[first, 0] - table[second, 0],
        table[first, 1] - table[second, 1],
        table[first, 2] - table[second, 2],
    )


@inline
def rounded_distance(table: Floats, a: int, b: int) -> float:
    x, y, z = offsets(table, a, b)
    return float(np.floor(math.sqrt(x * x + y * y + z * z) + 0.5))


@inline
def distance(metric: Metric, a: int, b: int) -> float:
    """From city a to city b."""
    rule, table = metric
    if rule == ROUNDED:
        return rounded_distance(table, a, b)
    if rule == MATRIX:
        return float(table[a, b])
    x, y, z = offsets(table, a, b)
    squared = x * x + y * y + z * z
    if rule == EUCLIDEAN:
        return math.sqrt(squared)
    if rule <= ATT:
        return float(np.ceil(math.sqrt(squared / 10.0 if rule == ATT else squared)))
    if rule <= SPHERE:
        sine = math.sqrt(squared) / 2
        angle = 2 * math.asin(sine) if sine < 1 else math.pi
        if rule == SPHERE:
            return EARTH_KILOMETRES * angle
        return float(np.floor(_TSPLIB_KILOMETRES * angle + 1.0))
    x, y, z = math.fabs(x), math.fabs(y), math.fabs(z)
    longest = x if x > y else y
    return float(
        np.floor((x + y + z if rule == MANHATTAN else z if z > longest else longest) + 0.5)
    )


@inline
def is_fixed(fixed: Array, a: int, b: int) -> bool:
    return bool((fixed[a, 0] == b) | (fixed[a, 1] == b))


@arithmetic
def _rounded_length(order: Ints, table: Floats) -> float:
    """Whole numbers have one sum in any order, so this loop may be vectorised."""
    total = rounded_distance(table, order[-1], order[0])
    for place in range(len(order) - 1):
        total += rounded_distance(table, order[np.uint64(place)], order[np.uint64(place + 1)])
    return total


@routine
def tour_length(order: Ints, metric: Metric, route: Route) -> float:
    """The sum of the legs, or infinity if a fixed edge is not among them."""
    if metric.rule == ROUNDED and route.closed and not route.fixed_count:
        return _rounded_length(order, metric.table)
    total, fixed_legs, a = 0.0, 0, order[-1]
    first = order[0] if route.start < 0 else route.start
    for place in range(len(order)):
        b = order[place]
        if a != b and (route.closed or b != first):
            total += distance(metric, a, b)
            if route.fixed_count:
                fixed_legs += is_fixed(route.fixed, a, b)
        a = b
    return total if fixed_legs >= route.fixed_count else math.inf


@routine
def length_to_end(order: Ints, metric: Metric, route: Route, end: int) -> float:
    """The same for an open route that takes `end` last, wherever the order has it."""
    size, total, fixed_legs, a, first = len(order), 0.0, 0, -1, 0
    while route.start >= 0 and order[first] != route.start:
        first += 1
    for place in range(size + 1):
        b = end if place == size else order[first + place - size]
        if b != end or place == size:
            if a >= 0:
                total += distance(metric, a, b)
                fixed_legs += is_fixed(route.fixed, a, b)
            a = b
    return total if fixed_legs >= route.fixed_count else math.inf
