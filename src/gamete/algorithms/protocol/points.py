"""Candidates that are points in the unit box as well as rows of genes."""

import numpy as np

from gamete.algorithms.protocol.search import Task
from gamete.core.counters import Batch
from gamete.core.population import Population
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.steps import step
from gamete.spaces.rows.box import Box, new_box, place, relocate


def box_for(algorithm: object, task: Task) -> Box:
    """The box of a task that this algorithm can serve."""
    task.require_one_objective(algorithm)
    for part in task.layout.parts:
        if part.space.scale is None:
            where = f" (the gene {part.name!r})" if part.name else ""
            raise TypeError(
                f"{type(algorithm).__name__} cannot work on {part.space}{where};"
                " it serves Real, Integer, Simplex"
            )
    box = new_box(task.layout)
    # A space of one solution is legal, and the methods need an axis to move along.
    return box if len(box.columns) else new_box(task.layout, with_fixed=True)


class PointRows:
    """Candidates with a column of points.

    Attributes:
        moved: 1 where the genes were changed on their way, by a repair or by migration.
        place: A step that gives the batch the genes of its points.
        relocate: A step that gives the batch the points of its genes, where they differ.
    """

    def __init__(self, box: Box, task: Task, context: Context, capacity: int) -> None:
        rows = Population(context, capacity, task.layout.words, len(task.goals.names))
        self.genes, self.scores, self.columns = rows.genes, rows.scores, rows.columns
        self.add_column = rows.add_column
        self.points: Floats = rows.add_column("point", len(box.columns))
        self.moved = np.zeros(capacity, np.int64)
        self.place = _place.bind(context.batch, box, self.points, self.genes)
        scratch = np.zeros(task.layout.words, np.uint64)
        self.relocate = _relocate.bind(
            context.batch, box, self.genes, self.points, scratch, self.moved
        )


@step
def _place(batch: Batch, box: Box, points: Floats, genes: Words) -> None:
    for row in range(batch.size):
        place(box, points[row], genes[row])


@step
def _relocate(
    batch: Batch, box: Box, genes: Words, points: Floats, scratch: Words, moved: Ints
) -> None:
    for row in range(batch.size):
        moved[row] = relocate(box, genes[row], points[row], scratch)
