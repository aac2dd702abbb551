"""The genes that a descent moves, as a point in their own units."""

import numpy as np

from gamete.jit.arrays import Bools, Floats, Words
from gamete.spaces.rows.conditions import active_parts
from gamete.spaces.rows.layout import Layout


class Parameters:
    """One axis for each number that can vary. A descent leaves every other gene as it is.

    A gene with `log=True` lies on its axis by its logarithm. Shares that sum to 1 have an axis for
    all but the last: the part that each takes of what the earlier ones have left.

    Attributes:
        low, high: The bounds of each axis.
        whole, log: Which axes are of such genes.
        others: The numbers of the parts that have no axes.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout, self._simplexes, self.others = layout, [], []
        rulers, tables = set(layout.conditions.rules[:, 1]), [np.zeros((7, 0))]
        for index, part in enumerate(layout.parts):
            space, axes = part.space, sum(table.shape[1] for table in tables)
            if not (scale := space.scale) or index in rulers:
                self.others.append(index)
                continue
            free = scale.low < scale.high
            if space.sums_to_one:
                free[-1] = False
                columns = slice(part.first, part.first + space.size)
                self._simplexes.append((slice(axes, axes + space.size - 1), columns))
            fields = index, part.first + np.arange(space.size), scale.whole, scale.log, scale.offset
            tables.append(np.array(np.broadcast_arrays(*fields, scale.low, scale.high))[:, free])
        table = np.hstack(tables)
        self._parts, self._columns = table[:2].astype(np.int64)
        self.whole, self.log = table[2:4].astype(np.bool_)
        self._offset, self._least, self._most = table[4:]
        self._is_plain = not (self.whole.any() or self.log.any() or self._simplexes)
        self.low, self.high = self._to_line(self._least), self._to_line(self._most)

    def __len__(self) -> int:
        return len(self._columns)

    def _to_line(self, values: Floats) -> Floats:
        line = values.copy()
        line[..., self.log] = np.log((values + self._offset)[..., self.log])
        return line

    def _to_values(self, points: Floats) -> Floats:
        values = points.copy()
        values[..., self.log] = np.exp(points[..., self.log]) - self._offset[self.log]
        values[..., self.whole] = np.rint(values[..., self.whole].clip(-9.2e18, 9.2e18))
        return np.asarray(values.clip(self._least, self._most))

    def rounded(self, points: Floats) -> Floats:
        return self._to_line(self._to_values(points))

    def grain(self, point: Floats) -> Floats:
        """The least move along each axis that changes its gene. It is 0 for a real gene."""
        return np.where(self.whole, np.where(self.log, 1.5 * np.exp(-point * self.log), 1), 0.0)

    def sizes(self, point: Floats) -> Floats:
        """For each axis, a large move from this point: about the gene's own size."""
        widths, own = self.high - self.low, np.abs(point)
        sizes = np.where(own > 0, np.clip(widths / 10, own, 3 * own), np.minimum(widths / 10, 1))
        sizes[self.log] = 1.5
        return np.asarray(np.maximum(np.minimum(sizes, widths / 2), self.grain(point)))

    def active(self, row: Words) -> Bools:
        """Which axes apply to this solution."""
        applies = np.ones(len(self._layout.parts), np.bool_)
        if len(self._layout.conditions.rules):
            active_parts(self._layout.conditions, row, applies)
        return np.asarray(applies[self._parts])

    def locate(self, rows: Words) -> Floats:
        words: Words = rows.take(self._columns, axis=1)
        if self._is_plain:
            return words.view(np.float64)
        points = self._to_line(np.where(self.whole, words.view(np.int64), words.view(np.float64)))
        for axes, columns in self._simplexes:
            shares = rows[:, columns].view(np.float64)
            left = np.cumsum(shares[:, ::-1], axis=1)[:, ::-1]
            points[:, axes] = (shares / np.maximum(left, 1e-300))[:, :-1]
        return points

    def place(self, points: Floats, others: Words) -> Words:
        """The rows of these points, with their other genes from a row, or from one row each."""
        rows = np.empty((len(points), self._layout.words), np.uint64)
        rows[:] = others
        if self._is_plain:
            rows.view(np.float64)[:, self._columns] = points.clip(self.low, self.high)
            return rows
        values = self._to_values(points)
        rows.view(np.float64)[:, self._columns] = values
        rows.view(np.int64)[:, self._columns[self.whole]] = values[:, self.whole]
        for axes, columns in self._simplexes:
            ones = np.ones((len(points), 1))
            left = np.cumprod(np.hstack([ones, 1 - values[:, axes]]), axis=1)
            rows.view(np.float64)[:, columns] = left * np.hstack([values[:, axes], ones])
        return rows
