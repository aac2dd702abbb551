"""The genetic algorithms that the default builds on: their sizes and their operators."""

import math
from typing import Any

from gamete.algorithms.ga import GA
from gamete.algorithms.protocol.search import Algorithm, Task
from gamete.operators import crossover, mutation, slots
from gamete.operators.survival import Plus
from gamete.spaces.space import Space
from gamete.surrogates.features import can_screen

#: Past this many evaluations a fitness must be cheap, and a model would cost more than it saves.
MODEL_HORIZON = 30_000
#: Screening a round takes time that grows as the square of its size.
MODEL_CONCURRENCY = 500


def affords_screening(task: Task, horizon: float) -> bool:
    if task.dynamic or task.noisy or task.rarely_valid or MODEL_HORIZON < horizon < math.inf:
        return False
    return can_screen(task.layout) and task.concurrency <= MODEL_CONCURRENCY


def plain_ga(task: Task, horizon: float) -> Algorithm:
    if task.rarely_valid:  # A restart at random would lose the foothold.
        return GA(population_for(task, 20))
    if task.dynamic or task.noisy:
        return GA(population_for(task, min(50, max(8, horizon / 20)) if task.noisy else 50))
    population = population_for(task, min(100, max(10, horizon / 100)))
    operators = operators_for(task, several=False, screened=False)
    return GA(population, survival=Plus(), restarts=True, **operators)


def screened_ga(task: Task, horizon: float) -> Algorithm:
    from gamete.algorithms.wrappers.screened import Screened

    genes, keep = task.layout.size, whole_rounds(task, min(1 + horizon // 700, 20))
    wanted = max(4, min(horizon / 4, 40, 8 + genes + math.sqrt(horizon) / 3))
    population = whole_rounds(task, population_for(task, wanted))
    operators = operators_for(task, several=False, screened=True)
    breeder = GA(population, offspring=80 + 8 * keep, survival=Plus(), elites=0, **operators)
    patience = 40 + 20 * genes + 15 * keep
    return Screened(breeder, keep, patience=patience, generation_size=max(population, keep))


def population_for(task: Task, wanted: float) -> int:
    return max(int(wanted), task.concurrency, len(task.initial))


def whole_rounds(task: Task, count: float) -> int:
    return task.concurrency * math.ceil(count / task.concurrency)


def operators_for(
    task: Task, *, several: bool, screened: bool, resets: float = 0.0
) -> dict[str, Any]:
    """Numbers get steps that shrink as the population agrees, and bolder ones under a model.

    Args:
        resets: How many of a child's numbers are drawn afresh or put on a bound, on average.
    """
    many = task.goals.count > 3
    # A surface is filled in by small steps, which a mutation that strikes often would spoil.
    strikes = 1.0 if screened or many or not several else 0.5 if task.goals.count == 2 else 0.25
    rate, afresh = (count / max(task.layout.size, 2) for count in (strikes, resets))
    differences = [mutation.Differential(0.6, 0.8, 1.2)]
    if many:  # Two members are seldom near, so their difference moves few genes.
        differences = [mutation.Differential(0.5, 0.2)]
    elif several:  # Neighbours on the front fill it evenly, however unevenly the genes map to it.
        near, far = mutation.Differential(0.4, 0.9, nearest_of=8), mutation.Differential(0.1, 0.9)
        differences = [near, far]

    def suited(slot: str, space: Space) -> slots.Operators:
        if space.is_order:  # Neighbours, places or precedence may be what counts.
            moves = mutation.Inversion(0.4), mutation.Swap(0.25), mutation.Transposition(0.15)
            return crossover.PMX(rate=0.5) if slot == "crossover" else list(moves)
        if space.scale is None:
            return slots.default(slot, space)
        if slot == "crossover":
            return crossover.SBX(rate=1.0 if many else 0.6 if several else 0.9)
        return [
            *differences,
            *([mutation.Reset(0.6 * afresh)] if resets else []),
            *([mutation.Boundary(0.4 * afresh)] if resets else []),
            mutation.Polynomial(8 if screened else 20, rate),
            *([mutation.Creep(rate)] if space.scale.whole else []),
            *([mutation.Boundary(rate * (0.2 if several else 0.1))] if screened else []),
        ]

    slot_names = "crossover", "mutation"
    return {slot: slots.with_defaults(slot, "auto", task.layout, suited) for slot in slot_names}
