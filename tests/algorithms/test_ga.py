"""The parts of the GA together."""

import itertools
import math

import numpy as np
import pytest

import gamete as gm
from gamete.evaluation.evaluators.choice import choose_evaluator
from gamete.evaluation.replies import Reply
from gamete.run.ask_tell.session import Session
from gamete.run.engine import Engine
from gamete.run.runner import run
from gamete.run.settings import Settings
from gamete.spaces.rows.layout import Layout
from tests.support.fitness import Recorder, assert_same_run

se, su, sc = gm.selection, gm.survival, gm.schedule
ONES = gm.problems.OneMax(30)
SELECTORS = [
    *(se.Proportional(), se.SigmaScaling(sampler="sus"), se.RangeScaling(), se.Rank()),
    *(se.Boltzmann(sc.Exponential(2, 0.5)), se.Truncation(), se.Tournament(), se.Random()),
]
STEADY = [su.SteadyState(rule) for rule in ("worst", "random", "parent", "oldest")]


def populations(fitness, algorithm, direction="max", space=ONES.space, **keywords):
    views = []
    objectives = {"value": direction}
    keywords = {"algorithm": algorithm, "callback": views.append, "seed": 1} | keywords
    gm.optimize(fitness, space, objectives=objectives, **keywords)
    return views


@pytest.mark.parametrize("selector", SELECTORS, ids=lambda s: type(s).__name__)
@pytest.mark.parametrize(("direction", "sign"), [("max", 1), ("min", -1)])
def test_every_selector_with_every_scheme_moves_the_right_way(selector, direction, sign):
    schemes = su.Generational(), su.Comma(), su.Plus(), su.Comma(selector), su.Plus(selector)
    for survival in (*schemes, *STEADY):
        ga = gm.GA(21, selection=selector, survival=survival, elites=3)
        objectives = {"value": direction}
        r = gm.optimize(
            ONES, ONES.space, objectives=objectives, algorithm=ga, max_evals=3000, seed=1
        )
        assert r.value == sum(r.best)
        assert sign * (r.history.mean[-len(r.history.mean) // 2 :].mean() - 15) > 3, survival


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize("survival", [su.Generational(), su.Comma(se.Rank()), su.Plus(), *STEADY])
def test_tiny_populations_with_failures_and_huge_values(size, survival):
    values = itertools.cycle([math.nan, -1e308, 0.0, -math.inf, 1e308, 0.0, math.inf])
    ga = gm.GA(size, selection=se.SigmaScaling(), survival=survival)
    r = gm.maximize(lambda x: next(values), gm.Bits(1), algorithm=ga, max_evals=40, cache=False)
    assert (r.value, r.evaluations) == (1e308, 40)


@pytest.mark.parametrize("survival", [su.Generational(), su.Comma(), su.Plus(se.Random()), *STEADY])
def test_elites_pass_on_untouched_and_are_not_evaluated_again(survival):
    fitness, churn = Recorder(float), gm.mutation.Reset(1)
    ga = gm.GA(10, offspring=7, mutation=churn, survival=survival, elite_share=0.3)
    views = populations(fitness, ga, space=gm.Real(0, 1), max_generations=15, cache=False)
    for old, new in itertools.pairwise(views):
        assert set(sorted(old.values)[-3:]) <= set(new.values)
    assert fitness.calls == len(set(fitness.values)) == 10 + 15 * 7


def test_the_elite_process_can_lose_the_best():
    views = populations(ONES, gm.GA.elite(10, 10), max_generations=30)
    assert (np.diff([view.values.max() for view in views]) < 0).any()


def test_presets_and_shares_are_plain_settings():
    parts = {"offspring": 8, "selection": se.Random(), "elites": 0}
    assert gm.GA.canonical(5, 8) == gm.GA(5, survival=su.Comma(se.Proportional()), **parts)
    assert gm.GA.elite(5, 8) == gm.GA(5, survival=su.Plus(se.Proportional()), **parts)
    shares = [gm.GA(50, elite_share=share) for share in (0, 0.001, 0.14)]
    assert [gm.solve(ONES, algorithm=ga, max_evals=1).algorithm.elites for ga in shares] == [
        0,
        1,
        7,
    ]


@pytest.mark.parametrize(
    "settings", [{"elites": 1, "elite_share": 0.1}, {"elite_share": 0.99}, {"elites": 10}]
)
def test_elites_must_leave_room(settings):
    with pytest.raises(ValueError, match="elite"):
        gm.GA(10, **settings)


@pytest.mark.parametrize(
    ("algorithm", "calls"),
    [
        (gm.GA(7, elites=2), 7),
        (gm.GA(301, improve=gm.mutation.BitFlip()), 301),
        (gm.GA(7, offspring=3, survival=su.SteadyState("oldest")), 10),
        (gm.GA.canonical(7, 9), 9),
        (gm.ES(3, 5, plus=True), 8),
        (gm.ES(1, 1), 2),
    ],
)
def test_a_dynamic_run_keeps_no_stale_value(algorithm, calls):
    views = []

    def fading(x):
        return float(x.sum() - 100 * len(views))

    keywords = {"max_generations": 6, "dynamic": True, "callback": views.append, "seed": 1}
    r = gm.maximize(fading, ONES.space, algorithm=algorithm, **keywords)
    for view in views:
        assert (view.values == view.population.sum(axis=1) - 100 * view.generation).all()
    assert set(np.diff([view.evaluations for view in views])) == {calls}
    assert r.value == views[-1].values.max()


def test_a_dynamic_run_offers_survivors_as_they_are():
    crossover, mutation = Recorder(lambda a: a), Recorder(lambda x: x / 2)
    ga = gm.GA(
        5,
        crossover=lambda a, b, rng: (crossover(a), b),
        mutation=lambda x, rng: mutation(x),
        elites=2,
    )
    views = populations(float, ga, space=gm.Real(0, 1), max_generations=4, dynamic=True)
    assert sorted(views[-1].values)[-1] == max(views[0].values)
    assert (crossover.calls, mutation.calls) == (4 * 2, 4 * 3)


BUSY = gm.GA(
    9,
    offspring=3,
    selection=se.Boltzmann(sc.Linear(3, 1)),
    crossover=gm.crossover.Uniform(rate=sc.OneFifth(0.5)),
    mutation=[
        gm.mutation.BitFlip(sc.SelfAdaptive(0.05)),
        gm.mutation.Swap(sc.Hypermutation(0, 1, on="stagnation", threshold=2)),
    ],
    survival=su.SteadyState("oldest"),
)


def engine_for(evaluated, **keywords):
    layout = Layout(ONES.space)
    keywords |= {"algorithm": BUSY, "horizon": 300, "seed": 1}
    evaluator = choose_evaluator(ONES, layout, False) if evaluated else None
    return Engine(layout, Settings(layout, {"value": "max"}, keywords), evaluator)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("cut", [5, 100, 104])
def test_a_snapshot_holds_every_schedule_and_age(dynamic, cut):
    stopped, resumed, whole = (
        engine_for(True, max_evals=n, dynamic=dynamic) for n in (cut, 300, 300)
    )
    run(stopped, False)
    resumed.context.state.restore(stopped.context.state.snapshot())
    assert_same_run(run(resumed, False), run(whole, False))


@pytest.mark.parametrize("dynamic", [False, True])
def test_late_results_from_several_batches_keep_genes_and_scores_together(dynamic):
    engine, rng, waiting = engine_for(False, dynamic=dynamic), np.random.default_rng(0), {}
    session = Session(engine)
    for _ in range(60):
        ids, rows = session.ask(25 - len(waiting))
        waiting |= zip(ids.tolist(), engine.layout.decode(rows).solutions(), strict=True)
        told = rng.choice(list(waiting), 10, replace=False).tolist()
        for trial in told:
            session.tell(trial, Reply([waiting.pop(trial).sum()], 0.0))
    view = engine.recorder.view()
    assert (view.values == view.population.sum(axis=1)).all()
    assert view.values.mean() > 17
