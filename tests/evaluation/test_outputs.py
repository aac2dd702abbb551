"""What a fitness returns is checked, and never reshaped to fit."""

from decimal import Decimal
from fractions import Fraction

import numba
import numpy as np
import pytest

import gamete as gm

BOX = gm.Real(0, 1, shape=2)


@pytest.mark.parametrize(
    "returned",
    [
        2,
        2.0,
        np.float32(2),
        np.int8(2),
        np.array(2.0),
        (2,),
        [2.0],
        {"value": 2},
        Fraction(2),
        Decimal(2),
    ],
    ids=repr,
)
def test_any_one_number_is_a_value(returned):
    assert gm.minimize(lambda x: returned, BOX, max_evals=2).value == 2.0


@pytest.mark.parametrize(
    "returned",
    [None, "2", 2j, (1, 2), [], np.ones((2, 2)), {"cost": 1}, 10**400],
    ids=lambda v: repr(v)[:20],
)
@pytest.mark.parametrize("on_error", ["raise", "skip"])
def test_anything_else_stops_the_run_and_keeps_its_work(returned, on_error):
    answers = iter([5.0, returned])
    with pytest.raises(gm.EvaluationError, match="returned the wrong thing") as caught:
        gm.minimize(lambda x: next(answers), BOX, on_error=on_error)
    assert isinstance(caught.value, TypeError)
    assert caught.value.result.value == 5.0
    assert caught.value.solution.shape == (2,)


@pytest.mark.parametrize(
    "fitness",
    [
        np.sum,
        lambda rows: rows,
        lambda rows: rows[1:, 0],
        lambda rows: rows[None, :, 0],
        lambda rows: rows[:, 0].astype(str),
    ],
)
def test_a_batch_must_return_one_row_a_solution(fitness):
    with pytest.raises(gm.EvaluationError, match=r"shape \(6,\), one row a solution"):
        gm.minimize(fitness, BOX, algorithm=gm.GA(6), batch=True)


def test_a_compiled_fitness_may_allocate_and_return_mixed_numbers():
    fitness = numba.njit(lambda x: ((x * 2)[0], int(x[1] > 0.5)))
    r = gm.maximize(
        fitness, BOX, constraints={"high": gm.AtLeast(1)}, algorithm=gm.GA(), max_evals=300
    )
    assert r.outputs == {"value": 2 * r.best[0], "high": 1}
    with pytest.raises(gm.EvaluationError, match="it must return 1"):
        gm.maximize(fitness, BOX, algorithm=gm.GA())


def test_a_compiled_fitness_that_returns_nothing_is_refused():
    with pytest.raises(TypeError, match="returns a number"):
        gm.minimize(numba.njit(lambda x: None), BOX, algorithm=gm.GA())


@pytest.mark.parametrize("batch", [False, True])
def test_other_named_outputs_are_kept_with_the_result(batch):
    def fitness(x):
        return {"value": x[..., 0], "double": 2 * x[..., 1], "unit": "kg"}

    r = gm.minimize(fitness, BOX, algorithm=gm.GA(5, elites=0), batch=batch, max_evals=500, seed=1)
    assert r.outputs == {"value": r.value, "double": 2 * r.best[1], "unit": "kg"}
