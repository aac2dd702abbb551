"""A selector at work on a list of values, outside any run."""

import numpy as np
from numpy.typing import ArrayLike

from gamete.core import checks
from gamete.core.counters import new_counters
from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.operators.breeding import Breeding
from gamete.spaces.bits import Bits
from gamete.spaces.rows.layout import Layout


def population_of(values: ArrayLike, direction: str, seed: int = 0) -> tuple[Breeding, Floats]:
    """A population with these fitness values, at the start of a run, and its costs."""
    sign = -1.0 if checks.one_of("direction", direction, ("min", "max")) == "max" else 1.0
    given = np.asarray(values)
    if given.ndim != 1 or not len(given) or given.dtype.kind not in "biuf":
        raise ValueError(f"values must be a list of numbers, not {checks.shown(values)}")
    context = Context(checks.whole("seed", seed), sign, counters=new_counters(1))
    breeding = Breeding.create(context, Layout(Bits()), len(given), 1, 2)
    cost = breeding.cost[: len(given)]
    cost[:] = sign * given.astype(np.float64)
    cost[cost == -np.inf] = np.nan  # An infinity in the good direction is a failure.
    return breeding, cost
