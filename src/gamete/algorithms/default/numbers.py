"""The default for one objective over numbers, alone or beside other genes."""

import math

from gamete.algorithms.default.breeding import affords_screening, plain_ga, screened_ga
from gamete.algorithms.protocol.search import Algorithm, Task


def for_numbers(task: Task, horizon: float) -> Algorithm:
    if task.rarely_valid or task.dynamic:
        return plain_ga(task, horizon)
    from gamete.algorithms.cma.cmaes import CMAES
    from gamete.algorithms.portfolio.portfolio import MAX_AXES, Portfolio

    spaces = [part.space for part in task.layout.parts]
    axes = sum(space.freedom for space in spaces)
    if all(space.scale and not space.when for space in spaces):
        return Portfolio() if axes <= MAX_AXES else CMAES()
    breeder = _breeder(task, horizon)
    has_reals = any(space.scale and not space.scale.whole and space.freedom for space in spaces)
    return Portfolio(explorer=breeder) if has_reals and axes <= MAX_AXES else breeder


def _breeder(task: Task, horizon: float) -> Algorithm:
    if affords_screening(task, horizon):
        return screened_ga(task, horizon if horizon < math.inf else 2000)
    return plain_ga(task, horizon)
