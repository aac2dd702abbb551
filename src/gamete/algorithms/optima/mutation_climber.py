"""Climbing a hill of any space, by keeping each mutation that is no worse."""

from dataclasses import replace

import numpy as np

from gamete.algorithms.optima.climber import CLIMBING, FINISHED, Climb
from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.search import Task
from gamete.core.counters import Batch
from gamete.core.population import Population
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.records import Count
from gamete.jit.steps import Program
from gamete.operators import mutation, slots
from gamete.operators.breeding import Breeding, block_rows
from gamete.spaces.space import Space

_SMALLEST_STEP, _LARGEST_STEP = 1e-6, 0.03  # Of a real gene's range.


class MutationClimber:
    """Solutions between two others are their children by crossover."""

    largest_sample = 0  # The best of many would all be on the broadest hill.

    def __init__(self, task: Task, context: Context, rows: Population, climb: Climb) -> None:
        layout, self._rows, self._climb, self._batch = task.layout, rows, climb, context.batch
        self._layout, self._size = layout, max(8, task.concurrency)
        self._waited = context.record("waited", Count())
        self._patience = sum(_moves_to_try(part.space) for part in layout.parts)
        self._reals = [part for part in layout.parts if _is_real(part.space)]
        size, inner = 2 * rows.rows, replace(context, batch=Batch())
        breeding = self._breeding = Breeding.create(inner, layout, size, size, block_rows(layout))
        breeding.picks[:] = np.arange(size)
        steps = {
            slot: slots.bind_variations(
                slot, slots.with_defaults(slot, "auto", layout, _but_for_reals), breeding
            )
            for slot in ("crossover", "mutation")
        }
        first = [breeding.inherit(breeding.population.genes), *breeding.births]
        self._cross, self._mutate = (Program([*first, *own]) for own in steps.values())

    def draw(self, rng: np.random.Generator, optima: Words, out: Words) -> None:
        self._layout.draw(rng, out)

    def starts(self, ranked: Words) -> tuple[Ints, Floats]:
        rows = np.arange(len(ranked))
        return rows, np.zeros(len(rows))

    def begin(self, reach: float, rounds: int, rng: np.random.Generator) -> None:
        progress, self._waited.count = self._climb.progress, 0
        progress.state, progress.size, progress.spread = CLIMBING, self._size, 0.0

    def offer(self, rng: np.random.Generator) -> None:
        count = self._batch.size
        children = self._breed(self._mutate, np.tile(self._climb.genes, (count + count % 2, 1)))
        sizes = _LARGEST_STEP * (_SMALLEST_STEP / _LARGEST_STEP) ** rng.random((count, 1))
        for part in self._reals:
            matrix, first, last = part.genes(children[:count])
            genes, scale = matrix[:, first:last], part.space.scale
            assert scale
            widths = genes * np.log(scale.high / scale.low) if scale.log else scale.high - scale.low
            genes += sizes * widths * rng.normal(size=genes.shape)
            genes[:] = genes.clip(scale.low, scale.high)
        self._rows.genes[:count] = children[:count]

    def learn(self, rows: Ints) -> None:
        climb, scores = self._climb, self._rows.scores
        cost = single_cost(np.vstack([scores[rows], climb.scores]))
        best = int(np.argsort(cost, kind="stable")[0])
        gain = cost[-1] - cost[best]
        is_gain = gain > (1e-10 * climb.progress.scale if self._reals else 0)
        self._waited.count = 0 if is_gain else self._waited.count + len(rows)
        if best < len(rows):
            climb.genes[:], climb.scores[:] = self._rows.genes[rows[best]], scores[rows[best]]
        if self._waited.count > self._patience:
            climb.progress.state = FINISHED

    def between(self, first: Words, second: Words, shares: Floats) -> None:
        pairs = np.stack([first, second], axis=1).reshape(2 * len(first), -1)
        children = self._rows.genes[: len(first)]
        children[:] = self._breed(self._cross, pairs)[::2]
        for part in self._reals:
            matrix, start, stop = part.genes(children)
            a, b = (part.genes(rows).matrix[:, start:stop] for rows in (first, second))
            mixed = a + shares[:, None] * (b - a)
            matrix[:, start:stop] = mixed.clip(np.minimum(a, b), np.maximum(a, b))

    def _breed(self, program: Program, parents: Words) -> Words:
        breeding, batch = self._breeding, self._breeding.batch
        breeding.population.genes[: len(parents)], batch.number = parents, self._batch.number
        for batch.start in range(0, len(parents), breeding.block):
            batch.stop = min(len(parents), batch.start + breeding.block)
            program()
        return breeding.children[: len(parents)]


def _is_real(space: Space) -> bool:
    return bool(space.scale and not space.scale.whole and not space.sums_to_one)


def _but_for_reals(slot: str, space: Space) -> slots.Operators:
    """Real genes are moved here, since their usual mutation would leap to other hills."""
    if _is_real(space):
        return None
    if space.is_order and slot == "mutation":
        return [mutation.Inversion(0.4), mutation.Swap(0.4)]
    return slots.default(slot, space)


def _moves_to_try(space: Space) -> int:
    """How many mutations without a gain make it unlikely that there is one."""
    if alleles := space.alleles():
        return 40 * (sum(alleles.counts) if space.is_categorical else 2 * space.size)
    return 10 * space.size**2 + 100 * space.size
