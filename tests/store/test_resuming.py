"""The same call again gives what an unbroken run would."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

import gamete as gm
from gamete.run import ticker
from gamete.run.store import journal, saving
from tests.store import killing
from tests.support.fitness import (
    Recorder,
    assert_same_run,
    sphere,
    weighted,
    weighted_batch,
    weighted_compiled,
)
from tests.support.processes import logged, wait_until

SPACE = gm.Real(-5, 5, shape=4)
RUN = {"algorithm": gm.GA(10), "seed": 1, "horizon": 200}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run"


def breaking(function, call, error=KeyboardInterrupt):
    """A recorder that raises once, in this call."""

    def fitness(x):
        if recorder.calls == call:
            raise error
        return function(x)

    recorder = Recorder(fitness)
    return recorder


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_twenty_kills_change_nothing_and_repeat_only_calls_in_flight(tmp_path, path):
    command = [sys.executable, "-m", killing.__name__, tmp_path, "20"]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[2])
    assert 0 < gm.load(path).evaluations < killing.EVALUATIONS
    resumed, unbroken = killing.run(tmp_path / "calls", store=path), killing.run()
    for r in (resumed, gm.load(path)):
        assert_same_run(r, unbroken)
        np.testing.assert_equal([*map(vars, r.failures)], [*map(vars, unbroken.failures)])
        assert r.outputs == unbroken.outputs
    calls = map(str.split, logged(tmp_path / "calls"))
    lives = [[x for _, x in life] for _, life in groupby(calls, lambda call: call[0])]
    finished = [x for life in lives for x in life[:-1]]
    assert len(lives) > 16
    assert len(finished) == len(set(finished))
    assert len({x for life in lives for x in life}) == killing.EVALUATIONS
    assert len(list(gm.load(path).store.records())) == killing.EVALUATIONS


@pytest.mark.parametrize("fitness", [weighted, weighted_compiled, weighted_batch])
def test_a_larger_budget_continues_with_the_stored_seed_and_horizon(fitness, path):
    keywords = {"batch": fitness is weighted_batch}
    first = gm.minimize(fitness, SPACE, max_evals=137, concurrency=3, store=path, **keywords)
    resumed = gm.minimize(fitness, SPACE, max_evals=400, store=path, **keywords)
    keywords |= {"seed": first.seed, "horizon": 137, "concurrency": 3}
    unbroken = gm.minimize(fitness, SPACE, max_evals=400, **keywords)
    assert_same_run(resumed, unbroken)
    assert_same_run(gm.load(path), unbroken)
    assert list(path.parent.iterdir()) == [path]


def test_a_finished_run_makes_no_call(path):
    fitness = Recorder(sphere)
    results = [gm.minimize(fitness, SPACE, max_evals=35, store=path, **RUN) for _ in range(2)]
    assert_same_run(*results)
    assert fitness.calls == 35


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
@pytest.mark.parametrize("threads", [0, 1])
def test_a_run_that_broke_off_tries_that_candidate_again_and_no_other(path, error, threads):
    fitness = breaking(sphere, 26, error)
    with ThreadPoolExecutor(1) as executor:
        keywords = {"max_evals": 60, "store": path, "workers": executor if threads else None, **RUN}
        with pytest.raises((gm.Interrupted, gm.EvaluationError)):
            gm.minimize(fitness, SPACE, **keywords)
        assert gm.load(path).value == min(fitness.values)
        resumed = gm.minimize(fitness, SPACE, **keywords)
    assert fitness.calls == 61
    assert_same_run(resumed, gm.minimize(sphere, SPACE, max_evals=60, **RUN))


def test_a_batch_run_that_broke_off_repeats_no_batch(path):
    fitness = breaking(weighted_batch, 3)
    keywords = {"batch": True, "max_generations": 5, **RUN}
    with pytest.raises(gm.Interrupted):
        gm.minimize(fitness, SPACE, store=path, **keywords)
    resumed = gm.minimize(fitness, SPACE, store=path, **keywords)
    assert fitness.calls == 7
    assert_same_run(resumed, gm.minimize(weighted_batch, SPACE, **keywords))


def test_calls_that_finished_behind_a_slow_one_outlive_a_save(path, monkeypatch):
    monkeypatch.setattr(saving, "SAVE_SECONDS", 0)
    monkeypatch.setattr(saving, "_REPLAYED", 0)
    monkeypatch.setattr(ticker, "TICK_SECONDS", 0.005)
    calls, stuck = [], threading.Event()

    def fitness(n):
        calls.append(n)
        if n == 1 and not stuck.is_set():
            stuck.set()
            wait_until(lambda: len(calls) == 8 and gm.load(path).evaluations == 7)
            raise KeyboardInterrupt
        return n

    monkeypatch.setattr(journal, "COSTLY_SECONDS", 0)
    keywords = {"algorithm": gm.GA(8), "initial": range(8), "max_evals": 8, "store": path}
    with ThreadPoolExecutor(2) as threads, pytest.raises(gm.Interrupted):
        gm.maximize(fitness, gm.Integer(0, 7), workers=threads, **keywords)
    assert gm.maximize(fitness, gm.Integer(0, 7), **keywords).evaluations == 8
    assert calls[8:] == [1]


@pytest.mark.parametrize("objectives", [{"a": "max"}, {"a": "max", "b": "min"}])
def test_load_during_a_run_has_cheap_calls_that_a_long_one_follows(path, objectives, monkeypatch):
    monkeypatch.setattr(journal, "COMMIT_SECONDS", 0.01)
    seen = []

    def outputs(x):
        return {"a": x[0], "b": x[0] + x[1], "c": x[2] if x[3] < 3 else np.nan}

    def fitness(x):
        if recorder.calls == 28:
            wait_until(lambda: gm.load(path).evaluations == 27)
            seen.append(gm.load(path))
        return outputs(x)

    recorder = Recorder(fitness)
    keywords = {"objectives": objectives, "constraints": {"c": gm.AtMost(0)}, **RUN}
    keywords["algorithm"] = gm.NSGA2(10) if "b" in objectives else gm.GA(10)
    for budget in (12, 30):
        gm.optimize(recorder, SPACE, max_evals=budget, store=path, **keywords)
    [loaded], stopped = seen, gm.optimize(outputs, SPACE, max_evals=27, **keywords)
    for name in ("solutions", "values", "extras"):
        np.testing.assert_equal(getattr(loaded.front, name), getattr(stopped.front, name))
    assert (loaded.stop_reason, loaded.failure_count) == ("unfinished", stopped.failure_count)


def test_a_run_in_which_everything_failed_starts_again(path):
    with pytest.raises(gm.EvaluationError, match="all 20 evaluations failed"):
        gm.minimize(lambda x: np.nan, SPACE, max_evals=20, store=path, **RUN)
    assert gm.minimize(sphere, SPACE, max_evals=20, store=path, **RUN).failure_count == 0


def test_sys_exit_loses_no_finished_call(tmp_path):
    calls = []

    def fitness(x):
        calls.append(x)
        if len(calls) == 30:
            raise SystemExit
        return x

    settings = {"algorithm": gm.GA(), "max_evals": 50, "seed": 1, "store": tmp_path / "run.gamete"}
    with pytest.raises(SystemExit):
        gm.minimize(fitness, gm.Real(0, 1), **settings)
    gm.minimize(fitness, gm.Real(0, 1), **settings)
    assert len(calls) == 51
