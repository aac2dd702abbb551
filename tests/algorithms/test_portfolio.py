"""The portfolio's methods each do their own job, and share evaluations by their progress."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

import gamete as gm
from gamete.algorithms.local import differences
from gamete.algorithms.local.sqp import SQP
from gamete.algorithms.portfolio.scheduler import Scheduler
from gamete.algorithms.protocol.search import Task
from gamete.core.goals import Goals
from gamete.core.state import Context
from gamete.jit.steps import step
from gamete.spaces.rows.layout import Layout
from gamete.surrogates import kriging
from tests.support.fitness import Recorder

ROTATION = stats.ortho_group.rvs(8, random_state=0)
BOX = gm.Real(-5, 5, shape=8)


def ellipsoid(x):
    return float(np.logspace(0, 4, 8) @ (ROTATION @ (x - 1)) ** 2)


def rastrigin(x):
    return float(np.sum((x - 1.3) ** 2 + 10 * (1 - np.cos(2 * np.pi * (x - 1.3)))))


def six_digits(fitness):
    return lambda x: float(f"{fitness(x):.6g}")


def reaches(target, fitness, budget, space=BOX, seed=1, **keywords):
    keywords |= {"algorithm": gm.Portfolio(), "target": target, "max_evals": budget, "seed": seed}
    return gm.minimize(fitness, space, **keywords).stop_reason == "target"


@pytest.mark.parametrize(
    ("fitness", "budget"),
    [
        (ellipsoid, 600),
        (optimize.rosen, 1500),
        (lambda x: abs(ROTATION @ (x - 1)).max(), 1200),  # CMAES alone needs 1,900.
        (lambda x: math.expm1(ellipsoid(x) / 5000), 700),
    ],
)
def test_it_is_quick_on_smooth_kinked_and_steep_functions(fitness, budget):
    assert reaches(1e-6, six_digits(fitness), budget)


def test_the_search_along_the_axes_needs_no_exact_sum():
    def coupled(x):
        return rastrigin(x) + 0.3 * (x - 1.3).sum() ** 2

    assert all(reaches(1e-6, six_digits(rastrigin), 2000, seed=seed) for seed in range(3))
    assert sum(reaches(1e-6, six_digits(coupled), 3000, seed=seed) for seed in range(8)) >= 5


def test_it_copes_with_noise_that_it_is_not_told_of():
    rng = np.random.default_rng(0)
    assert reaches(1e-6, lambda x: ellipsoid(x) * math.exp(0.02 * rng.normal()), 1200)


def test_it_reaches_an_optimum_at_the_edge_of_a_failing_region():
    assert reaches(1e-5, lambda x: math.nan if x.sum() > 8.01 else ellipsoid(x), 1500)


def test_descents_take_over_where_the_model_is_too_small():
    assert reaches(1e-8, lambda x: (np.cumsum(x - 1) ** 2).sum(), 4000, gm.Real(-5, 5, 50))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("other", [{}, {"kind": gm.Choice(["a", "b", "c"])}])
def test_an_equality_holds_beside_discrete_genes(other, seed):
    def fitness(x):
        off = ((x["shares"] - [0.4, 0.3, 0.2, 0.1]) ** 2).sum() + (x.get("kind", "b") != "b")
        return x["n"] * off + (x["n"] - 3.2) ** 2, x["shares"].sum()

    space = {"shares": gm.Real(0, 1, 4), "n": gm.Integer(1, 9)} | other
    keywords = {"constraints": {"sum": gm.Equal(1, 1e-4)}, "horizon": 2000, "seed": seed}
    r = gm.minimize(fitness, space, target=0.0401, max_evals=1200, **keywords)
    assert r.stop_reason == "target"


@pytest.mark.parametrize(
    "stop",
    [{"patience": 10**9}, {"max_generations": 10**9}, {"max_time": 1e6}, {"max_evals": 2060}],
)
def test_a_stopping_rule_or_a_little_more_budget_changes_no_evaluation(stop):
    plain, stopped = Recorder(rastrigin), Recorder(rastrigin)
    gm.minimize(plain, BOX, max_evals=2000, seed=1)
    gm.minimize(stopped, BOX, seed=1, **{"max_evals": 2000} | stop)
    np.testing.assert_array_equal(stopped.solutions[:2000], plain.solutions)


@pytest.mark.parametrize(("lanes", "concurrency"), [(None, 7), (7, None)])
def test_each_batch_fills_the_lanes_or_else_the_concurrency(lanes, concurrency):
    fitness = Recorder(lambda rows: list(map(ellipsoid, rows)))
    keywords = {"batch": True, "concurrency": concurrency, "max_evals": 700, "cache": False}
    r = gm.minimize(fitness, BOX, algorithm=gm.Portfolio(lanes=lanes), seed=1, **keywords)
    assert {len(rows) % 7 for rows in fitness.solutions} == {0}
    assert r.algorithm.lanes == 7


def shares_of(gaining, turns=300):
    scheduler, counts = Scheduler(Context(0), [0.5, 0.04, 0.04], [0, 0, 0]), np.zeros(3)
    for turn in range(turns):
        method = scheduler.choose([True] * 3)
        scheduler.credit(method, 10, 0.9**turn * (method == gaining))
        scheduler.end_turn(method)
        counts[method] += 1
    return counts / turns


@pytest.mark.parametrize("gaining", range(3))
def test_the_method_that_gains_gets_most_turns_and_none_is_starved(gaining):
    shares = shares_of(gaining)
    assert shares[gaining] > 0.8
    assert shares.min() > 1 / 300


def test_without_gains_the_turns_follow_the_least_weights():
    assert shares_of(None) == pytest.approx(np.array([0.5, 0.04, 0.04]) / 0.58, abs=0.01)


def descend(fitness, budget):
    """The true error at which a descent alone ends."""
    task = Task(Layout(BOX), Goals({"value": "min"}), np.zeros((0, 8), np.uint64))
    descent = SQP(task, Context(0), 8)
    descent.begin(np.full(8, 0.3), None, 0.1 * np.eye(8), np.ones(8, bool), math.inf)
    with np.errstate(all="ignore"):
        while descent.is_running and budget > 0:
            points = descent.offer()
            descent.learn(points, np.array([[fitness(10 * point - 5)] for point in points]))
            budget -= len(points)
    return ellipsoid(10 * descent.point - 5)


def test_a_descent_gets_as_far_as_the_values_allow():
    rng = np.random.default_rng(0)
    assert descend(ellipsoid, 400) < 1e-14
    assert descend(six_digits(lambda x: 100 + ellipsoid(x)), 800) < 0.01  # Steps of 0.001.
    noisy = [descend(lambda x: ellipsoid(x) + 1e-3 * rng.normal(), 800) for _ in range(7)]
    assert np.median(noisy) < 0.1  # From 170,000.


def test_differences_give_slope_curvature_and_noise_also_at_a_bound():
    hessian, point = np.array([[4.0, 1, 0], [1, 3, 1], [0, 1, 2]]), np.array([0.4, 0.6, 1.0])
    steps = differences.conjugate_steps(point, hessian, np.ones(3, bool), 1e-3, (0, 1))
    points, rng = differences.central_points(point, steps), np.random.default_rng(0)
    changes = ((points @ hessian) * points).sum(axis=1) / 2 - point @ hessian @ point / 2
    slopes, curvatures, _ = differences.read_central(point, steps, changes[:, None])
    np.testing.assert_allclose(slopes[:, 0], steps @ hessian @ point)
    np.testing.assert_allclose(curvatures, 2e-3)
    assert steps[0] @ hessian @ steps[1] == pytest.approx(0)
    draws = 1e-5 * rng.normal(size=(len(points), 2000))
    noises = differences.read_central(point, steps, changes[:, None] + draws)[2]
    assert np.sqrt(np.mean(noises**2)) == pytest.approx(1e-5, rel=0.05)


def test_the_model_passes_through_its_points_and_follows_a_quadratic_between():
    def bowl(x):
        return (x[0] - x[1]) ** 2 + 3 * x[2] ** 2 + x[0]

    model, rng = kriging.new_kriging(Context(0), 3, 1, 40), np.random.default_rng(0)
    add, refit, predict = map(step, (kriging.add, kriging.refit, kriging.predict))
    points, others, out = rng.normal(size=(30, 3)), rng.normal(size=(50, 3)), np.zeros(1)
    for count, point in enumerate(points):
        add.bind(model, point, np.array([bowl(point)]))()
        if count >= 25:
            refit.bind(model, np.zeros(3), np.eye(3), 1.0)()

    def error(point):
        predict.bind(model, point, out)()
        return abs(kriging.unwarp(model.fit, out[0]) - bowl(point))

    assert max(map(error, model.points[: model.fit.fitted])) < 1e-4
    assert np.median(list(map(error, others))) < 0.05 * np.std(list(map(bowl, others)))
