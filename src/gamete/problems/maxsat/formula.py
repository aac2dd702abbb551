"""Clauses as arrays."""

import math
from typing import NamedTuple

import numpy as np

from gamete.jit.arrays import Array, Bools, Floats, Ints
from gamete.jit.kernels import inline, routine

MAX_VARIABLES, MAX_LITERALS = 10_000_000, 50_000_000
MAX_TOTAL = 2**53  # Sums of whole weights are exact below this.


class Clauses(NamedTuple):
    """The clauses that a solution can both satisfy and break. The hard ones come first.

    Attributes:
        literals: 2v where variable v must be false and 2v + 1 where it must be true, v from 0.
        starts: Clause c is literals[starts[c] : starts[c + 1]], and has no variable twice.
        weights: 0 for a hard clause.
        lost_weight, lost_hard: What the empty clauses cost every solution.
    """

    literals: Array
    starts: Array
    weights: Floats
    hard: int
    lost_weight: float
    lost_hard: int


def new_formula(literals: Ints, lengths: Ints, weights: Floats) -> Clauses:
    """From signed variables counted from 1, clause after clause. A hard one weighs infinity."""
    is_hard = np.isinf(weights)
    lost = float(weights[~is_hard & (lengths == 0)].sum()), int((is_hard & (lengths == 0)).sum())
    order = np.argsort(~is_hard, kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    keys = np.repeat(rank << 32, lengths)
    keys += 2 * np.abs(literals) - 2 + (literals > 0)
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    matters = ((lengths > 0) & (weights > 0))[order]
    matters[keys[1:][keys[1:] ^ keys[:-1] == 1] >> 32] = False  # It has both v and not v.
    keys = keys[matters[keys >> 32]]
    kept = order[matters]
    return Clauses(
        keys.astype(np.uint32),
        starts_of(np.bincount(keys >> 32, minlength=len(order))[matters]),
        np.where(is_hard, 0.0, weights)[kept],
        int(is_hard[kept].sum()),
        *lost,
    )


def starts_of(lengths: Ints) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.uint32)


@routine
def weight_and_broken(values: Bools, formula: Clauses) -> tuple[float, float]:
    weight, broken = formula.lost_weight, formula.lost_hard
    for clause in range(len(formula.weights)):
        holds = False
        for place in range(formula.starts[clause], formula.starts[clause + 1]):
            literal = formula.literals[place]
            holds |= values[literal >> 1] == literal & 1
        if not holds:
            weight += formula.weights[clause]
            broken += clause < formula.hard
    return weight, float(broken)


@inline
def weight_if_feasible(values: Bools, formula: Clauses) -> float:
    weight, broken = weight_and_broken(values, formula)
    return math.inf if broken else weight
