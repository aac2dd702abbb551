import math

import numba
import numpy as np
import pytest

import gamete as gm
from gamete.algorithms.wrappers.stagnation import Stagnation
from gamete.core.goals import Goals
from gamete.core.state import Context

ONE, TWO = {"a": "min"}, {"a": "min", "b": "min"}
LIMITS = {"c": gm.AtMost(0), "d": gm.AtMost(0)}


def waits(rows, objectives=ONE, constraints=None, tolerance=0.0):
    stagnation = Stagnation(Context(0), Goals(objectives, constraints), tolerance)
    return [stagnation.observe(np.array([row], float)) or stagnation.waited for row in rows]


def test_equal_worse_and_failed_candidates_are_no_progress():
    assert waits([[5], [5], [6], [math.nan], [4], [4]]) == [0, 1, 2, 3, 0, 1]


def test_a_gain_must_pass_the_tolerance():
    assert waits([[100], [99.5], [98]], tolerance=0.01) == [0, 1, 0]


def test_a_new_trade_between_objectives_is_progress():
    assert waits([[1, 5], [5, 1], [5, 5], [3, 3], [1, 5], [4, 3]], TWO) == [0, 0, 1, 0, 1, 2]


def test_excesses_count_until_a_solution_is_feasible():
    rows = [[1, 3, -1], [0, 3, -2], [9, 2, 0], [50, 0, 0], [0, 1, 0], [49, -1, 0]]
    assert waits(rows, constraints=LIMITS) == [0, 1, 0, 0, 1, 0]


def plateau(x):
    """The first 8 bits are a trap. The rest do not count, so equal variants never run out."""
    ones = x[:8].sum()
    return 8.0 if ones == 8 else 7.0 - ones


@pytest.mark.parametrize("form", ["plain", "compiled", "batch"])
def test_restarts_leave_a_plateau_in_every_form_of_fitness(form):
    fitness = {"plain": plateau, "compiled": numba.njit(plateau)}.get(
        form, lambda rows: [plateau(x) for x in rows]
    )

    def best(restarts):
        ga = gm.GA(10, survival=gm.survival.Plus(), restarts=restarts)
        keywords = {"batch": form == "batch", "max_evals": 60_000, "target": 8, "seed": 2}
        return gm.maximize(fitness, gm.Bits(40), algorithm=ga, **keywords).value

    assert (best(False), best(True)) == (7, 8)
