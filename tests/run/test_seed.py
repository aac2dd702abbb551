"""A seed and the settings fix the run."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import gamete as gm
from gamete.evaluation.evaluators.choice import choose_evaluator
from gamete.run import ticker
from gamete.run.engine import Engine
from gamete.run.loop import drive
from gamete.run.runner import run
from gamete.run.settings import Settings
from gamete.spaces.rows.layout import Layout
from tests.support.fitness import assert_same_run, weighted, weighted_batch, weighted_compiled

SPACES = [gm.Bits(130), gm.Real(-5, 5, shape=7), gm.Permutation(9)]


def engine_for(fitness, space, **keywords):
    layout = Layout(space)
    settings = Settings(layout, {"value": "min"}, {"seed": 5, "algorithm": gm.GA(11), **keywords})
    return Engine(layout, settings, choose_evaluator(fitness, layout, False))


@pytest.mark.parametrize("space", SPACES, ids=repr)
@pytest.mark.parametrize("cache", [True, False])
def test_the_compiled_loop_is_bit_identical_to_the_python_one(space, cache, monkeypatch):
    keywords = {"algorithm": gm.GA(301), "max_evals": 2500, "seed": 4, "cache": cache}
    compiled = gm.minimize(weighted_compiled, space, **keywords)
    assert_same_run(compiled, gm.minimize(weighted, space, **keywords))
    assert_same_run(compiled, gm.minimize(weighted_batch, space, batch=True, **keywords))
    assert_same_run(compiled, gm.minimize(weighted_compiled, space, callback=id, **keywords))
    monkeypatch.setattr("gamete.run.engine.bind_loop", partial(partial, drive))
    assert_same_run(compiled, gm.minimize(weighted, space, **keywords))


def test_a_compiled_fitness_leaves_no_python_in_the_loop():
    engine = engine_for(weighted_compiled, gm.Bits(20), max_generations=50)
    engine.advance()
    called = []
    sys.setprofile(lambda frame, event, _: event == "call" and called.append(frame.f_code.co_name))
    engine.advance()
    sys.setprofile(None)
    assert engine.context.counters.generation == 51
    assert len(called) < 5


def test_a_drawn_seed_is_reported_and_repeats_the_run():
    first, second = (gm.minimize(weighted, SPACES[1], max_evals=60) for _ in range(2))
    assert first.seed != second.seed
    assert_same_run(first, gm.minimize(weighted, SPACES[1], max_evals=60, seed=first.seed))


def test_global_random_state_is_neither_read_nor_written():
    def jiggle(x, rng):
        return np.clip(x + rng.normal(size=x.shape), -5, 5)

    results = []
    for seed in (1, 2):
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        before = random.getstate(), np.random.get_state()  # noqa: NPY002
        algorithm = gm.GA(8, mutation=jiggle)
        results.append(gm.minimize(weighted, SPACES[1], algorithm=algorithm, max_evals=99, seed=7))
        np.testing.assert_equal((random.getstate(), np.random.get_state()), before)  # noqa: NPY002
    assert_same_run(*results)


def test_pauses_and_other_threads_change_nothing(monkeypatch):
    def solve(_=None):
        return gm.minimize(
            weighted_compiled, SPACES[1], algorithm=gm.GA(), max_evals=200_000, seed=1
        )

    calm = solve()
    monkeypatch.setattr(ticker, "TICK_SECONDS", 1e-5)
    with ThreadPoolExecutor(3) as pool:
        for result in pool.map(solve, range(3)):
            assert_same_run(calm, result)


@pytest.mark.parametrize("fitness", [weighted, weighted_compiled])
@pytest.mark.parametrize("cut", [4, 11, 137])
def test_the_state_is_arrays_alone_and_resumes_a_run(fitness, cut):
    stopped = engine_for(fitness, gm.Bits(20), max_evals=cut, horizon=300)
    run(stopped, False)
    snapshot = stopped.context.state.snapshot()
    assert not any(array.dtype.hasobject for array in snapshot.values())
    resumed = engine_for(fitness, gm.Bits(20), max_evals=300)
    resumed.context.state.restore(snapshot)
    assert_same_run(
        run(resumed, False), run(engine_for(fitness, gm.Bits(20), max_evals=300), False)
    )


def test_a_state_of_other_settings_is_refused():
    snapshot = engine_for(weighted, gm.Bits(20)).context.state.snapshot()
    with pytest.raises(ValueError, match="other settings"):
        engine_for(weighted, gm.Bits(200)).context.state.restore(snapshot)
