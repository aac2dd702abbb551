"""A few children at a time, each in the place of one member (Whitley, 1989; Syswerda, 1989)."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch, Counters
from gamete.core.population import Moves
from gamete.core.random import batch_stream, below
from gamete.core.ranking import gather_best
from gamete.jit.arrays import Floats, Ints
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.survival.extremes import HIGHEST, LOWEST, extreme_row

_RULES = ("worst", "random", "parent", "oldest")
_WORST, _RANDOM, _PARENT, _OLDEST = range(4)
_LARGEST = float(np.finfo(np.float64).max)


@dataclass(frozen=True)
class SteadyState:
    """Each child, however bad, replaces the "worst", a "random", its "parent" or the "oldest".

    By default there is one child a generation. An elite is never replaced, and its own child takes
    the place of the worst instead.
    """

    replace: Literal["worst", "random", "parent", "oldest"] = "worst"

    def __post_init__(self) -> None:
        checks.one_of("replace", self.replace, _RULES)

    def default_offspring(self, population: int, elites: int) -> int:
        return 1

    def bind(self, breeding: Breeding, elites: int, moves: Moves) -> list[Step]:
        size, offspring, rule = breeding.size, breeding.offspring, _RULES.index(self.replace)
        if offspring > size - elites:
            raise ValueError(
                f"offspring must be at most {size - elites} with SteadyState, the places that"
                f" elites={elites} leave in population={size}, not {offspring}"
            )
        parents = breeding.parents() if rule == _PARENT else np.zeros(offspring, np.int64)
        # Those lowest in this order go first: by birth, or else by a reversed cost.
        order = (
            breeding.population.add_column("born").ravel() if rule == _OLDEST else np.zeros(size)
        )
        setup = breeding.key, rule, 0 if rule == _WORST else elites, size
        counters, cost, rows = breeding.context.counters, breeding.cost, np.zeros(size, np.int64)
        if offspring == 1 and elites <= 1:
            return [_replace_one.bind(breeding.batch, counters, setup, cost, order, parents, moves)]
        return [_replace.bind(breeding.batch, counters, setup, cost, order, parents, rows, moves)]


@step
def _replace_one(
    batch: Batch,
    counters: Counters,
    setup: tuple[int, int, int, int],
    cost: Floats,
    born: Floats,
    parents: Ints,
    moves: Moves,
) -> None:
    """The usual case, without the heaps that would be most of its cost."""
    (key, rule, elites, size), used = setup, moves.used
    elite = extreme_row(cost[:size], LOWEST, size) if elites else size
    if rule == _RANDOM:
        leaving = below(batch_stream(key, batch.number), 0, size - elites)
        leaving += leaving >= elite
    elif rule == _OLDEST:
        leaving, born[size] = extreme_row(born[:size], LOWEST, elite), counters.generation
    elif rule == _PARENT and parents[0] != elite:
        leaving = parents[0]
    else:
        leaving = extreme_row(cost[:size], HIGHEST, elite)
    moves.sources[0], moves.targets[0], used.count = size, leaving, 1


@step
def _replace(
    batch: Batch,
    counters: Counters,
    setup: tuple[int, int, int, int],
    cost: Floats,
    order: Floats,
    parents: Ints,
    rows: Ints,
    moves: Moves,
) -> None:
    (key, rule, elites, size), offspring, used = setup, len(parents), moves.used
    for row in range(size):
        rows[row] = row
    gather_best(cost, rows, elites)
    exposed = rows[elites:]
    if rule == _RANDOM:
        stream = batch_stream(key, batch.number)
        for child in range(offspring):
            other = child + below(stream, child, len(exposed) - child)
            exposed[child], exposed[other] = exposed[other], exposed[child]
    else:
        if rule == _OLDEST:
            for child in range(offspring):
                order[size + child] = counters.generation + child / offspring
        else:
            for row in range(size):
                order[row] = -math.inf if math.isnan(cost[row]) else max(-cost[row], -_LARGEST)
        gather_best(order, exposed, offspring)
    for child in range(offspring):
        moves.sources[child], moves.targets[child] = size + child, exposed[child]
    if rule == _PARENT:
        for place in range(elites):
            order[rows[place]] = math.nan
        for child in range(offspring):
            if not math.isnan(order[parents[child]]):
                moves.targets[child] = parents[child]
    used.count = offspring
