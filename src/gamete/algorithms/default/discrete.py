"""The default for one objective over orders, subsets, choices and bits."""

import math

from gamete.algorithms.default.breeding import affords_screening, plain_ga, screened_ga
from gamete.algorithms.protocol.search import Algorithm, Task


def for_discrete(task: Task, horizon: float, generational: bool) -> Algorithm:
    if generational or task.dynamic or task.noisy or task.rarely_valid:
        return plain_ga(task, horizon)
    # LinkageGA's first climb tries each gene, so it needs a budget well above their number.
    # Its moves, one group at a time, cannot trade along the edge of a constraint.
    if not task.goals.constraints and 20 <= task.layout.size <= horizon / 2:
        from gamete.algorithms.linkage.algorithm import MAX_LANES, LinkageGA

        if LinkageGA.serves(task.layout):
            return LinkageGA(lanes=min(task.concurrency, MAX_LANES))
    has_choices = any(part.space.is_categorical for part in task.layout.parts)
    if has_choices and affords_screening(task, horizon):
        return screened_ga(task, horizon if horizon < math.inf else 2000)
    return plain_ga(task, horizon)
