"""Real genes in their own units, with bounds that the search never meets.

A point may lie a margin beyond each bound. Within a margin of the bound, on either side, a parabola
gives the gene, so that an optimum on the bound is a smooth minimum.
"""

import math
from typing import NamedTuple

import numpy as np

from gamete.algorithms.protocol.search import Task
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.kernels import inline, kernel


class Coordinates(NamedTuple):
    """One entry a gene.

    Attributes:
        low, high: Its bounds, or their logarithms.
        unit: The size of a large step.
        logs: The genes with `log=True`; `log_bounds` has their bounds as they were given.
    """

    low: Floats
    high: Floats
    margin: Floats
    unit: Floats
    logs: Ints
    log_bounds: Floats


def is_all_real(task: Task) -> bool:
    spaces = (part.space for part in task.layout.parts)
    return all(s.scale and not (s.scale.whole or s.sums_to_one) for s in spaces)


def new_coordinates(task: Task) -> Coordinates:
    """The coordinates of a task for which `is_all_real` holds."""
    scales = [scale for part in task.layout.parts if (scale := part.space.scale)]
    sizes = [len(scale.low) for scale in scales]
    bounds = np.hstack([(scale.low, scale.high) for scale in scales])
    logs = np.flatnonzero(np.repeat([scale.log for scale in scales], sizes))
    log_bounds = np.ascontiguousarray(bounds[:, logs].T)
    bounds[:, logs] = np.log(bounds[:, logs])
    width = bounds[1] - bounds[0]
    unit = np.where(np.isfinite(width), width / 4, 1.0)
    if len(task.initial):
        guess = task.initial[0].view(np.float64).copy()
        guess[logs] = 1.0
        unit = np.minimum(_magnitudes(guess, sizes), width / 4)
    margin = np.maximum(np.minimum(unit, width / 10), 1e-300)
    return Coordinates(bounds[0], bounds[1], margin, unit, logs, log_bounds)


def _magnitudes(guess: Floats, sizes: list[int]) -> Floats:
    """For each gene, the typical size of its part. One random weight says little about itself."""
    overall = 1.5 * np.median(np.abs(guess[guess != 0])) if guess.any() else 1.0
    means = np.add.reduceat(np.abs(guess), np.cumsum([0, *sizes[:-1]])) / sizes
    return np.repeat(np.where(means > 0, np.maximum(1.25 * means, overall / 4), overall), sizes)


@inline
def _inward(beyond: float, margin: float) -> float:
    """How far inside its bound a gene is, for a point so far from the margin's outer edge."""
    return beyond - margin if beyond > 2 * margin else beyond * (0.25 * beyond / margin)


@inline
def to_genes(coordinates: Coordinates, row: Floats) -> None:
    """Turn a point into genes, in place."""
    for gene in range(len(row)):
        low, high, margin = coordinates.low[gene], coordinates.high[gene], coordinates.margin[gene]
        value = row[gene]
        if value < low + margin:
            row[gene] = min(low + _inward(abs(value - low + margin), margin), high)
        elif value > high - margin:
            row[gene] = max(high - _inward(abs(high - value + margin), margin), low)
    for index, gene in enumerate(coordinates.logs):
        low, high = coordinates.log_bounds[index, 0], coordinates.log_bounds[index, 1]
        row[gene] = min(max(math.exp(row[gene]), low), high)


@kernel
def place(coordinates: Coordinates, point: Floats, row: Floats) -> None:
    """Write the genes of a point."""
    for gene in range(len(row)):
        row[gene] = point[gene]
    to_genes(coordinates, row)


def locate(coordinates: Coordinates, genes: Words) -> Floats:
    """The point of a row of genes."""
    low, high, margin, _, logs, _ = coordinates
    point = genes.view(np.float64).copy()
    point[logs] = np.log(point[logs])
    for bound, side in (low, 1), (high, -1):
        inside = np.maximum(side * (point - bound), 0)
        near = np.flatnonzero(inside < margin)
        beyond = 2 * np.sqrt(inside[near]) * np.sqrt(margin[near])
        point[near] = bound[near] + side * (beyond - margin[near])
    return point
