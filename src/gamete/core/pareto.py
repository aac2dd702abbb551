"""Pareto dominance, from moocore. Callers must leave out failures: it ranks NaN first.

moocore sweeps along the last objective, and takes a third less time if the rows rise in it.
"""

import math

import numpy as np

from gamete.core.sort_keys import rising_order
from gamete.jit.arrays import Bools, Floats, Ints

_HUGE = 1e308  # moocore marks the ends of its lists with infinities.


def non_dominated(cost: Floats) -> Bools:
    """Which rows no other dominates. Of equal rows, only the first."""
    import moocore

    kept = np.ones(len(cost), np.bool_)
    if len(cost) > 1:
        cost = np.minimum(cost, _HUGE)
        order = rising_order(cost[:, -1])
        kept[order] = moocore.is_nondominated(cost.take(order, 0))
    return kept


def front_numbers(cost: Floats, enough: float = math.inf) -> Ints:
    """For each row, 0 if it is non-dominated, 1 if it is once those are gone, and so on.

    If the first front has `enough` rows, all others get 1.
    """
    import moocore

    if len(cost) < 2:
        return np.zeros(len(cost), np.int64)
    cost = np.minimum(cost, _HUGE)
    later = ~moocore.is_nondominated(cost, keep_weakly=True)
    fronts: Ints = later.astype(np.int64)
    if np.count_nonzero(later) > max(len(cost) - enough, 1):
        fronts[later] += moocore.pareto_rank(cost[later])
    return fronts


def hypervolume(cost: Floats, reference: Floats) -> float:
    import moocore

    inside = cost[(cost < reference).all(axis=1)]
    return float(moocore.hypervolume(inside, ref=reference)) if len(inside) else 0.0


def contributions(cost: Floats, reference: Floats) -> Floats:
    """The volume that each row alone dominates. Equal rows have none."""
    import moocore

    return np.asarray(moocore.hv_contributions(cost, ref=reference))
