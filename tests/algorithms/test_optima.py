"""Each optimum is listed once, on functions whose optima are known."""

import itertools
import math

import numpy as np
import pytest

import gamete as gm
from tests.support.fitness import assert_same_run

PLANE = gm.Real(-5, 5, 2)
HIMMELBLAU = [(3, 2), (-2.805118, 3.131313), (-3.779310, -3.283186), (3.584428, -1.848127)]


def himmelblau(x):
    return (x[0] ** 2 + x[1] - 11) ** 2 + (x[0] + x[1] ** 2 - 7) ** 2


def assert_one_at_each(points, expected, tolerance=1e-3):
    gaps = np.array([[math.dist(x, place) for place in expected] for x, _ in points])
    assert sorted(gaps.argmin(axis=1)) == list(range(len(expected)))
    assert gaps.min(axis=1).max() < tolerance


@pytest.mark.parametrize("budget", [2500, 20_000])
def test_himmelblau_has_four_however_long_the_run(budget):
    r = gm.minimize(himmelblau, PLANE, optima=True, max_evals=budget, seed=1)
    assert_one_at_each(r.optima, HIMMELBLAU)
    assert [value for _, value in r.optima] == sorted(himmelblau(x) for x, _ in r.optima)
    assert r.optima[0].solution.tolist() == r.best.tolist()


def test_lesser_optima_follow_the_best_and_may_lie_on_a_bound():
    r = gm.maximize(lambda x: x * math.sin(x), gm.Real(0.1, 13.5), optima=True, seed=1)
    # The peaks are where tan(x) = -x.
    assert [x for x, _ in r.optima] == pytest.approx([13.5, 7.978666, 2.028758], abs=1e-3)


def test_all_of_a_lattice_of_unequal_optima():
    def rastrigin(x):
        return (x**2 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)

    space = gm.Real(-2.4, 2.4, 2)
    r = gm.minimize(rastrigin, space, optima=True, batch=True, max_evals=40_000, seed=1)
    assert_one_at_each(r.optima, list(itertools.product(range(-2, 3), repeat=2)), 0.02)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: 100 * (x[1] - x[0] ** 2) ** 2 + (1 - x[0]) ** 2,
        lambda x: max(math.dist(x, (1, 1)), 0.5),
        lambda x: min(math.dist(x, (1, 1)), 1.0),
        lambda x: round(math.dist(x, (1, 1)) ** 2, 2),
    ],
    ids=["curved valley", "flat top", "flat plain", "rounded"],
)
def test_one_hill_is_one_optimum(function):
    r = gm.minimize(function, PLANE, optima=True, max_evals=8000, seed=1)
    assert_one_at_each(r.optima, [(1, 1)], 0.51)


def test_only_feasible_optima_are_listed():
    r = gm.minimize(
        lambda x: (x @ x, abs(x[0])), PLANE, constraints={"off": gm.AtLeast(1)}, optima=True, seed=1
    )
    assert_one_at_each(r.optima, [(-1, 0), (1, 0)], 0.01)


def test_failures_hide_only_their_own_region():
    r = gm.minimize(
        lambda x: math.nan if math.dist(x, (3, 2)) < 0.1 or x[0] > 4.5 else himmelblau(x),
        PLANE,
        optima=True,
        seed=1,
    )
    assert_one_at_each(r.optima[:3], HIMMELBLAU[1:])


def test_noise_makes_no_further_optima():
    rng = np.random.default_rng(0)
    r = gm.minimize(
        lambda x: himmelblau(x) + rng.normal(0, 0.1), PLANE, optima=True, noisy=True, seed=1
    )
    assert_one_at_each(r.optima, HIMMELBLAU, 0.1)


def test_bits_that_do_not_matter_make_no_further_optima():
    r = gm.maximize(lambda x: abs(x[:9].sum() - 4.2), gm.Bits(16), optima=True, seed=1)
    assert [x[:9].tolist() for x, _ in r.optima] == [[1] * 9, [0] * 9]


def test_mixed_genes():
    space = {"x": gm.Real(-2, 2), "count": gm.Integer(0, 20), "kind": gm.Choice(["a", "b"])}
    r = gm.minimize(
        lambda s: (s["x"] ** 2 - 1) ** 2 + abs(s["count"] - 7) + (s["kind"] == "a"),
        space,
        optima=True,
        seed=1,
    )
    found = sorted((round(s["x"], 3), s["count"], s["kind"]) for s, _ in r.optima)
    assert found == [(-1, 7, "b"), (1, 7, "b")]


def test_a_store_resumes_and_loads_them(tmp_path):
    def run(budget, **keywords):
        return gm.minimize(himmelblau, PLANE, optima=True, max_evals=budget, seed=1, **keywords)

    path, whole = tmp_path / "run.gamete", run(2500, horizon=2500)
    for budget in 10, 333, 2500:
        resumed = run(budget, store=path, horizon=2500)
    assert_same_run(resumed, whole)
    assert repr(gm.load(path).optima) == repr(resumed.optima) == repr(whole.optima)


def test_a_study_that_is_told_late_and_out_of_order():
    study = gm.Study(PLANE, objectives={"value": "min"}, optima=True, seed=1)
    late = []
    for _ in range(900):
        *now, last = study.ask(7)
        for trial in [*reversed(now), *late]:
            study.tell(trial.id, himmelblau(trial.solution))
        late = [last]
    assert_one_at_each(study.result().optima, HIMMELBLAU)


def test_what_has_no_meaning_is_refused():
    with pytest.raises(ValueError, match="optima=True takes no other algorithm, such as GA"):
        gm.minimize(himmelblau, PLANE, optima=True, algorithm=gm.GA())
    with pytest.raises(AttributeError, match="only a run with optima=True"):
        _ = gm.minimize(himmelblau, PLANE, algorithm=gm.GA(), max_evals=9).optima


@pytest.mark.parametrize("stored", [False, True])
def test_top_apart_gives_the_optima_that_an_ordinary_run_found(stored, tmp_path):
    path = tmp_path / "run.gamete" if stored else None
    r = gm.minimize(himmelblau, PLANE, seed=1, store=path)
    assert_one_at_each((gm.load(path) if stored else r).top(4, apart=0.1), HIMMELBLAU, 0.2)


def test_infinite_bounds():
    space = gm.Real(-math.inf, math.inf, 2)
    r = gm.minimize(himmelblau, space, initial=[(1, 1)], optima=True, seed=1)
    assert_one_at_each(r.optima, HIMMELBLAU)
    assert_one_at_each(r.top(4, apart=0.002), HIMMELBLAU)


def test_top_apart_is_greedy_over_all_feasible_evaluations():
    seen, weights = [], np.arange(1, 13) ** 1.5
    r = gm.maximize(
        lambda x: seen.append(x) or (x @ weights, x.sum()),
        gm.Bits(12),
        constraints={"ones": gm.AtMost(7)},
        algorithm=gm.GA(30),
        max_evals=600,
        seed=1,
    )
    expected = []
    for x in sorted(seen, key=lambda x: -(x @ weights)):
        if x.sum() <= 7 and all((x != other).sum() >= 6 for other in expected):
            expected.append(x)
    assert [x.tolist() for x, _ in r.top(100, apart=0.5)] == [x.tolist() for x in expected]
    with pytest.raises(ValueError, match="apart, a share of the space, must be a number above 0"):
        r.top(3, apart=6)
