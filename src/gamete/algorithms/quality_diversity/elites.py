"""The one solution in each cell that a search breeds from.

Unlike the run's archive, a cell holds an infeasible solution until a feasible one comes, since
that gives the search somewhere to start from.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gamete.algorithms.protocol.search import Task
from gamete.core.cells import Cells, in_bins, new_cells, slot_of
from gamete.core.counters import Batch
from gamete.core.feasibility import violation, widen_scales
from gamete.core.population import copy_row
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.intrinsics import copy_words
from gamete.jit.kernels import inline
from gamete.jit.records import Count
from gamete.jit.steps import Program, Step, execute, handle_of, step


class Elites(NamedTuple):
    """One row a slot of `cells`.

    Attributes:
        rows: The solutions, in the form that the search works on.
        places: Their descriptors, in units of bins.
        scales: Each constraint's largest excess so far.
    """

    cells: Cells
    rows: Words
    scores: Floats
    places: Floats
    scales: Floats


class Offered(NamedTuple):
    """Scored solutions, and what offering them to the elites gave.

    Attributes:
        slots: That of each one's cell, or -1 if it failed.
        rivals: The cost of the feasible elite that it met there, or infinity.
    """

    batch: Batch
    rows: Words
    scores: Floats
    descriptors: Floats
    slots: Ints
    rivals: Floats


def new_elites(algorithm: object, task: Task, context: Context, words: int) -> Elites:
    if not task.goals.bins:
        raise ValueError(
            f"{type(algorithm).__name__} takes only runs with descriptors, such as"
            ' descriptors={"width": gm.Bins(0, 1, 20)}'
        )
    context, goals = context.within("elites"), task.goals
    cells = new_cells(context, goals.bins)
    return Elites(
        cells,
        context.array("rows", (len(cells.slots), words), np.uint64),
        context.array("scores", (len(cells.slots), len(goals.names))),
        context.array("places", (len(cells.slots), len(goals.bins))),
        context.array("scales", len(goals.constraints)),
    )


def offering(
    task: Task, elites: Elites, batch: Batch, genes: Words, rows: Words, scores: Floats
) -> tuple[list[Step], Offered]:
    """Steps that let each scored candidate take its cell, if the elite there is no better."""
    assert task.descriptor_reader
    offered = _offered(batch, rows, scores, np.zeros((len(rows), len(task.goals.bins))))
    read = task.descriptor_reader(batch, genes, offered.descriptors)
    return [read, _offer.bind(elites, offered)], offered


def learner(
    task: Task, elites: Elites, rows_of: Callable[[Words], Words]
) -> Callable[[Words, Floats], None]:
    """A search's `learn`, which offers results from outside."""

    def learn(genes: Words, scores: Floats) -> None:
        assert task.measures
        descriptors = task.measures(genes)[:, : len(task.goals.bins)]
        arrays = rows_of(genes).copy(), scores.copy(), descriptors.copy()
        _offer.bind(elites, _offered(Batch(size=len(genes)), *arrays))()

    return learn


def by_filling(elites: Elites, empty: list[Step], filled: list[Step]) -> Step:
    """A step that runs the first steps until there is an elite, and the others from then on."""
    return _either.bind(elites.cells.filled, handle_of(Program(empty)), handle_of(Program(filled)))


@step
def _either(filled: Count, if_empty: Any, if_filled: Any) -> None:
    execute(if_filled if filled.count else if_empty)


def _offered(batch: Batch, rows: Words, scores: Floats, descriptors: Floats) -> Offered:
    slots = np.zeros(len(rows), np.int64)
    return Offered(batch, rows, scores, descriptors, slots, np.zeros(len(rows)))


@inline
def _standing(elites: Elites, scores: Floats) -> tuple[float, float]:
    return violation(scores, elites.scales) if len(scores) > 1 else 0.0, scores[0]


@step
def _offer(elites: Elites, offered: Offered) -> None:
    for row in range(offered.batch.size):
        scores, descriptors = offered.scores[row], offered.descriptors[row]
        offered.slots[row], offered.rivals[row] = -1, math.inf
        if math.isnan(scores[0]) or math.isnan(descriptors[0]):
            continue
        if len(scores) > 1:
            widen_scales(scores, elites.scales)
        slot, is_new = slot_of(elites.cells, descriptors)
        held = (math.inf, math.inf) if is_new else _standing(elites, elites.scores[slot])
        offered.slots[row], offered.rivals[row] = slot, math.inf if held[0] else held[1]
        if _standing(elites, scores) <= held:  # Winning ties lets a search cross plateaus.
            copy_words(offered.rows[row], elites.rows[slot], elites.rows.shape[1])
            copy_row(scores, elites.scores[slot])
            for axis in range(len(descriptors)):
                elites.places[slot, axis] = in_bins(elites.cells, descriptors, axis)
