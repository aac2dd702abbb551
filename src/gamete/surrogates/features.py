"""Solutions as points, so that alike solutions lie near each other."""

from typing import Any

import numpy as np

from gamete.jit.arrays import Array, Floats, Words
from gamete.spaces.bits import Bits
from gamete.spaces.choice import Choice
from gamete.spaces.layout import Decoder, Layout
from gamete.spaces.numbers import Numbers
from gamete.spaces.orders import DistinctItems, Permutation, Subset
from gamete.spaces.space import Space

MAX_FEATURES = 400
_OPTION = 0.5  # Two options differ in two features, and so are 0.7 of a whole range apart.


def feature_count(layout: Layout) -> int | None:
    """The number of coordinates, or None if some part has no place in a model."""
    total = 0
    for part in layout.parts:
        space = part.space
        if not isinstance(space, Numbers | Bits | Choice | Permutation | Subset):
            return None
        total += space.count if isinstance(space, Subset) else space.size
        total += space.size * (space.count - 1) if isinstance(space, Choice) else 0
    return total


class Features:
    """Gives up to `capacity` gene rows their coordinates, from 0 to 1.

    All parts are converted together, since a dict may have hundreds.
    """

    def __init__(self, layout: Layout, capacity: int) -> None:
        self._genes = np.zeros((capacity, layout.words), np.uint64)
        self._decoder = Decoder(layout, self._genes, capacity)
        spaces = self._spaces = [part.space for part in layout.parts]
        tables = list(map(_describe, spaces))
        widths = [space.count if isinstance(space, Subset) else space.size for space in spaces]
        self._parts = np.repeat(np.arange(len(spaces)), [table.shape[1] for table in tables])
        gene, option, self._low, self._width, log, self._absent = np.concatenate(tables, axis=1)
        self._sources = gene.astype(np.int64) + np.cumsum([0, *widths])[self._parts]
        self._logs, self._choices = np.flatnonzero(log), np.flatnonzero(option >= 0)
        self._options, self._is_conditional = option[self._choices], any(s.when for s in spaces)
        self._values = [buffer.reshape(capacity, -1) for buffer in self._decoder.buffers]
        self._items = [at for at, space in enumerate(spaces) if isinstance(space, DistinctItems)]

    def __call__(self, genes: Words) -> Floats:
        count, decoder = len(genes), self._decoder
        self._genes[:count] = genes
        decoder.decode(0, count)
        columns = [values[:count] for values in self._values]
        for part in self._items:
            columns[part] = _by_item(self._spaces[part], columns[part])
        points: Floats = np.concatenate(columns, axis=1, dtype=np.float64)
        if len(self._choices):
            points = points.take(self._sources, axis=1)
            points[:, self._choices] = points[:, self._choices] == self._options
        if len(self._logs):
            points[:, self._logs] = np.log(points[:, self._logs])
        points -= self._low
        points /= self._width
        if self._is_conditional:
            np.copyto(points, self._absent, where=~decoder.active[:count, self._parts])
        return points


def _describe(space: Space) -> Floats:
    """For each coordinate: gene, option or -1, origin, unit, log, and value if inactive."""
    size = space.count if isinstance(space, Subset) else space.size
    fields: list[Any] = [np.arange(size), -1, 0, 1 / _OPTION, False, 0.0]
    if isinstance(space, Numbers):
        low, high = space.low.ravel() * 1.0, space.high.ravel() * 1.0
        low, high = (np.log(low), np.log(high)) if space.log else (low, high)
        fields[2:] = low, high - low + 5e-324, space.log, 0.5
    elif isinstance(space, Choice):
        fields[:2] = np.divmod(np.arange(size * space.count), space.count)
    elif isinstance(space, Permutation):
        fields[3] = size
    return np.array(np.broadcast_arrays(*fields), np.float64)


def _by_item(space: Space, values: Array) -> Array:
    """Whether each item is in a subset, or its place in an order."""
    if not isinstance(space, Subset):
        return values.argsort(axis=1)
    members = np.zeros((len(values), space.count))
    np.put_along_axis(members, values, 1, axis=1)
    return members


def can_screen(layout: Layout) -> bool:
    return (feature_count(layout) or MAX_FEATURES + 1) <= MAX_FEATURES
