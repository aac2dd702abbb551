"""Each method for real genes does what it is there for."""

import math

import numpy as np
import pytest
from scipy import stats
from threadpoolctl import threadpool_limits

import gamete as gm
from tests.support.fitness import Recorder, assert_same_run, weighted, weighted_compiled

ROTATION = stats.ortho_group.rvs(8, random_state=0)
BOX = gm.Real(-5, 5, shape=8)


def ellipsoid(x):
    return float(np.logspace(0, 6, 8) @ (ROTATION @ (x - 1)) ** 2)


def rastrigin(x):
    return float(np.sum((x - 1.3) ** 2 + 10 * (1 - np.cos(2 * np.pi * (x - 1.3)))))


def solves(fitness, space, algorithm, budget, target=1e-8):
    r = gm.minimize(fitness, space, algorithm=algorithm, target=target, max_evals=budget, seed=1)
    return r.stop_reason == "target"


def test_cmaes_learns_a_rotated_shape_which_the_diagonal_form_cannot():
    assert solves(ellipsoid, BOX, gm.CMAES(), 4500)
    assert not solves(ellipsoid, BOX, gm.CMAES(diagonal=True), 4500, target=1e-2)


def test_the_diagonal_form_is_the_default_for_hundreds_of_genes():
    scales = np.logspace(0, 3, 200)
    r = gm.minimize(
        lambda x: (x - 1) ** 2 @ scales,
        gm.Real(-5, 5, 200),
        algorithm=gm.CMAES(),
        batch=True,
        target=1e-6,
        max_evals=60_000,
        seed=1,
    )
    assert (r.algorithm.diagonal, r.stop_reason) == (True, "target")


def test_cmaes_restarts_with_twice_the_population():
    fitness = Recorder(lambda rows: (rows**2).sum(axis=1) + 1)
    gm.minimize(
        fitness, gm.Real(-1, 2, 2), algorithm=gm.CMAES(6), batch=True, max_evals=4000, seed=1
    )
    assert list(dict.fromkeys(len(rows) for rows in fitness.solutions))[:3] == [6, 12, 24]


def test_cmaes_reaches_a_corner_and_keeps_integer_genes_moving():
    assert solves(lambda x: x.sum() + 40, BOX, gm.CMAES(), 3000)
    space = {"n": gm.Integer(-50, 50, shape=10), "x": gm.Real(-1, 1, shape=5)}
    assert solves(
        lambda s: ((s["n"] - 7) ** 2).sum() + 1e4 * s["x"] @ s["x"], space, gm.CMAES(), 5000
    )


@pytest.mark.parametrize("algorithm", [gm.CMAES(), gm.DE()])
def test_the_compiled_loop_gives_the_same_run(algorithm):
    keywords = {"algorithm": algorithm, "max_evals": 900, "cache": False, "seed": 1}
    assert_same_run(*(gm.minimize(f, BOX, **keywords) for f in (weighted, weighted_compiled)))


def test_de_solves_a_rugged_function_with_a_shrinking_population():
    fitness = Recorder(lambda rows: list(map(rastrigin, rows)))
    r = gm.minimize(
        fitness, gm.Real(-5, 5, 4), algorithm=gm.DE(40), batch=True, max_evals=6000, seed=1
    )
    sizes = [len(rows) for rows in fitness.solutions]
    assert r.value < 1e-6
    assert (sizes[0], sizes[-2]) == (40, 4)
    assert sizes == sorted(sizes, reverse=True)


def test_the_portfolio_holds_an_equality():
    r = gm.minimize(
        lambda x: (x[0] + 2 * x[1], x @ x),
        gm.Real(-3, 4, 2),
        constraints={"circle": gm.Equal(1, 1e-6)},
        max_evals=200,
        seed=1,
    )
    assert r.value == pytest.approx(-math.sqrt(5), abs=1e-4)
    assert abs(r.best @ r.best - 1) <= 1e-6


def test_the_portfolio_fills_every_round_of_its_workers():
    fitness = Recorder(lambda rows: list(map(ellipsoid, rows)))
    r = gm.minimize(fitness, BOX, batch=True, concurrency=8, target=1e-6, max_evals=4000, seed=1)
    assert {len(rows) % 8 for rows in fitness.solutions} == {0}
    assert r.stop_reason == "target"


def test_the_number_of_blas_threads_changes_nothing():
    runs = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            runs.append(
                gm.minimize(lambda x: abs(x).max(), gm.Real(-1, 2, 14), max_evals=700, seed=1)
            )
    assert_same_run(*runs)


@pytest.mark.parametrize("algorithm", [gm.CMAES(), gm.DE(), gm.Portfolio()], ids=repr)
def test_a_box_of_one_point_is_evaluated_once(algorithm):
    r = gm.minimize(sum, gm.Real(2, 2, shape=3), algorithm=algorithm, seed=1)
    assert (r.value, r.evaluations, r.stop_reason) == (6, 1, "exhausted")
