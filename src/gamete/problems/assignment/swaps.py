"""The change in cost of every swap of two facilities, kept up to date in O(n²) a swap.

This is Taillard's table (1991), laid out so that its loops are long and vectorise: the swap of
facilities i and (i + d + 1) % n is at [d, i].
"""

from typing import NamedTuple

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import arithmetic, inline, routine


class Swaps(NamedTuple):
    """The matrices, without their diagonals, and a solution with its tables.

    Attributes:
        flows, distances: Two layers, the matrix and its transpose, or one if either is symmetric.
        diagonals: Those of the flows and of the distances.
        share: [i, s] is the cost that facility i would bear on site s, were no other to move.
        banned: [i, s] is the iteration until which facility i may not return to site s.
        change, free_at: For each swap, what it adds to the cost, and when it is allowed.
        vectors: Scratch rows, each twice as long as a solution.
    """

    flows: Floats
    distances: Floats
    diagonals: Floats
    sites: Ints
    share: Floats
    banned: Ints
    change: Floats
    free_at: Ints
    vectors: Floats


def new_swaps(context: Context, flows: Floats, distances: Floats) -> Swaps:
    size, diagonals = len(flows), np.array([flows.diagonal(), distances.diagonal()])
    a, b = flows - np.diag(diagonals[0]), distances - np.diag(diagonals[1])
    if np.array_equal(b, b.T):
        layers = [a + a.T], [b]
    elif np.array_equal(a, a.T):
        layers = [a], [b + b.T]
    else:
        layers = [a, a.T], [b, b.T]
    return Swaps(
        np.array(layers[0], order="C"),
        np.array(layers[1], order="C"),
        diagonals,
        context.array("sites", size, np.int64),
        context.array("share", (size, size)),
        context.array("banned", (size, size), np.int32),
        context.array("change", (size // 2, size)),
        context.array("free_at", (size // 2, size), np.int32),
        np.zeros((3, 2 * size)),
    )


@arithmetic
def _add_product(table: Floats, column: Floats, row: Floats) -> None:
    for index in range(len(table)):
        line, factor = table[index], column[index]
        if factor:
            for place in range(len(line)):
                line[place] += factor * row[place]


@inline
def begin(swaps: Swaps, sites: Ints) -> None:
    """Take up a solution. `add_facility` must follow for each facility, and then `rescore`."""
    for facility in range(len(sites)):
        swaps.sites[facility] = sites[facility]
        for site in range(len(sites)):
            swaps.share[facility, site] = swaps.diagonals[0, facility] * swaps.diagonals[1, site]
            swaps.banned[facility, site] = 0


@inline
def add_facility(swaps: Swaps, facility: int) -> None:
    for layer in range(len(swaps.flows)):
        site = swaps.sites[facility]
        _add_product(swaps.share, swaps.flows[layer, facility], swaps.distances[layer, site])


@routine
def rescore(swaps: Swaps, a: int) -> None:
    """Work out afresh every swap of one facility."""
    share, size, here = swaps.share, np.uint64(len(swaps.sites)), np.uint64(swaps.sites[a])
    one, own = np.uint64(1), np.uint64(a)  # Unsigned indices need no test for a negative.
    for ahead in range(one, size):
        other = own + ahead - size if own + ahead >= size else own + ahead
        there = np.uint64(swaps.sites[other])
        change = (share[own, there] - share[other, there]) + (share[other, here] - share[own, here])
        flow = distance = 0.0
        for layer in range(len(swaps.flows)):
            flow += swaps.flows[layer, own, other]
            distance += swaps.distances[layer, here, there]
        change += flow * distance * (3 - len(swaps.flows))
        free_at = min(swaps.banned[own, there], swaps.banned[other, here])
        if ahead + ahead <= size:
            swaps.change[ahead - one, own], swaps.free_at[ahead - one, own] = change, free_at
        if ahead + ahead >= size:
            gap = size - ahead - one
            swaps.change[gap, other], swaps.free_at[gap, other] = change, free_at


@arithmetic
def _shift_changes(change: Floats, flows: Floats, distances: Floats) -> None:
    for gap in range(len(change)):
        line, far_flows, far_distances = change[gap], flows[gap + 1 :], distances[gap + 1 :]
        for a in range(len(line)):
            line[a] += (flows[a] - far_flows[a]) * (far_distances[a] - distances[a])


@inline
def swap(swaps: Swaps, a: int, b: int) -> None:
    sites, size = swaps.sites, len(swaps.sites)
    flows, by_site, by_facility = swaps.vectors[0], swaps.vectors[1], swaps.vectors[2]
    here, there = sites[a], sites[b]
    for layer in range(len(swaps.flows)):
        for index in range(size):
            flows[index] = swaps.flows[layer, a, index] - swaps.flows[layer, b, index]
            by_site[index] = swaps.distances[layer, there, index]
            by_site[index] -= swaps.distances[layer, here, index]
        for index in range(size):
            flows[size + index] = flows[index]
            by_facility[index] = by_facility[size + index] = by_site[sites[index]]
        _add_product(swaps.share, flows, by_site)
        _shift_changes(swaps.change, flows, by_facility)
    sites[a], sites[b] = there, here
    rescore(swaps, a)
    rescore(swaps, b)


@inline
def _offer(change: float, free_at: int, iteration: int, aspiration: float) -> float:
    # A swap that changes nothing is most often of two like facilities, and wastes an iteration.
    is_allowed = ((free_at <= iteration) & (change != 0)) | (change < aspiration)
    return change if is_allowed else np.inf


@inline
def best_swap(swaps: Swaps, iteration: int, aspiration: float) -> tuple[int, int]:
    """The place in the table of the best swap that is free or below `aspiration`, or (-1, -1)."""
    lowest = swaps.vectors[0, : len(swaps.sites)]
    for a in range(len(lowest)):
        lowest[a] = np.inf
    for gap in range(len(swaps.change)):
        changes, free_at = swaps.change[gap], swaps.free_at[gap]
        for a in range(len(lowest)):
            lowest[a] = min(lowest[a], _offer(changes[a], free_at[a], iteration, aspiration))
    best, least = -1, np.inf
    for a in range(len(lowest)):
        if lowest[a] < least:
            best, least = a, lowest[a]
    for gap in range(len(swaps.change) if best >= 0 else 0):
        if (
            _offer(swaps.change[gap, best], swaps.free_at[gap, best], iteration, aspiration)
            == least
        ):
            return gap, best
    return -1, -1
