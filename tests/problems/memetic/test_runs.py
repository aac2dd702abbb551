"""Survival, budgets, pauses and snapshots."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import gamete as gm
from gamete.evaluation.evaluators.choice import choose_evaluator
from gamete.problems import ClauseWeighting, Distinct, MaxSat
from gamete.run.engine import Engine
from gamete.run.runner import run
from gamete.run.settings import Settings
from gamete.spaces.rows.layout import Layout
from tests.problems.memetic.plain import one_of_each
from tests.support.fitness import assert_same_run

PROBLEMS = one_of_each()
EACH = pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: type(problem).__name__)


def small(problem, **parts):
    if isinstance(problem, MaxSat):
        parts["improve"] = ClauseWeighting(problem, patience=20)
    parts = {"population": 5, "offspring": 3, "survival": Distinct(1, renew_after=4), **parts}
    return replace(problem.algorithm({}), **parts)


def engine_for(problem, budget):
    fitness, keywords = problem.pose({"seed": 2, "algorithm": small(problem), "max_evals": budget})
    layout = Layout(problem.space)
    settings = Settings(layout, {"value": problem.direction}, {**keywords, "horizon": 40})
    return Engine(layout, settings, choose_evaluator(fitness, layout, False))


@EACH
def test_a_snapshot_resumes_a_run_from_a_pause_inside_a_local_search(problem):
    snapshot, pauses = None, 0
    for budget in (1, 6, 17, 18):
        engine = engine_for(problem, budget)
        if snapshot:
            engine.context.state.restore(snapshot)
        assert run(engine, False).evaluations == budget
        # Make the next block as the loop would, were it told to pause at every turn.
        batch, plan = engine.context.batch, engine.plans[engine.context.batch.closed > 0]
        if batch.is_open and batch.ready < batch.size:
            batch.start, batch.stop = batch.stop, min(batch.stop + 2, batch.size)
            plan.vary()
            engine.context.control.paused = 1
            for _ in range(12):
                batch.unfinished = 0
                plan.improve()
                pauses += batch.unfinished
                if not batch.unfinished:
                    break
        snapshot = engine.context.state.snapshot()
    resumed, whole = engine_for(problem, 40), engine_for(problem, 40)
    resumed.context.state.restore(snapshot)
    assert_same_run(run(resumed, False), run(whole, False))
    assert pauses or problem.direction == "max", "only a repair is too quick to pause"


@EACH
def test_a_store_resumes_a_run(problem, tmp_path):
    keywords = {"algorithm": small(problem), "seed": 1, "horizon": 30}
    gm.solve(problem, max_evals=12, store=tmp_path / "run", **keywords)
    resumed = gm.solve(problem, max_evals=30, store=tmp_path / "run", **keywords)
    assert_same_run(resumed, gm.solve(problem, max_evals=30, **keywords))


def populations(problem, **parts):
    seen = []

    def watch(view):
        sign = 1 if problem.direction == "min" else -1
        seen.append(([tuple(x) for x in view.population], sign * view.values))

    gm.solve(problem, algorithm=small(problem, **parts), max_generations=60, seed=1, callback=watch)
    return seen


@pytest.mark.parametrize("problem", PROBLEMS[:2], ids=repr)
@pytest.mark.parametrize("radius", [0, 3])
def test_a_child_gets_in_only_if_no_worse_than_its_neighbours(problem, radius):
    seen, admitted = populations(problem, offspring=1, survival=Distinct(radius)), 0
    for (old, old_cost), (new, new_cost) in itertools.pairwise(seen):
        for seat in (seat for seat in range(5) if old[seat] != new[seat]):
            near = np.not_equal(old, new[seat]).sum(1) <= radius
            assert new[seat] not in old
            assert new_cost[seat] <= old_cost[near].min(initial=old_cost[seat])
            assert old_cost[seat] == (old_cost[near] if near.any() else old_cost).max()
            admitted += 1
    assert admitted


@pytest.mark.parametrize("problem", PROBLEMS[:2], ids=repr)
@pytest.mark.parametrize("elites", [0, 1])
def test_renewal_spares_only_the_elites(problem, elites):
    seen = populations(problem, elites=elites)
    for members, _ in seen:
        for member in members:
            problem.checked(member)
    assert (np.diff([cost.max() for _, cost in seen]) > 0).any()
    assert (np.diff([cost.min() for _, cost in seen]) > 0).any() == (elites == 0)


@pytest.mark.parametrize("space", [gm.Real(0, 1, shape=2), {"a": gm.Bits(2)}], ids=repr)
def test_distinct_names_the_spaces_that_it_serves(space):
    ga = gm.GA(survival=Distinct(), crossover=None, mutation=None)
    with pytest.raises(TypeError, match=r"Distinct .*serves.* Bits"):
        gm.minimize(len, space, algorithm=ga)
