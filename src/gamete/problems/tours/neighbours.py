"""Each node's neighbours, which are the only ones that a search tries to join it to.

They are its nearest, and the nearest in each quadrant round it, however far. Without those, no
list would lead out of a tight cluster.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.steps import step
from gamete.problems.tours.distances import MATRIX, Metric
from gamete.problems.tours.graph import Graph, cost

WIDTH = 10
NEAREST = WIDTH - 4  # These first slots are never given up to a quadrant.
_TRY_ALL_UP_TO = 5_000  # Below this, trying every pair is quicker than importing SciPy.
_PAIRS_A_CALL = 2**22  # Ctrl-C is seen between calls.
_THINNING = 8


class Neighbours(NamedTuple):
    """One row a node, nearest first. A short row ends with the node itself, at infinite cost."""

    nodes: Array
    costs: Floats


def find_neighbours(graph: Graph) -> Neighbours:
    size = len(graph.fixed)
    near, round_it = _none(size, WIDTH), _none(size, 4)
    plane = np.zeros((size, 2))
    plane[: len(graph.metric.table) << graph.split] = _flatten(graph.metric).repeat(
        1 + graph.split, 0
    )
    for nodes, candidates, is_sample in _candidates(graph, round_it):
        _keep_nearest.bind(graph, plane, nodes, candidates, is_sample, near, round_it)()

    # Those that are not listed yet take the last places.
    is_missing = (round_it.costs > near.costs[:, -1:]) & (round_it.costs < np.inf)
    ranks = np.argsort(np.where(is_missing, round_it.costs, -1), axis=1)
    for listed, found in zip(near, round_it, strict=True):
        taken = np.take_along_axis(found, ranks, 1)
        np.copyto(listed[:, NEAREST:], taken, where=np.take_along_axis(is_missing, ranks, 1))
    return near


def _none(size: int, width: int) -> Neighbours:
    nodes = np.arange(size, dtype=np.int32)[:, None].repeat(width, 1)
    return Neighbours(nodes, np.full((size, width), np.inf))


def _flatten(metric: Metric) -> Floats:
    """Two coordinates for each place. Those of a matrix come from three far-flung places."""
    table = metric.table
    if metric.rule != MATRIX:
        return table[:, np.argsort(np.ptp(table, axis=0))[1:]]
    west = table[np.argmax(table[0])]
    east = table[np.argmax(west)]
    north = table[np.argmax(np.minimum(west, east))]
    return np.column_stack([west**2 - east**2, 2 * north**2 - west**2 - east**2])


def _candidates(graph: Graph, round_it: Neighbours) -> Iterator[tuple[Ints, Ints, int]]:
    """Nodes, rows of candidates for them, and whether those are only a sample."""
    size, table = len(graph.fixed), graph.metric.table
    nodes = np.arange(size)
    if size <= _TRY_ALL_UP_TO or graph.metric.rule == MATRIX:
        for part in np.array_split(nodes, 1 + size * size // _PAIRS_A_CALL):
            yield part, nodes[None], 0
        return

    from scipy.spatial import KDTree

    # A node with an empty quadrant looks further, through thinner and thinner samples.
    nodes, stride = nodes[: len(table)], 1
    while len(nodes) and len(table) > stride:
        tree = KDTree(table[::stride])
        for part in np.array_split(nodes, 1 + len(nodes) * 100 // _PAIRS_A_CALL):
            found = stride * np.array(tree.query(table[part], min(WIDTH + 4, tree.n))[1], np.int64)
            if size > len(table) and stride == 1:
                found[:, -1] = size - 1  # The open end is in no tree.
            yield part, found, int(stride > 1)
        nodes, stride = nodes[np.isinf(round_it.costs[nodes]).any(axis=1)], stride * _THINNING


@step
def _keep_nearest(
    graph: Graph,
    plane: Floats,
    nodes: Ints,
    candidates: Ints,
    is_sample: int,
    near: Neighbours,
    round_it: Neighbours,
) -> None:
    """Insert candidates into the nodes' rows. One row of candidates may serve for all nodes."""
    width = candidates.shape[1]
    for entry in range(len(nodes)):
        node, row = nodes[entry], entry % len(candidates)
        # Each node starts elsewhere, so that among equal costs all do not choose the same few.
        for column in range(node % width - width, node % width):
            other = candidates[row, column]
            length = cost(graph, node, other)
            x, y = plane[other, 0] - plane[node, 0], plane[other, 1] - plane[node, 1]
            quadrant = 2 * (x + 0.01 * y > 0) + (y > 0.01 * x)  # Askew, as grids lie on the axes.
            if 0 < length < round_it.costs[node, quadrant] and other != node:
                round_it.nodes[node, quadrant], round_it.costs[node, quadrant] = other, length
            if length < near.costs[node, WIDTH - 1] and other != node and not is_sample:
                slot = WIDTH - 1
                while slot and length < near.costs[node, slot - 1]:
                    near.nodes[node, slot] = near.nodes[node, slot - 1]
                    near.costs[node, slot] = near.costs[node, slot - 1]
                    slot -= 1
                near.nodes[node, slot], near.costs[node, slot] = other, length
