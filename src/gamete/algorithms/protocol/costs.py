"""One cost for each row of scores, for algorithms whose steps are in Python."""

import numpy as np

from gamete.core.feasibility import rank_infeasible
from gamete.jit.arrays import Floats
from gamete.jit.kernels import kernel

_rank_infeasible = kernel(rank_infeasible)


def single_cost(scores: Floats) -> Floats:
    """The objective, with infeasible rows put behind all feasible ones. NaN is a failure."""
    cost = scores[:, 0].copy()
    if scores.shape[1] > 1:
        _rank_infeasible(np.ascontiguousarray(scores), 1, np.zeros(scores.shape[1] - 1), cost)
    return cost
