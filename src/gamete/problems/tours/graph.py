"""Every kind of tour as one kind: a closed, symmetric tour of nodes, some of whose edges are fixed.

An open path gets one more node, at no distance from any other. In an asymmetric problem a city is
two nodes, an entrance and an exit, joined by a fixed edge (Jonker and Volgenant, 1983). A crowd of
cities at one point is one node, since they would fill each other's neighbour lists. A missing
road is longer than any tour without one.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from gamete.jit.arrays import Array, Ints
from gamete.jit.kernels import inline, routine
from gamete.problems.tours.distances import (
    MATRIX,
    ROUNDED,
    Metric,
    Route,
    distance,
    is_fixed,
    rounded_distance,
)

_CROWD = 4

#: Nodes are stored in 32 bits. Kernels widen them, so that each function is compiled only once.
wide = cast(Callable[[Any], int], np.int64)


class Graph(NamedTuple):
    """The costs of edges.

    Attributes:
        metric: Of the places. A place beyond its table is the open end.
        split: 1 where place p is nodes 2p and 2p + 1, and 0 where it is node p.
        fixed: Each node's partners in fixed edges, then -1.
        is_plain: Whether the rule is ROUNDED, and there is nothing else to consider.
    """

    metric: Metric
    split: int
    fixed: Array
    is_plain: int


class NodeMap(NamedTuple):
    """How nodes stand for cities.

    Attributes:
        city_of: The first city of each node, or -1.
        twin: For each city, the next of the same node, or -1.
        lead, follow: An order of cities begins at `lead`, and heads for `follow` if it is not -1.
        last: The node that it ends at, or -1 for any.
        head: In an open path, the first node of the chain of fixed edges that has `lead`.
    """

    node_of: Array
    city_of: Array
    twin: Array
    lead: int
    follow: int
    last: int
    head: int


class Network(NamedTuple):
    """A tour as the searches see it."""

    route: Route
    graph: Graph
    node_map: NodeMap


@inline
def cost(graph: Graph, a: int, b: int) -> float:
    """NaN for an edge that a search may neither add nor remove, so no move with it ever wins."""
    if graph.is_plain:
        return rounded_distance(graph.metric.table, a, b)
    return _any_cost(graph.metric, graph.split, graph.fixed, a, b)


@routine
def _any_cost(metric: Metric, split: int, fixed: Array, a: int, b: int) -> float:
    if is_fixed(fixed, a, b) or (split and (a ^ b) & 1 == 0):
        return math.nan
    return _leg(metric, split, a, b)


@inline
def _leg(metric: Metric, split: int, a: int, b: int) -> float:
    leaving, entering = (b >> 1, a >> 1) if split & b else (a >> split, b >> split)
    if leaving == len(metric.table) or entering == len(metric.table):
        return 0.0
    return distance(metric, leaving, entering)


@routine
def length_of(graph: Graph, order: Array) -> float:
    """The length of a tour of nodes, with its fixed edges."""
    total, a = 0.0, wide(order[-1])
    for place in range(len(order)):
        b = wide(order[place])
        if a >> graph.split != b >> graph.split:
            total += _leg(graph.metric, graph.split, a, b)
        a = b
    return total


def new_network(metric: Metric, route: Route, end: int) -> Network:
    count = len(metric.table)
    split = int(metric.rule == MATRIX and not np.array_equal(metric.table, metric.table.T))
    cities, new_place = np.arange(count), np.ones(count, bool)
    if metric.rule != MATRIX:
        cities, new_place = _places(metric.table, route, end)
        metric = Metric(metric.rule, metric.table[cities[new_place]])
    elif (is_missing := metric.table == math.inf).any():
        longer_than_any_tour = 1 + 2 * np.where(is_missing, 0, metric.table).max(axis=1).sum()
        metric = Metric(MATRIX, np.where(is_missing, longer_than_any_tour, metric.table))
    places = len(metric.table)
    node_of, twin = np.zeros(count, np.int32), np.full(count, -1, np.int32)
    node_of[cities] = (np.cumsum(new_place) - 1) << split
    twin[cities[:-1]] = np.where(new_place[1:], -1, cities[1:])
    city_of = np.full((places + 1 - route.closed) << split, -1, np.int32)
    city_of[node_of[cities[new_place]]] = cities[new_place]

    lead = int(node_of[max(route.start, 0)]) if route.closed else places << split
    follow = lead + 1 if split else -1
    edges = [(node, node + 1) for node in range(0, split * len(city_of), 2)]
    for a, slot in np.argwhere(route.fixed >= 0).tolist():
        edges.append((node_of[a] + split, node_of[route.fixed[a, slot]]))
    if route.start >= 0 and not route.closed:
        edges.append((lead + split, node_of[route.start]))
        follow = follow if split else int(node_of[route.start])
    if end >= 0:
        edges.append((node_of[end] + split, lead))
    fixed = np.full((len(city_of), 2), -1, np.int32)
    for a, b in [*edges, *(edge[::-1] for edge in edges)]:
        if b not in fixed[a]:
            fixed[a, int(fixed[a, 0] >= 0)] = b
    is_plain = int(metric.rule == ROUNDED and route.closed and not edges)
    last = int(node_of[end]) + split if end >= 0 else -1
    node_map = NodeMap(node_of, city_of, twin, lead, follow, last, _far_end(fixed, lead, last))
    return Network(route, Graph(metric, split, fixed, is_plain), node_map)


def _far_end(fixed: Array, node: int, towards: int) -> int:
    """Where a chain of fixed edges ends, from a node towards one of its partners or -1."""
    while towards >= 0:
        node, towards = towards, int(fixed[towards, int(fixed[towards, 0] == node)])
    return node


def _places(points: Array, route: Route, end: int) -> tuple[Ints, Array]:
    """The cities along a Z-curve, which keeps neighbours close in memory; and where nodes begin."""
    cells = ((points - points.min(0)) / (np.ptp(points, axis=0).max() or 1) * 1023).astype(np.int64)
    curve = sum((cells >> bit & 1) @ [1, 2, 4] << 3 * bit for bit in range(10))
    alone = route.fixed[:, 0] >= 0
    alone[[max(route.start, 0), max(end, 0)]] = True
    cities = np.lexsort(np.vstack([alone, points.T, curve]))
    differs = np.diff(points[cities], axis=0, prepend=np.nan).any(axis=1) | alone[cities]
    group = np.cumsum(differs)
    return cities, differs | (np.bincount(group)[group] < _CROWD)


@inline
def append_chain(fixed: Array, node: int, order: Array, position: Array, count: int) -> int:
    """Put a node at order[count], then those that fixed edges tie to it. Return the new count."""
    previous = -1
    while node >= 0:
        order[count], position[node] = node, count
        count += 1
        previous, node = node, fixed[node, int(fixed[node, 0] == previous)]
    return count


@routine
def read_order(cities: Ints, network: Network, order: Array, position: Array) -> None:
    """An order of cities as a tour of nodes. Fixed edges that it lacks are put in."""
    route, fixed, node_map = network.route, network.graph.fixed, network.node_map
    for node in range(len(position)):
        position[node] = -1
    count = begin = 0
    if route.closed:
        while begin < len(cities) - 1 and is_fixed(route.fixed, cities[begin - 1], cities[begin]):
            begin += 1
    else:
        count = append_chain(fixed, node_map.head, order, position, 0)
        while route.start >= 0 and cities[begin] != route.start:
            begin += 1
    for place in range(begin - len(cities), begin):
        node = wide(node_map.node_of[cities[place]])
        if position[node] < 0 and fixed[node, 1] < 0:
            count = append_chain(fixed, node, order, position, count)


@routine
def write_order(order: Array, lead_at: int, node_map: NodeMap, cities: Ints) -> None:
    """A tour of nodes as an order of cities. `lead_at` is where `node_map.lead` is in it."""
    size, count = len(order), 0
    backward = order[lead_at - 1] == node_map.follow or order[lead_at + 1 - size] == node_map.last
    # A negative place counts from the end, so neither direction has to wrap.
    place, step = (lead_at, -1) if backward else (lead_at - size, 1)
    for _ in range(size):
        city = node_map.city_of[np.uint64(order[place])]
        while city >= 0:
            cities[np.uint64(count)] = city
            count += 1
            city = node_map.twin[np.uint64(city)]
        place += step
