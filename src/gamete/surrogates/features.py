"""Solutions as points, so that alike solutions lie near each other."""

import numpy as np

from gamete.jit.arrays import Floats, Ints, Words
from gamete.spaces.rows.layout import Decoder, Layout

MAX_FEATURES = 400


def feature_count(layout: Layout) -> int | None:
    """The number of coordinates, or None if some part has no place in a model."""
    counts = [part.space.feature_count for part in layout.parts]
    return sum(counts) if all(counts) else None


class Features:
    """Gives up to `capacity` gene rows their coordinates, from 0 to 1.

    All parts are converted together, since a dict may have hundreds.

    Attributes:
        genes: For each coordinate, the number of its gene. The options of a Choice share one.
    """

    def __init__(self, layout: Layout, capacity: int) -> None:
        self._rows = np.zeros((capacity, layout.words), np.uint64)
        self._decoder = Decoder(layout, self._rows, capacity)
        spaces = self._spaces = [part.space for part in layout.parts]
        tables = [np.array(np.broadcast_arrays(*s.feature_columns()), np.float64) for s in spaces]
        self._parts = np.repeat(np.arange(len(spaces)), [table.shape[1] for table in tables])
        gene, option, log, self._low, self._width, self._absent = np.concatenate(tables, axis=1)
        firsts = np.cumsum([0, *(table[0].max() + 1 for table in tables)])
        self.genes: Ints = (gene + firsts[self._parts]).astype(np.int64)
        self._logs, self._choices = np.flatnonzero(log), np.flatnonzero(option >= 0)
        self._options, self._is_conditional = option[self._choices], any(s.when for s in spaces)
        self._buffers = [buffer.reshape(capacity, -1) for buffer in self._decoder.buffers]

    def __call__(self, genes: Words) -> Floats:
        count, decoder = len(genes), self._decoder
        self._rows[:count] = genes
        decoder.decode(0, count)
        pairs = zip(self._spaces, self._buffers, strict=True)
        columns = [space.feature_values(buffer[:count]) for space, buffer in pairs]
        points: Floats = np.concatenate(columns, axis=1, dtype=np.float64)
        if len(self._choices):
            points = points.take(self.genes, axis=1)
            points[:, self._choices] = points[:, self._choices] == self._options
        if len(self._logs):
            points[:, self._logs] = np.log(points[:, self._logs])
        points -= self._low
        points /= self._width
        if self._is_conditional:
            np.copyto(points, self._absent, where=~decoder.active[:count, self._parts])
        return points


def can_screen(layout: Layout) -> bool:
    return (feature_count(layout) or MAX_FEATURES + 1) <= MAX_FEATURES
