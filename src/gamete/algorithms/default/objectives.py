"""The default for several objectives."""

from gamete.algorithms.default.breeding import (
    MODEL_HORIZON,
    affords_screening,
    operators_for,
    population_for,
    whole_rounds,
)
from gamete.algorithms.protocol.search import Algorithm, Task


def for_several_objectives(task: Task, horizon: float, generational: bool) -> Algorithm:
    from gamete.algorithms.pareto.nsga2 import NSGA2
    from gamete.algorithms.pareto.nsga3 import NSGA3
    from gamete.algorithms.pareto.smsemoa import SMSEMOA
    from gamete.algorithms.wrappers.screened import Screened

    objectives = task.goals.count
    screened = not generational and affords_screening(task, horizon)
    screened = screened and bool(task.goals.constraints) and objectives <= 3
    operators = operators_for(task, several=True, screened=screened)
    operators["restarts"] = task.caches and not task.rarely_valid
    if horizon > MODEL_HORIZON:
        return (NSGA2 if objectives == 2 else NSGA3)(population_for(task, 100), **operators)
    # The front is kept apart from the population, which can be small and so converge sooner.
    least = max(8, min(20, horizon / 10), min(14 * objectives, horizon / 20) * (objectives > 3))
    population = population_for(task, max(least, min(120, horizon / (20 * task.layout.size))))
    if objectives > 3:
        return NSGA3(population, offspring=whole_rounds(task, population / 3), **operators)
    children = whole_rounds(task, max(min(10, population / 2), population / 5))
    if screened:
        return Screened(SMSEMOA(population, offspring=10 * children, **operators), children)
    return SMSEMOA(population, offspring=children, **operators)
