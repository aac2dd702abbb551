"""How many of a run's first evaluations Gaussian processes choose."""

import math

import numpy as np

from gamete.algorithms.modelling.limits import MAX_GENES, MAX_OBJECTIVES, modelled_genes
from gamete.algorithms.protocol.search import Algorithm, Task

#: The count for each horizon, and evenly in its logarithm between. A long run's fitness must be
#: cheap, so the models would cost more time than they save.
_HORIZONS, _COUNTS = (500, 2000), (150, 0)
_WITHOUT_HORIZON = 60
#: Past so many genes, and so many outputs, the count falls.
_EASY_GENES, _EASY_OUTPUTS = 20, 12


def led_by_models(task: Task, horizon: float, then: Algorithm) -> Algorithm:
    """The algorithm, after as many evaluations chosen by models as are worth their time."""
    goals, genes = task.goals, modelled_genes(task.layout)
    spaces = [part.space for part in task.layout.parts]
    is_served = any(space.scale or space.is_categorical for space in spaces)
    is_served &= goals.count <= MAX_OBJECTIVES and not (goals.vector or goals.descriptors)
    # A model of the whole box says nothing of a guess's surroundings if the bounds are very wide.
    if task.dynamic or task.rarely_valid or task.layout.is_bent or not is_served:
        return then
    count = float(np.interp(math.log(horizon), np.log(_HORIZONS), _COUNTS))
    count = count if horizon < math.inf else _WITHOUT_HORIZON
    count *= float(np.interp(genes, (_EASY_GENES, MAX_GENES), (1, 0)))
    count *= min(1, _EASY_OUTPUTS / len(goals.names))
    # So few that they are only the first design, or one round, teach nothing.
    if count < max(genes + 10, 2 * task.concurrency):
        return then
    from gamete.algorithms.bayesian.algorithm import Bayesian

    return Bayesian(round(count), then=then)
