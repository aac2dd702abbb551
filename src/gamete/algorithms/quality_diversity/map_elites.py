"""MAP-Elites (Mouret and Clune, 2015)."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from gamete.algorithms.ga import MAX_POPULATION
from gamete.algorithms.protocol.search import Phase, Search, Task
from gamete.algorithms.quality_diversity.elites import (
    Elites,
    by_filling,
    learner,
    new_elites,
    offering,
)
from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.feasibility import constrained_cost
from gamete.core.population import copy_row
from gamete.core.random import batch_stream, below
from gamete.core.state import Context, Generators
from gamete.jit.arrays import Floats, Words
from gamete.jit.intrinsics import copy_words
from gamete.jit.steps import Step, step
from gamete.operators import slots
from gamete.operators.breeding import Breeding, block_rows
from gamete.operators.slots import VariationSlot

_VARIATIONS = ("crossover", "mutation", "improve")


@dataclass(frozen=True)
class MAPElites:
    """For a run with `descriptors`, on any space. It keeps the best solution of each cell.

    Parents are drawn evenly from the filled cells, and a child takes its own cell if it is no worse
    than the solution there. Until a cell is filled, solutions are random.

    Args:
        offspring: The children a generation. Default: 100, or `concurrency` if that is more.
        crossover, mutation, improve: As for `GA`.
    """

    offspring: int | None = None
    _: KW_ONLY
    crossover: VariationSlot = "auto"
    mutation: VariationSlot = "auto"
    improve: VariationSlot = None

    def __post_init__(self) -> None:
        if self.offspring is not None:
            checks.whole("offspring", self.offspring, 1, MAX_POPULATION)
        for slot in _VARIATIONS:
            slots.variations(slot, getattr(self, slot))

    def start(self, task: Task, context: Context) -> Search:
        layout, batch = task.layout, context.batch
        elites = new_elites(self, task, context, layout.words)
        count = batch.size = int(self.offspring or max(100, task.concurrency))
        chosen: dict[str, Any] = {
            slot: slots.with_defaults(slot, getattr(self, slot), layout) for slot in _VARIATIONS
        }
        # The operators see a population: this generation's parents, one for each child.
        size, block = count + count % 2, 2 if chosen["improve"] else block_rows(layout)
        breeding = Breeding.create(context, layout, size, count, block, len(task.goals.names))
        breeding.picks[:] = np.arange(size)
        cross, mutate, improve = (slots.bind_variations(s, chosen[s], breeding) for s in chosen)
        genes, scores = breeding.population.genes, breeding.population.scores
        scales = np.zeros(len(task.goals.constraints))
        rank = [constrained_cost.bind(scores, scales, breeding.cost)] if len(scales) else []
        offer, _ = offering(task, elites, batch, genes[size:], genes[size:], scores[size:])

        breed = [breeding.inherit(genes), *breeding.births, *cross, *mutate]
        draw = _draw_parents.bind(batch, context.key, elites, genes[:size], scores[:size])
        phase = Phase(
            propose=[by_filling(elites, [_sample(breeding, task)], [draw, *breeding.before])],
            vary=[by_filling(elites, [], breed)],
            improve=improve,
            update=[*rank, *breeding.after, *offer],
        )
        genes[:], scores[:] = layout.any_row, np.nan
        return Search(
            algorithm=replace(self, offspring=count, **chosen),
            candidates={name: rows[size:] for name, rows in breeding.population.columns.items()},
            genes=genes[size : size + count],
            scores=scores[size : size + count],
            block=block,
            opening=phase,
            later=phase,
            learn=learner(task, elites, np.asarray),
        )


def _sample(breeding: Breeding, task: Task) -> Step:
    generators = Generators(breeding.context.within("sample"))
    return lambda: task.layout.draw(generators.for_row(0), breeding.children)


@step
def _draw_parents(batch: Batch, key: int, elites: Elites, genes: Words, scores: Floats) -> None:
    stream, filled = batch_stream(key, batch.number), elites.cells.filled.count
    for row in range(len(genes)):
        slot = np.uint64(below(stream, row, filled))
        copy_words(elites.rows[slot], genes[row], genes.shape[1])
        copy_row(elites.scores[slot], scores[row])
