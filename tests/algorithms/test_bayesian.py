"""The default with few evaluations, as its users meet it."""

import math

import moocore
import numpy as np
import pytest
from scipy.spatial.distance import pdist

import gamete as gm
from benchmarks.mixed.small_tasks import branin
from benchmarks.mixed.tuned import TUNED
from tests.support.fitness import Recorder

BOX, CENTRE = gm.Real(0, 1, shape=4), np.array([0.5, 0.45, 0.3, 0.8])
TWO = {"a": "min", "b": "min"}


def bowl(x):
    return ((x - CENTRE) ** 2).sum() + (x[0] - CENTRE[0]) * (x[3] - CENTRE[3])


def test_branin_takes_forty_evaluations():
    space = {"a": gm.Real(-5, 10), "b": gm.Real(0, 15)}
    assert gm.minimize(branin, space, max_evals=40, seed=1).value < 5 / (4 * math.pi) + 1e-3


def test_the_local_model_homes_in_on_a_sharp_point():
    def cusp(x):
        return np.abs(x - 0.37).sum() ** 0.5

    runs = [gm.minimize(cusp, gm.Real(0, 1, 2), max_evals=90, seed=seed) for seed in range(3)]
    assert np.median([np.abs(r.best - 0.37).max() for r in runs]) < 3e-4


def test_it_finds_the_best_branch_of_a_conditional_space():
    problem = next(problem for problem in TUNED if problem.name == "branches")
    r = gm.minimize(problem.function, problem.space, max_evals=80, seed=1)
    assert (r.best["family"], r.best["shape"]) == ("net", "bent")
    assert r.value < 0.01


def test_choices_and_bits_alone_are_served():
    def misses(x):
        return sum(option != "c" for option in x["options"]) + np.count_nonzero(x["bits"])

    space = {"options": gm.Choice(list("abcd"), 5), "bits": gm.Bits(4)}
    assert gm.minimize(misses, space, max_evals=50, seed=1).value == 0


@pytest.mark.parametrize("seed", range(2))
def test_it_meets_an_equality_beside_a_whole_gene(seed):
    def fitness(x):
        return ((x["w"] - [0.2, 0.3, 0.4, 0.5]) ** 2).sum() + (x["k"] - 3) ** 2 / 100, x["w"].sum()

    space, limits = {"w": BOX, "k": gm.Integer(0, 10)}, {"sum": gm.Equal(1, 1e-4)}
    r = gm.minimize(fitness, space, constraints=limits, max_evals=50, seed=seed)
    assert r.feasible
    assert r.value == pytest.approx(0.04, abs=1e-3)


def test_two_objectives_and_an_equality_give_a_front_in_sixty_evaluations():
    def fitness(x):
        return x[0] + x[2] ** 2, x[1] + x[2] ** 2, ((x[:2] - 1) ** 2).sum()

    limits, space = {"radius": gm.Equal(1, 1e-3)}, gm.Real([0, 0, -1], 1)
    r = gm.optimize(fitness, space, objectives=TWO, constraints=limits, max_evals=60, seed=1)
    assert moocore.hypervolume(r.front.values, ref=[1, 1]) > 0.93 * math.pi / 4


@pytest.mark.parametrize("bad", [math.nan, math.inf, 1e9])
def test_it_learns_to_keep_out_of_a_region_that_fails_or_is_penalised(bad):
    fitness = Recorder(lambda x: bad if x[0] + x[1] > 1 else bowl(x))
    assert gm.minimize(fitness, BOX, max_evals=50, seed=1).value < 1e-6
    assert sum(not value < 10 for value in fitness.values) < 20


def test_it_nears_an_optimum_on_the_edge_of_a_region_that_fails():
    def fitness(x):
        return math.nan if x[0] + x[1] > 1 else ((x - [0.7, 0.5, 0.3, 0.8]) ** 2).sum()

    runs = [gm.minimize(fitness, BOX, max_evals=60, seed=seed) for seed in range(3)]
    assert np.median([r.value for r in runs]) < 0.02 + 0.01


def test_a_repair_does_not_hold_it_up():
    r = gm.minimize(bowl, BOX, repair=lambda x: np.minimum(x, 0.6), max_evals=50, seed=1)
    assert r.value < 0.03 + 1e-3  # With x[3] held at 0.6, the least is at x[0] = 0.6.


@pytest.mark.parametrize("batch", [1, 8])
def test_a_noisy_study_finds_the_peak_and_repeats_no_experiment(batch):
    def crop(x):
        return 90 * math.exp(-8 * bowl(x))

    study, rng = gm.Study(BOX, objectives={"yield": "max"}, seed=1), np.random.default_rng(0)
    asked = []
    for _ in range(48 // batch):
        for trial in study.ask(batch):
            asked.append(trial.solution)
            study.tell(trial.id, crop(trial.solution) + rng.normal())
    assert crop(study.result().best) > 86
    assert pdist(asked, "chebyshev").min() > 1e-3


def test_pending_trials_lie_apart():
    study = gm.Study(BOX, objectives={"value": "min"}, seed=1)
    for trial in study.ask(10):
        study.tell(trial.id, np.sin(7 * trial.solution).sum())
    assert pdist([trial.solution for trial in study.ask(8)]).min() > 0.05


def test_known_results_take_the_place_of_the_first_design():
    known = [(x, bowl(x)) for x in np.random.default_rng(0).random((400, 4))]
    assert gm.minimize(bowl, BOX, known=known, max_evals=3, seed=1).value < 1e-6


def test_the_next_algorithm_goes_on_from_what_the_models_found():
    fitness = Recorder(bowl)
    algorithm = gm.Bayesian(30, then=gm.GA(6))
    gm.minimize(fitness, BOX, algorithm=algorithm, max_evals=50, seed=1)
    assert np.median(fitness.values[30:]) < 0.05  # That of random solutions is about 0.4.


def test_the_models_share_fades_as_the_horizon_grows():
    def count(horizon):
        algorithm = gm.minimize(bowl, BOX, horizon=horizon, max_evals=1).algorithm
        return algorithm.evaluations if isinstance(algorithm, gm.Bayesian) else 0

    counts = np.array([count(round(horizon)) for horizon in np.geomspace(120, 2400, 30)])
    assert counts[0] >= 120
    assert counts[-1] == 0
    assert (np.abs(np.diff(counts) + 10) <= 15).all()


@pytest.mark.parametrize(
    ("algorithm", "space", "error", "message"),
    [
        (lambda: gm.Bayesian(0), BOX, ValueError, "evaluations"),
        (lambda: gm.Bayesian(then="GA"), BOX, TypeError, "then must be an algorithm"),
        (gm.Bayesian, gm.Permutation(5), ValueError, "no other kind of gene"),
        (gm.Bayesian, gm.Real(0, 1, 51), ValueError, "at most 50"),
    ],
)
def test_what_it_cannot_serve_is_refused(algorithm, space, error, message):
    with pytest.raises(error, match=message):
        gm.minimize(np.sum, space, algorithm=algorithm(), max_evals=5)
