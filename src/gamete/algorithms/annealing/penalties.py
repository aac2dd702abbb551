"""Weights that turn the constraints' excesses into cost, so that a search can cross them.

A weight rises while the current solution breaks its constraint, and otherwise falls.
"""

import math
from typing import Any

from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.kernels import inline

#: The rows of a table with a column for each score: its weight, the mean size of its changes, and
#: how many of those were seen. The cost's own weight says whether the others adapt.
WEIGHT, STEP, STEPS = range(3)
#: The powers of e by which a weight would fall in a cycle, and would rise at its start. It rises
#: faster late in the cycle, and the longer the chain has been infeasible.
_FALLING, _RISING, _LATE_HASTE, _LONG_HASTE = 30, 2.2, 20, 30
#: The most that a step of excess may cost at first, in steps of the cost; its growth in a cycle.
_FIRST_CEILING, _CEILING_GROWTH = 15, 30


def new_penalties(context: Context, scores: int, weight: Any) -> Floats:
    """The table. A `weight` of 0 asks for weights that adapt."""
    penalties = context.array("penalties", (3, scores))
    penalties[WEIGHT, 0], penalties[WEIGHT, 1:] = not weight, weight or 1.0
    return penalties


@inline
def energy(scores: Floats, penalties: Floats) -> float:
    """The cost with its penalties. A failure's is infinite."""
    total = scores[0]
    for index in range(1, len(scores)):
        if scores[index] > 0:
            total += penalties[WEIGHT, index] * scores[index]
    return float(total) if total == total else math.inf


@inline
def measure_steps(old: Floats, new: Floats, penalties: Floats) -> None:
    """Learn the size of each score's changes. The first weights make those sizes equal."""
    for index in range(len(old)):
        floor = 0.0 if index else -math.inf
        change = abs(max(new[index], floor) - max(old[index], floor))
        if 0 < change < math.inf:
            penalties[STEPS, index] += 1
            steps = penalties[STEPS, index]
            penalties[STEP, index] += (change - penalties[STEP, index]) / min(steps, 256)
            if index and steps <= 16 and penalties[WEIGHT, 0]:
                penalties[WEIGHT, index] = _cost_step(penalties) / penalties[STEP, index]


@inline
def _cost_step(penalties: Floats) -> float:
    return float(penalties[STEP, 0]) if penalties[STEPS, 0] else 1.0


@inline
def adapt(
    current: Floats, penalties: Floats, elapsed: float, fraction: float, infeasible_for: float
) -> None:
    """Change the weights, `elapsed` after the last time. Times are shares of a cycle."""
    if len(current) == 1 or not penalties[WEIGHT, 0]:
        return
    up = min(elapsed * _RISING * _LATE_HASTE**fraction * (1 + _LONG_HASTE * infeasible_for), 0.3)
    down = min(elapsed * _FALLING * (0.7 if infeasible_for else 1.0), 0.3)
    # Without a ceiling, the weights and the temperature can drive each other up.
    ceiling = _FIRST_CEILING * _CEILING_GROWTH**fraction * _cost_step(penalties)
    for index in range(1, len(current)):
        weight, step = penalties[WEIGHT, index], penalties[STEP, index]
        if current[index] > 0 and step:
            weight = min(weight * (1 + up), ceiling / min(step, current[index]))
        elif weight * step > 1e-4 * _cost_step(penalties):
            weight *= 1 - down
        penalties[WEIGHT, index] = weight
