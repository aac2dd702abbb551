"""The default for one objective over numbers, alone or beside other genes."""

import math

from gamete.algorithms.default.breeding import affords_screening, plain_ga, screened_ga
from gamete.algorithms.protocol.search import Algorithm, Task


def for_numbers(task: Task, horizon: float, generational: bool) -> Algorithm:
    if task.rarely_valid or task.dynamic:
        return plain_ga(task, horizon)
    frugal = not (generational or task.noisy)
    screens = frugal and affords_screening(task, horizon)
    if geometric := _for_box(task, horizon, frugal, screens):
        return geometric
    if screens:
        return screened_ga(task, horizon if horizon < math.inf else 2000)
    return plain_ga(task, horizon)


def _for_box(task: Task, horizon: float, frugal: bool, screens: bool) -> Algorithm | None:
    spaces = [part.space for part in task.layout.parts]
    numbers = [space for space in spaces if space.scale and not space.when]
    axes = sum(space.freedom for space in numbers)
    if len(numbers) < len(spaces) or not axes:
        return None
    from gamete.algorithms.cma.cmaes import CMAES
    from gamete.algorithms.cma.distribution import default_size
    from gamete.algorithms.portfolio.portfolio import MAX_AXES, Portfolio

    continuous = not any(space.scale and space.scale.whole and space.freedom for space in numbers)
    if frugal and continuous and axes <= MAX_AXES and horizon >= 12 * axes:
        return Portfolio(lanes=task.concurrency)
    if screens and (axes <= 30 or horizon <= 50 * axes):
        return None
    return CMAES(max(default_size(axes) * (2 if task.noisy else 1), task.concurrency))
