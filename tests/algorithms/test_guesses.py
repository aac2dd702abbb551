"""A guess is searched near at its own scale, however wide the bounds are."""

import math

import numpy as np
import pytest
from scipy import optimize

import gamete as gm
from tests.support.fitness import Recorder, assert_same_run

TRUTH = np.array([3e-7, 2.0, 5e4])
GUESS = [1e-7, 5.0, 2e4]
POSITIVE = gm.Real(0, math.inf, shape=3)


def misfit(x):
    return float(((x / TRUTH - 1) ** 2).sum())


@pytest.mark.parametrize("bound", [1e3, 1e9, 1e300, math.inf])
def test_rosenbrock_is_solved_from_a_guess_within_any_bounds(bound):
    space = gm.Real(-bound, bound, shape=3)
    r = gm.minimize(optimize.rosen, space, initial=[[0.5] * 3], max_evals=700, seed=1)
    assert r.value < 1e-14


@pytest.mark.parametrize(
    ("algorithm", "target"),
    [
        (None, 1e-12),
        (gm.CMAES(), 1e-12),
        (gm.DE(), 1e-6),
        (gm.GA(20), 0.01),
        (gm.ES(), 0.01),
        (gm.Screened(gm.GA(8, offspring=40, survival=gm.survival.Plus()), 2), 0.01),
    ],
)
def test_each_algorithm_finds_genes_of_very_different_sizes(algorithm, target):
    fitness = Recorder(misfit)
    keywords = {"initial": [GUESS], "target": target, "max_evals": 4000, "seed": 1}
    assert gm.minimize(fitness, POSITIVE, algorithm=algorithm, **keywords).stop_reason == "target"
    assert np.isfinite(fitness.solutions).all()
    assert np.min(fitness.solutions) >= 0


@pytest.mark.parametrize(
    "space", [gm.Real(-math.inf, math.inf, 3), gm.Real(1e-9, math.inf, 3, log=True)]
)
def test_a_guess_that_is_a_million_times_too_small_is_left(space):
    r = gm.minimize(
        lambda x: ((x / 1e6 - 1) ** 2).sum(), space, initial=[[1, 1, 1]], max_evals=2500, seed=1
    )
    assert r.value < 1e-8


def test_a_guess_in_the_wrong_valley_is_not_trusted():
    def two_valleys(x):
        return min(1 + ((x + 3) ** 2).sum(), ((x - 2) ** 2).sum() / 4)

    r = gm.minimize(two_valleys, gm.Real(-5, 5, 3), initial=[[-3] * 3], max_evals=2000, seed=1)
    assert r.value < 1e-8


def test_an_optimum_on_the_finite_bound_is_reached_beside_other_genes():
    space = {"rate": gm.Real(0, math.inf), "kind": gm.Choice(["a", "b"])}
    r = gm.minimize(
        lambda x: x["rate"] + (x["kind"] == "a"),
        space,
        initial=[{"rate": 40.0, "kind": "a"}],
        max_evals=300,
        seed=1,
    )
    assert r.best == {"rate": 0, "kind": "b"}


def test_a_stored_run_goes_on_without_being_given_its_guess_again(tmp_path):
    keywords = {"horizon": 2000, "seed": 1}
    whole = gm.minimize(misfit, POSITIVE, initial=[GUESS], max_evals=90, **keywords)
    keywords["store"] = tmp_path / "run.gamete"
    gm.minimize(misfit, POSITIVE, initial=[GUESS], max_evals=40, **keywords)
    assert_same_run(gm.minimize(misfit, POSITIVE, max_evals=90, **keywords), whole)
    assert gm.load(keywords["store"]).value == whole.value


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gm.minimize(sum, POSITIVE), "infinite bound, so the run needs initial"),
        (lambda: gm.minimize(sum, POSITIVE, initial=[[1, 1, math.inf]]), "beyond"),
        (lambda: gm.Real(math.inf, math.inf), "low must be"),
        (lambda: gm.Real(0, math.inf, step=1), "needs finite bounds"),
        (lambda: gm.Sequence(gm.Real(0, math.inf), 1, 3), "needs finite bounds"),
        (lambda: gm.BitFields(2, 8, low=0, high=math.inf), "must be finite"),
    ],
)
def test_an_infinite_bound_is_refused_where_it_has_no_meaning(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("algorithm", [gm.CMAES(), gm.Portfolio()], ids=repr)
def test_results_from_a_box_that_missed_the_optimum_save_evaluations(algorithm):
    def bowl(x):
        return float((np.cumsum(x - 1.1) ** 2).sum())

    earlier = Recorder(bowl)
    gm.minimize(earlier, gm.Real(-1, 1, 5), algorithm=algorithm, max_evals=80, seed=1)
    known = [(x, bowl(x)) for x in earlier.solutions]
    keywords = {"space": gm.Real(-4, 4, 5), "algorithm": algorithm}
    warm, cold = (
        np.median([gm.minimize(bowl, seed=seed, **keywords, **more).value for seed in range(5)])
        for more in ({"known": known, "max_evals": 25}, {"max_evals": 60})
    )
    assert warm < cold / 2
    assert warm < min(value for _, value in known)
