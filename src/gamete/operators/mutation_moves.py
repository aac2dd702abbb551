"""A space's default mutation as its one kind of move."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from gamete.core.counters import Batch
from gamete.core.population import copy_row
from gamete.core.state import Context
from gamete.jit.arrays import Ints
from gamete.jit.steps import Program, Step, execute, handle_of, step
from gamete.operators import slots
from gamete.operators.breeding import Breeding
from gamete.operators.moves.move_set import Workbench
from gamete.operators.moves.notes import COUNT, ITEM, KIND, SET
from gamete.spaces.rows.layout import Layout
from gamete.spaces.rows.parts import Part

_TRIES = 16  # A mutation often leaves a solution as it was.


class MutationMoves:
    kinds, items, combines = 1, 0, False

    def __init__(self, part: Part) -> None:
        self._part, self.genes = part, part.space.size

    def bind(self, bench: Workbench, context: Context) -> list[Step]:
        space = copy.copy(self._part.space)
        space.when = {}
        batch = context.record("batch", Batch(size=1, stop=1))
        alone = Breeding.create(replace(context, batch=batch), Layout(space), 1, 1, 2)
        steps = slots.bind_variations("mutation", slots.default("mutation", space), alone)
        genes = alone.population.genes
        mutate = Program([*alone.before, alone.inherit(genes), *alone.births, *steps])
        return [_move.bind(bench, self._part.first, batch, genes.view(np.int64), handle_of(mutate))]


@step
def _move(bench: Workbench, first: int, batch: Batch, alone: Ints, mutate: Any) -> None:
    parent, child = alone[0], alone[1]
    genes = bench.genes[bench.request.row, first : first + len(parent)]
    copy_row(genes, parent)
    for _ in range(_TRIES):
        batch.number += 1
        execute(mutate)
        is_changed = False
        for index in range(len(child)):
            is_changed |= child[index] != parent[index]
        if is_changed:
            break
    copy_row(child, genes)
    note = bench.notes[bench.request.row]
    note[SET], note[KIND], note[ITEM], note[COUNT] = bench.number, 0, -1, 0
