"""The cells into which descriptors sort solutions: a grid, or Voronoi cells for many."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gamete.core import checks
from gamete.core.random import uniform, word
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import inline, kernel, routine
from gamete.jit.records import Count

MAX_DESCRIPTORS = 100
MAX_CELLS = 1_000_000
MAX_ARCHIVE_WORDS = 2**28
#: So many descriptors, if their grid would pass the limit, get so many Voronoi cells.
MANY_DESCRIPTORS, VORONOI_CELLS = 4, 2000
_DRAWS_A_SITE = 20


@dataclass(frozen=True)
class Bins:
    """`count` equal intervals from `low` to `high`, for one descriptor.

    An interval includes its lower end. A value beyond either end counts for the nearest interval.
    """

    low: float
    high: float
    count: int

    def __post_init__(self) -> None:
        low = checks.number("low", self.low)
        checks.number("high - low", checks.number("high", self.high, low, above=True) - low)
        checks.whole("count", self.count, 1, MAX_CELLS)


def checked_bins(descriptors: Any, words: int) -> dict[str, Bins]:
    """The keyword `descriptors`, for solutions of so many words."""
    if not isinstance(descriptors, Mapping) or not all(
        isinstance(name, str) and isinstance(bins, Bins) for name, bins in descriptors.items()
    ):
        raise TypeError(
            'descriptors must be a dict such as {"width": gm.Bins(0, 1, 20)},'
            f" not {checks.shown(descriptors)}"
        )
    checks.whole("the number of descriptors", len(descriptors), 1, MAX_DESCRIPTORS)
    count = cell_count(descriptors)
    if count > MAX_CELLS:
        raise ValueError(
            f"descriptors make {count:,} cells, and the limit is {MAX_CELLS:,}: give fewer bins"
        )
    if count * words > MAX_ARCHIVE_WORDS:
        raise ValueError(
            f"descriptors make {count:,} cells, and the limit for solutions of this size is"
            f" {MAX_ARCHIVE_WORDS // words:,}: give fewer bins"
        )
    return dict(descriptors)


def is_grid(bins: Mapping[str, Bins]) -> bool:
    return len(bins) < MANY_DESCRIPTORS or _grid_size(bins) <= MAX_CELLS


def cell_count(bins: Mapping[str, Bins]) -> int:
    return _grid_size(bins) if is_grid(bins) else VORONOI_CELLS


def _grid_size(bins: Mapping[str, Bins]) -> int:
    return math.prod(int(own.count) for own in bins.values())


class Cells(NamedTuple):
    """What kernels need to find a cell, and the slots that the filled ones have been given.

    Attributes:
        low, width, counts: Those of each descriptor's bins.
        sites: The centre of each Voronoi cell, as a column, in units of bins. A grid has none.
        slots: For each cell, its slot plus one. Slots are handed out from 0, as cells are filled.
    """

    low: Floats
    width: Floats
    counts: Floats
    sites: Floats
    squares: Floats  # Scratch.
    slots: Ints
    filled: Count


def new_cells(context: Context, bins: Mapping[str, Bins]) -> Cells:
    table = [(own.low, own.high - own.low, own.count) for own in bins.values()]
    low, width, counts = np.array(table, np.float64).T.copy()
    sites = np.zeros((len(bins), 0)) if is_grid(bins) else _sites(tuple(counts))
    slots = context.array("slots", cell_count(bins), np.int64)
    filled = context.record("filled", Count())
    return Cells(low, width, counts, sites, np.zeros(sites.shape[1]), slots, filled)


@inline
def in_bins(cells: Cells, descriptors: Floats, axis: int) -> float:
    """How many bins one descriptor lies above its lowest value."""
    # The product comes first, so that whole numbers fall in their bins exactly.
    place = (descriptors[axis] - cells.low[axis]) * cells.counts[axis] / cells.width[axis]
    return float(min(max(place, 0.0), cells.counts[axis]))


@inline
def cell_of(cells: Cells, descriptors: Floats) -> int:
    """A grid's cells are numbered as the items of an array with an axis for each descriptor."""
    if len(cells.squares):
        return _nearest_site(cells, descriptors)
    cell = 0
    for axis in range(len(descriptors)):
        count = int(cells.counts[axis])
        cell = cell * count + min(int(in_bins(cells, descriptors, axis)), count - 1)
    return cell


@inline
def slot_of(cells: Cells, descriptors: Floats) -> tuple[int, bool]:
    """The slot of these descriptors' cell, and whether it has only now been given one."""
    cell, filled = np.uint64(cell_of(cells, descriptors)), cells.filled
    is_new = cells.slots[cell] == 0
    if is_new:
        filled.count += 1
        cells.slots[cell] = filled.count
    return cells.slots[cell] - 1, is_new


@routine
def _nearest_site(cells: Cells, descriptors: Floats) -> int:
    squares = cells.squares
    for site in range(len(squares)):
        squares[site] = 0.0
    for axis in range(len(descriptors)):
        _add_squares(cells.sites[axis], in_bins(cells, descriptors, axis), squares)
    return _lowest(squares)


@inline
def _add_squares(coordinates: Floats, place: float, squares: Floats) -> None:
    for site in range(len(squares)):
        squares[site] += (coordinates[site] - place) ** 2


@inline
def _lowest(squares: Floats) -> int:
    nearest, least = 0, math.inf
    for site in range(len(squares)):
        if squares[site] < least:
            nearest, least = site, squares[site]
    return nearest


@lru_cache(maxsize=4)
def _sites(counts: tuple[float, ...]) -> Floats:
    sites = np.zeros((len(counts), VORONOI_CELLS))
    _spread(np.array(counts), sites, np.zeros(VORONOI_CELLS), np.zeros(VORONOI_CELLS))
    return sites


@kernel
def _spread(counts: Floats, sites: Floats, members: Floats, squares: Floats) -> None:
    """Online k-means of uniform points. The draws are fixed, so all runs have the same cells."""
    for draw in range(_DRAWS_A_SITE * len(members)):
        stream, site = word(np.uint64(0), draw), draw
        if draw >= len(members):
            for other in range(len(squares)):
                squares[other] = 0.0
            for axis in range(len(counts)):
                _add_squares(sites[axis], counts[axis] * uniform(stream, axis), squares)
            site = _lowest(squares)
        members[site] += 1
        for axis in range(len(counts)):
            offset = counts[axis] * uniform(stream, axis) - sites[axis, site]
            sites[axis, site] += offset / members[site]
