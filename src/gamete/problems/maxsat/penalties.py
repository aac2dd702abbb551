"""Raising and lowering the clauses' weights in the search, which are called penalties here.

They rise on broken clauses and now and then all fall, as in PAWS (Thornton and others, 2004). Hard
and soft clauses are treated apart, as in SATLike (Lei and Cai, 2018).

A *diversifying* search tries to satisfy every clause, which drives it far afield. An *intensifying*
one keeps near the formula's own weights, and finds for each hard clause the least penalty that
makes it hold.
"""

from typing import NamedTuple

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Array, Ints
from gamete.jit.kernels import inline
from gamete.jit.records import Count
from gamete.problems.maxsat.flips import FlipState, add_penalty
from gamete.problems.maxsat.formula import Clauses

INTENSIFY, DIVERSIFY = range(2)
# Penalties are whole, so that gains never drift. A soft clause of mean weight starts at _UNIT.
_UNIT, _INTENSIFY_HARD_UNIT = 1_000, 150
_MOST, _MOST_INTENSIFY_SOFT_UNITS = 2**36, 4


class Penalties(NamedTuple):
    """`units[mode]` has each clause's least penalty, and `raised` lists those that are above it."""

    units: Ints
    raised: Array
    used: Count


def new_penalties(context: Context, formula: Clauses) -> Penalties:
    soft, units = formula.weights[formula.hard :], np.full((2, len(formula.weights)), _UNIT)
    units[INTENSIFY] = _INTENSIFY_HARD_UNIT
    units[:, formula.hard :] = np.maximum(1, np.rint(soft / soft.sum() * len(soft) * _UNIT))
    raised = context.array("raised", len(formula.weights), np.uint32)
    return Penalties(units, raised, context.record("used", Count()))


@inline
def _stride(penalty: int, unit: int) -> int:
    """It grows with a high penalty, so that a hard clause soon outweighs any soft one."""
    return max(unit, penalty >> 5)


@inline
def raise_penalties(
    state: FlipState, penalties: Penalties, mode: int, start: int, count: int
) -> None:
    """Raise those of `broken[start : start + count]`."""
    used, is_capped = penalties.used, mode == INTENSIFY and start >= state.formula.hard
    for place in range(start, start + count):
        clause = np.uint64(state.broken[place])
        penalty, unit = state.penalty[clause], penalties.units[mode, clause]
        if penalty < (_MOST_INTENSIFY_SOFT_UNITS * unit if is_capped else _MOST):
            if penalty == unit:
                penalties.raised[used.count] = clause
                used.count += 1
            add_penalty(state, clause, _stride(penalty, unit))


@inline
def lower_penalties(state: FlipState, penalties: Penalties, mode: int) -> None:
    """Lower all that are raised. A calm search spares broken hard clauses, to find its way back."""
    used, spared = penalties.used, state.formula.hard if mode == INTENSIFY else 0
    for place in range(used.count - 1, -1, -1):
        clause = np.uint64(penalties.raised[place])
        if penalties.raised[place] < spared and state.holders[clause, 0] == 0:
            continue
        penalty, unit = state.penalty[clause], penalties.units[mode, clause]
        lowered = penalty - _stride(penalty, unit)
        if lowered <= unit:
            lowered = unit
            used.count -= 1
            penalties.raised[place] = penalties.raised[used.count]
        add_penalty(state, clause, lowered - penalty)
