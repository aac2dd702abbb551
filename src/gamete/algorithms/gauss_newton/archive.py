"""A descent's latest evaluations."""

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints
from gamete.jit.records import Count


class RecentPoints:
    """A ring of points and their outputs, and a last row for the descent's centre."""

    def __init__(self, context: Context, capacity: int, axes: int) -> None:
        self._capacity, self._added = capacity, context.record("added", Count())
        self.points: Floats = context.array("points", (capacity + 1, axes))
        self._arrays, self._name = context.state.arrays, context.path + "outputs"
        context.state.add(self._name, np.zeros(0), growing=True)  # Its width is not yet known.

    @property
    def outputs(self) -> Floats:
        return self._arrays[self._name].reshape(len(self.points), -1)

    @property
    def added(self) -> int:
        return self._added.count

    def begin(self, point: Floats, outputs: Floats) -> None:
        """Forget everything but this centre."""
        if not len(self._arrays[self._name]):
            self._arrays[self._name] = np.zeros(len(self.points) * len(outputs))
        self._added.count = 0
        self.centre_on(self.add(point, outputs))

    def add(self, point: Floats, outputs: Floats) -> int:
        row = self._added.count % self._capacity
        self.points[row], self.outputs[row] = point, outputs
        self._added.count += 1
        return row

    def centre_on(self, row: int) -> None:
        self.points[-1], self.outputs[-1] = self.points[row], self.outputs[row]

    def newest(self, count: int) -> Ints:
        """The rows of up to so many points."""
        first = max(self.added - min(count, self._capacity), 0)
        return np.arange(first, self.added) % self._capacity
