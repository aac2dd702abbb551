"""The best solution of each kind, where descriptors say what the kinds are."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gamete.core.cells import Bins, cell_count
from gamete.core.goals import Goals
from gamete.jit.arrays import Floats, Ints, Words
from gamete.run.results.frames import data_frame
from gamete.run.results.front import Point
from gamete.spaces.rows.layout import Layout

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class Archive:
    """The best feasible solution that was ever evaluated in each cell: one entry a filled cell.

    Attributes:
        cells: Each entry's cell number, rising. In a grid, `np.unravel_index` with the counts of
            the bins turns it into a bin for each descriptor.
    """

    cells: Ints
    _genes: Words
    _outputs: Floats
    _others: list[dict[str, Any]]  # Named outputs that are no goals.
    _goals: Goals = field(repr=False)
    _layout: Layout = field(repr=False)

    @property
    def bins(self) -> dict[str, Bins]:
        """Each descriptor's name and bins."""
        return dict(self._goals.bins)

    @cached_property
    def solutions(self) -> list[Any]:
        """Each entry's solution, as the fitness received it."""
        return list(self._layout.decode(self._genes).solutions()) if len(self) else []

    @property
    def values(self) -> Floats:
        """Each entry's value, in the fitness's own sign."""
        return self._outputs[:, 0]

    @property
    def descriptors(self) -> Floats:
        """One row an entry, and one column a descriptor."""
        return self._outputs[:, len(self._goals.names) :]

    @property
    def cell_count(self) -> int:
        """How many cells there are, filled or not."""
        return cell_count(self._goals.bins)

    @property
    def coverage(self) -> float:
        """The share of the cells that are filled, from 0 to 1."""
        return len(self) / self.cell_count

    @cached_property
    def outputs(self) -> list[dict[str, Any]]:
        """Every named output of each entry."""
        rows = zip(self._outputs.tolist(), self._others, strict=True)
        return [dict(zip(self._goals.outputs, row, strict=True)) | others for row, others in rows]

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: int) -> Point:
        return Point(self.solutions[index], float(self.values[index]))

    def to_frame(self) -> "pandas.DataFrame":
        """One row an entry: its value, its descriptors, its genes, and its other outputs."""
        from gamete.run.tables.writing import frame_columns

        columns = frame_columns(self._layout, self._goals.outputs, self.entries())
        return data_frame(dict.fromkeys([*self._goals.objectives, *self.bins]) | columns)

    def entries(self) -> list[dict[str, Any]]:
        """Each entry as a dict of its "solution" and its named "outputs"."""
        pairs = zip(self.solutions, self.outputs, strict=True)
        return [{"solution": solution, "outputs": outputs} for solution, outputs in pairs]

    def __repr__(self) -> str:
        return f"Archive({len(self):,} of {self.cell_count:,} cells)"
