"""A failure never wins and never hides, and no finished work is lost."""

import math
import signal
import threading

import numba
import numpy as np
import pytest

import gamete as gm
from tests.support.fitness import Recorder, weighted, weighted_compiled

LINE = gm.Real(0, 1, shape=1)
TEN = gm.GA(10)


@numba.njit
def fragile(x):
    if x[0] > 0.8:
        raise ZeroDivisionError("too far")
    return x[0]


FORMS = pytest.mark.parametrize("fitness", [fragile, fragile.py_func], ids=["compiled", "plain"])


@pytest.mark.parametrize(
    ("run", "bad", "kind"),
    [
        (gm.minimize, math.nan, "nan"),
        (gm.minimize, -math.inf, "infinity"),
        (gm.maximize, math.inf, "infinity"),
    ],
)
def test_nan_and_a_good_infinity_are_failures_that_rank_last(run, bad, kind):
    fitness, views = Recorder(lambda x: bad if x[0] > 0.5 else x[0]), []
    r = run(fitness, LINE, algorithm=TEN, max_evals=300, seed=1, callback=views.append)
    failed = [x for x in fitness.solutions if x[0] > 0.5]
    assert r.value == r.best[0] <= 0.5
    assert r.failure_count == len(failed) > 0
    np.testing.assert_array_equal([failure.solution for failure in r.failures], failed[:100])
    assert {failure.kind for failure in r.failures} == {kind}
    assert all(view.value in view.values for view in views)  # The elite is never a failure.
    assert np.isfinite(r.history.mean[:-1]).all()


def test_a_bad_infinity_is_a_legal_worst_value():
    r = gm.minimize(lambda x: math.inf, LINE, max_evals=30)
    assert (r.value, r.failure_count) == (math.inf, 0)


def test_the_list_of_failures_is_capped_and_the_count_is_not():
    calls = iter(range(1000))
    r = gm.minimize(lambda x: 1 / (next(calls) == 3), LINE, max_evals=400, on_error="skip")
    assert (len(r.failures), r.failure_count) == (100, 399)


@FORMS
def test_an_exception_stops_the_run_with_its_cause_and_the_work_so_far(fitness):
    start = [[0.3], [0.6], [0.9], [0.7]]
    with pytest.raises(gm.EvaluationError, match="ZeroDivisionError: too far") as caught:
        gm.maximize(fitness, LINE, algorithm=TEN, initial=start)
    error = caught.value
    assert isinstance(error.__cause__, ZeroDivisionError)
    assert error.solution.tolist() == [0.9]
    assert (error.result.value, error.result.evaluations) == (0.6, 3)


@FORMS
def test_on_error_skip_records_the_exception(fitness):
    r = gm.maximize(fitness, LINE, algorithm=TEN, on_error="skip", max_evals=300, seed=1)
    assert 0.75 < r.value <= 0.8
    assert r.evaluations == 300
    assert r.failures
    for failure in r.failures:
        assert failure.solution[0] > 0.8
        assert (failure.kind, failure.message) == ("exception", "ZeroDivisionError: too far")


def test_an_exception_from_a_batch_fails_all_its_rows():
    calls = iter(range(9))
    r = gm.minimize(
        lambda rows: rows[:, 0] * (1 // abs(next(calls) - 1)),
        LINE,
        algorithm=TEN,
        batch=True,
        on_error="skip",
        max_generations=2,
    )
    assert (r.evaluations, r.failure_count) == (28, 9)


@pytest.mark.parametrize("limit", [{"max_evals": 5}, {"target": 0}])
def test_if_everything_fails_the_real_cause_is_raised(limit):
    with pytest.raises(gm.EvaluationError, match="KeyError: 'typo'") as caught:
        gm.minimize(lambda x: {}["typo"], LINE, on_error="skip", **limit)
    assert isinstance(caught.value.__cause__, KeyError)
    with pytest.raises(gm.EvaluationError, match="NaN"):
        gm.minimize(lambda x: math.nan, LINE, **limit)


def test_an_error_in_a_callback_keeps_the_result():
    with pytest.raises(ZeroDivisionError) as caught:
        gm.minimize(weighted, LINE, algorithm=TEN, callback=lambda view: 1 / 0)
    assert caught.value.result.evaluations == 10


def test_ctrl_c_keeps_every_finished_call():
    def interrupted(x):
        if fitness.calls == 26:
            raise KeyboardInterrupt
        return weighted(x)

    fitness = Recorder(interrupted)
    with pytest.raises(KeyboardInterrupt, match=r"sys\.last_value\.result") as caught:
        gm.minimize(fitness, gm.Real(0, 1, shape=3), algorithm=TEN)
    r = caught.value.result
    assert isinstance(caught.value, gm.Interrupted)
    assert (r.value, r.evaluations, r.stop_reason) == (min(fitness.values), 26, "interrupted")
    assert f"{r.value:.10g}" in str(caught.value)


def test_ctrl_c_reaches_an_endless_compiled_run_and_nothing_is_left_running():
    space = gm.Bits(50)
    gm.minimize(weighted_compiled, space, algorithm=TEN, max_evals=50)
    threads = threading.active_count()
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(gm.Interrupted) as caught:
        gm.minimize(weighted_compiled, space, algorithm=TEN, target=-1, max_time=60)
    timer.join()
    assert caught.value.result.value == weighted(caught.value.result.best)
    assert caught.value.result.seconds < 60
    assert threading.active_count() == threads


def test_ctrl_c_before_the_first_evaluation_is_an_interruption_too():
    def rate(progress):  # It is first called while the run is being set up.
        raise KeyboardInterrupt

    with pytest.raises(gm.Interrupted) as caught:
        gm.maximize(sum, gm.Bits(9), algorithm=gm.GA(mutation=gm.mutation.BitFlip(rate)))
    assert caught.value.result is None
