"""The default for several objectives."""

from gamete.algorithms.default.breeding import (
    MODEL_HORIZON,
    affords_screening,
    operators_for,
    population_for,
    whole_rounds,
)
from gamete.algorithms.protocol.search import Algorithm, Task
from gamete.surrogates.features import can_screen

#: Evaluations for each member and gene, and for each member where there are equalities.
_A_GENE, _WITH_EQUALITIES = 17, 30
#: So many numbers in a run are drawn afresh, to find parts of the front that the population lost.
_RESETS = 250


def for_several_objectives(task: Task, horizon: float) -> Algorithm:
    from gamete.algorithms.pareto.nsga2 import NSGA2
    from gamete.algorithms.pareto.nsga3 import NSGA3
    from gamete.algorithms.pareto.smsemoa import SMSEMOA
    from gamete.algorithms.wrappers.projection import can_project
    from gamete.algorithms.wrappers.screened import Screened

    objectives, is_long = task.goals.count, horizon > MODEL_HORIZON
    screened = bool(task.goals.constraints) and objectives <= 3 and not is_long
    screened = screened and affords_screening(task, horizon)
    # At any horizon, since without the model hardly a child would meet an equality.
    projects = can_project(task) and can_screen(task.layout) and not task.dynamic
    screened |= projects
    resets = min(0.1, _RESETS / horizon) if objectives <= 3 else 0.0
    operators = operators_for(task, several=True, screened=screened, resets=resets)
    operators["restarts"] = not (task.rarely_valid or task.dynamic or task.noisy)
    # The front is kept apart from the population, which can be small and so converge sooner.
    least = max(8, min(20, horizon / 10), min(14 * objectives, horizon / 20) * (objectives > 3))
    wanted = max(least, min(120, horizon / (_A_GENE * task.layout.size)))
    wanted = max(wanted, min(100, horizon / _WITH_EQUALITIES)) if projects else wanted
    population = population_for(task, 100 if is_long else wanted)
    kind: type[NSGA2 | NSGA3 | SMSEMOA]
    if is_long:
        kind, children = NSGA2 if objectives == 2 else NSGA3, population
    elif objectives > 3:
        kind, children = NSGA3, whole_rounds(task, population / 3)
    else:
        kind, children = SMSEMOA, whole_rounds(task, max(min(10, population / 2), population / 5))
    if screened:
        choice = 3 if projects else 10  # A bolder choice of children would miss the band.
        return Screened(kind(population, offspring=choice * children, **operators), children)
    return kind(population, offspring=children, **operators)
