"""Ranking rows of scores, for steps that are written in Python."""

import numpy as np

from gamete.core.feasibility import rank_infeasible
from gamete.core.pareto import front_numbers
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import kernel

_rank_infeasible = kernel(rank_infeasible)


def single_cost(scores: Floats) -> Floats:
    """The objective, with infeasible rows put behind all feasible ones. NaN is a failure."""
    cost = scores[:, 0].copy()
    if scores.shape[1] > 1:
        _rank_infeasible(np.ascontiguousarray(scores), 1, np.zeros(scores.shape[1] - 1), cost)
    return cost


def best_rows(scores: Floats, objectives: int, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` rows that did not fail, best first. Chance decides among equals."""
    rows = rng.permutation(np.flatnonzero(scores[:, 0] == scores[:, 0]))
    scores = scores[rows]
    if objectives > 1:
        scores[:, objectives - 1] = front_numbers(scores[:, :objectives].copy())
    ranked = single_cost(scores[:, objectives - 1 :]).argsort(kind="stable")
    return rows[ranked[:count]]
