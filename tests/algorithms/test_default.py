import zlib

import numpy as np
import pytest
from scipy import optimize

import gamete as gm
from benchmarks.mixed.tuned import DESIGNS, TUNED

REALS = gm.Real(0, 1, shape=5)
MIXED = {"x": REALS, "kind": gm.Choice(list("abc"))}


@pytest.mark.parametrize(
    ("space", "keywords", "chosen"),
    [
        (REALS, {}, "Portfolio"),
        (REALS, {"horizon": 40}, "Bayesian"),
        (REALS, {"max_generations": 9}, "Portfolio"),
        (REALS, {"patience": 9}, "Portfolio"),
        (REALS, {"noisy": True}, "Portfolio"),
        (REALS, {"dynamic": True}, "GA"),
        (gm.Real(0, 1, shape=101), {}, "GradientES"),
        (gm.Real(0, 1, shape=101), {"horizon": 200_000}, "CMAES"),
        (gm.Real(0, 1, shape=100), {"horizon": 3000}, "GradientES"),
        (gm.Integer(0, 9, shape=5), {}, "Portfolio"),
        (MIXED, {}, "Portfolio"),
        ({"n": gm.Integer(0, 9), "kind": MIXED["kind"]}, {}, "Screened"),
        (gm.Bits(50), {}, "Race"),
        (gm.Bits(50), {"constraints": {"b": gm.AtMost(1)}}, "Annealing"),
        (gm.Permutation(50), {}, "Annealing"),
        (gm.Sequence(gm.Bits(), 1, 5), {}, "GA"),
        (MIXED, {"objectives": {"a": "min", "b": "max"}}, "SMSEMOA"),
        (MIXED, {"objectives": {"a": "min", "b": "max"}, "horizon": 100_000}, "NSGA2"),
        (MIXED, {"objectives": dict.fromkeys("abcd", "min")}, "NSGA3"),
    ],
)
def test_the_choice_follows_the_documented_table(space, keywords, chosen):
    keywords = {"objectives": {"a": "min"}, "horizon": 10_000} | keywords
    outputs = [0] * len(keywords["objectives"] | keywords.get("constraints", {}))
    r = gm.optimize(lambda x: outputs, space, max_evals=3, **keywords)
    assert type(r.algorithm).__name__ == chosen


def solve(problem, **keywords):
    limits = {f"g{index}": gm.AtMost(0) for index in range(problem.constraints)}
    return gm.minimize(problem.function, problem.space, constraints=limits, seed=1, **keywords)


# The best values in the literature.
@pytest.mark.parametrize(
    ("index", "best"), [(0, 6059.71), (1, 1.72485), (2, 0.012665), (3, 2994.47)]
)
def test_classical_designs_come_within_one_percent(index, best):
    r = solve(DESIGNS[index], target=1.01 * best, max_evals=3000)
    assert r.stop_reason == "target"
    assert max(DESIGNS[index].function(r.best)[1:]) <= 0


def test_conditional_genes_are_searched_where_they_apply():
    r = solve(TUNED[5], target=0.01, max_evals=1000)
    assert set(r.best) == {"family", "rate", "shape", "units", "drop"}
    assert r.stop_reason == "target"


def test_a_capped_portfolio_matches_slsqp():
    factors = np.random.default_rng(0).normal(size=(8, 8)) * np.linspace(0.5, 3, 8)
    covariance = factors.T @ factors

    def risk(w):
        return w @ covariance @ w

    whole = {"type": "eq", "fun": lambda w: w.sum() - 1}
    exact = optimize.minimize(risk, np.full(8, 1 / 8), bounds=[(0, 0.2)] * 8, constraints=whole)
    r = gm.minimize(
        lambda w: (risk(w), w.max()),
        gm.Simplex(8),
        constraints={"cap": gm.AtMost(0.2)},
        target=1.001 * exact.fun,
        seed=1,
    )
    assert r.stop_reason == "target"


def scrambled(x):
    return zlib.crc32(str(x).encode())


@pytest.mark.parametrize(
    ("space", "size", "objectives"),
    [
        (gm.Permutation(5), 120, "a"),
        (gm.Bits(7), 128, "ab"),
        (gm.Integer(0, 5, shape=3), 216, "a"),
        (gm.Choice(list("abcd"), shape=3), 64, "a"),
    ],
)
def test_a_small_space_is_exhausted_only_when_all_of_it_was_tried(space, size, objectives):
    def fitness(x):
        return [scrambled((x, name)) for name in objectives]

    r = gm.optimize(fitness, space, objectives=dict.fromkeys(objectives, "min"), seed=1)
    assert (r.evaluations, r.stop_reason) == (size, "exhausted")


def test_a_settled_order_starts_afresh_and_resumes_as_if_unbroken(tmp_path):
    settings = {"space": gm.Permutation(7), "horizon": 600, "seed": 1}
    whole = gm.minimize(scrambled, max_evals=600, **settings)
    for budget in (350, 600):
        r = gm.minimize(scrambled, max_evals=budget, store=tmp_path / "a.gamete", **settings)
    assert (r.evaluations, r.top(100)[-1].value) == (600, whole.top(100)[-1].value)
    assert r.cache_hits == whole.cache_hits


def test_a_search_keeps_its_foothold_where_little_is_valid():
    r = gm.minimize(
        lambda x: ((x - np.arange(6)) ** 2).sum(),
        gm.Integer(0, 15, shape=6),
        valid=lambda x: x.sum() == 15,
        initial=[[15, 0, 0, 0, 0, 0]],
        target=0,
        seed=1,
    )
    assert r.stop_reason == "target"


def test_the_models_offer_only_valid_solutions():
    r = gm.minimize(
        lambda x: -x["x"].sum(), MIXED, valid=lambda x: x["x"].sum() < 2, max_evals=60, seed=1
    )
    assert r.value < -1.95
    assert r.generations <= 60


@pytest.mark.parametrize("seed", range(4))
def test_a_box_that_mostly_fails_is_probed_until_something_succeeds(seed):
    def fitness(x):
        return ((x - 0.9) ** 2).sum() if (x[:2] > 0.8).all() else np.nan

    assert gm.minimize(fitness, REALS, max_evals=400, target=1e-6, seed=seed).value <= 1e-6


def test_a_callback_sees_real_members_when_a_screened_search_restarts():
    def check(view):
        assert view.values.tolist() == view.population.tolist()

    screened = gm.Screened(gm.GA(8, offspring=80, survival=gm.survival.Plus()), patience=60)
    r = gm.minimize(float, gm.Integer(5, 60), algorithm=screened, callback=check, seed=1)
    assert r.cache_hits > r.algorithm.patience


def test_steps_across_600_powers_of_ten_stay_numbers():
    space, goals = gm.Real(1e-300, 1e300, 2, log=True), {"a": "min", "b": "max"}
    r = gm.optimize(lambda x: [x[0], x[0] + x[1]], space, objectives=goals, max_evals=200, seed=1)
    assert r.failure_count == 0
