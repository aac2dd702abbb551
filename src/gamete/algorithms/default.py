"""The algorithm that runs when none is named. docs/choosing.md gives the same rules as a table.

Each family is imported only if it is chosen, which keeps a new process quick to start.
"""

import math
from typing import Any

from gamete.algorithms.ga import GA
from gamete.algorithms.protocol.search import Algorithm, Task
from gamete.operators import crossover, mutation, slots
from gamete.operators.survival import Plus
from gamete.spaces.choice import Choice
from gamete.spaces.numbers import Numbers
from gamete.spaces.orders import Permutation
from gamete.spaces.space import Space
from gamete.surrogates.features import can_screen

#: Past this many evaluations a fitness must be cheap, and a model would cost more than it saves.
MODEL_HORIZON = 30_000
#: Screening a round takes time that grows as the square of its size.
MODEL_CONCURRENCY = 500


def default_algorithm(task: Task, horizon: float, generational: bool) -> Algorithm:
    """Choose from the space, the goals, the horizon in evaluations, and the concurrency.

    Args:
        generational: The run counts generations, so each must be a whole population.
    """
    frugal = not (generational or task.dynamic or task.noisy or task.rarely_valid)
    screens = frugal and can_screen(task.layout) and not MODEL_HORIZON < horizon < math.inf
    screens = screens and task.concurrency <= MODEL_CONCURRENCY
    spaces = [part.space for part in task.layout.parts]
    if task.goals.count > 1:
        return _for_several_objectives(task, horizon, screens and bool(task.goals.constraints))
    if task.rarely_valid:  # The methods below restart at random, and would lose their foothold.
        return GA(_population(task, 20))
    if not task.dynamic and (geometric := _for_numbers(task, horizon, frugal, screens)):
        return geometric
    if task.dynamic or task.noisy:
        return GA(_population(task, min(50, max(8, horizon / 20)) if task.noisy else 50))
    # LinkageGA's first climb tries each gene, so it needs a budget well above their number.
    # Its moves, one group at a time, cannot trade along the edge of a constraint.
    if (
        frugal
        and not task.goals.constraints
        and 20 <= task.layout.size <= horizon / 2
        and not any(isinstance(s, Numbers) for s in spaces)
    ):
        from gamete.algorithms.linkage.algorithm import MAX_LANES, LinkageGA

        if LinkageGA.serves(task.layout):
            return LinkageGA(lanes=min(task.concurrency, MAX_LANES))
    if screens and any(isinstance(space, Numbers | Choice) for space in spaces):
        return screened_ga(task, horizon if horizon < math.inf else 2000)
    # With restarts, a small population that soon settles on an order loses nothing by it.
    share = 500 if task.caches and all(isinstance(s, Permutation) for s in spaces) else 100
    population = _population(task, min(100, max(10, horizon / share)))
    operators = _operators(task, several=False, screened=False)
    return GA(population, survival=Plus(), restarts=task.caches, **operators)


def _for_numbers(task: Task, horizon: float, frugal: bool, screens: bool) -> Algorithm | None:
    spaces = [part.space for part in task.layout.parts]
    numbers = [space for space in spaces if isinstance(space, Numbers) and not space.when]
    axes = sum(space.freedom for space in numbers)
    if len(numbers) < len(spaces) or not axes:
        return None
    from gamete.algorithms.cma.cmaes import CMAES
    from gamete.algorithms.cma.distribution import default_size
    from gamete.algorithms.portfolio.portfolio import MAX_AXES, Portfolio

    continuous = not any(space.scale.whole and space.freedom for space in numbers)
    if frugal and continuous and axes <= MAX_AXES and horizon >= 12 * axes:
        return Portfolio(lanes=task.concurrency)
    if screens and (axes <= 30 or horizon <= 50 * axes):
        return None
    return CMAES(max(default_size(axes) * (2 if task.noisy else 1), task.concurrency))


def screened_ga(task: Task, horizon: float) -> Algorithm:
    from gamete.algorithms.wrappers.screened import Screened

    genes, keep = task.layout.size, _whole_rounds(task, min(1 + horizon // 700, 20))
    wanted = max(4, min(horizon / 4, 40, 8 + genes + math.sqrt(horizon) / 3))
    population = _whole_rounds(task, _population(task, wanted))
    operators = _operators(task, several=False, screened=True)
    breeder = GA(population, offspring=80 + 8 * keep, survival=Plus(), elites=0, **operators)
    return Screened(breeder, keep, patience=40 + 20 * genes + 15 * keep)


def _for_several_objectives(task: Task, horizon: float, screened: bool) -> Algorithm:
    from gamete.algorithms.pareto.nsga2 import NSGA2
    from gamete.algorithms.pareto.nsga3 import NSGA3
    from gamete.algorithms.pareto.smsemoa import SMSEMOA
    from gamete.algorithms.wrappers.screened import Screened

    objectives = task.goals.count
    screened = screened and objectives <= 3
    operators = _operators(task, several=True, screened=screened)
    operators["restarts"] = task.caches and not task.rarely_valid
    if horizon > MODEL_HORIZON:
        return (NSGA2 if objectives == 2 else NSGA3)(_population(task, 100), **operators)
    # The front is kept apart from the population, which can be small and so converge sooner.
    least = max(8, min(20, horizon / 10), min(14 * objectives, horizon / 20) * (objectives > 3))
    population = _population(task, max(least, min(120, horizon / (20 * task.layout.size))))
    if objectives > 3:
        return NSGA3(population, offspring=_whole_rounds(task, population / 3), **operators)
    children = _whole_rounds(task, max(min(10, population / 2), population / 5))
    if screened:
        return Screened(SMSEMOA(population, offspring=10 * children, **operators), children)
    return SMSEMOA(population, offspring=children, **operators)


def _population(task: Task, wanted: float) -> int:
    return max(int(wanted), task.concurrency, len(task.initial))


def _whole_rounds(task: Task, count: float) -> int:
    return task.concurrency * math.ceil(count / task.concurrency)


def _operators(task: Task, *, several: bool, screened: bool) -> dict[str, Any]:
    """Numbers get steps that shrink as the population agrees, and bolder ones under a model."""
    many = task.goals.count > 3
    rate = (0.5 if several and not (screened or many) else 1.0) / max(task.layout.size, 2)
    # Among many objectives two members are seldom near, so their difference moves few genes.
    differential = (0.5, 0.2 if many else 0.9) if several else (0.6, 0.8, 1.2)

    def suited(slot: str, space: Space) -> slots.Operators:
        if isinstance(space, Permutation):  # Neighbours, places or precedence may be what counts.
            moves = mutation.Inversion(0.4), mutation.Swap(0.25), mutation.Transposition(0.15)
            return crossover.PMX(rate=0.5) if slot == "crossover" else list(moves)
        if not isinstance(space, Numbers):
            return slots.default(slot, space)
        if slot == "crossover":
            return crossover.SBX(rate=1.0 if many else 0.5 if several else 0.9)
        return [
            mutation.Differential(*differential),
            mutation.Polynomial(8 if screened else 20, rate),
            *([mutation.Creep(rate)] if space.scale.whole else []),
            *([mutation.Boundary(rate * (0.2 if several else 0.1))] if screened else []),
        ]

    slot_names = "crossover", "mutation"
    return {slot: slots.with_defaults(slot, "auto", task.layout, suited) for slot in slot_names}
