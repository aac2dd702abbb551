"""`least_squares` with each kind of space and keyword."""

import math
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from scipy import optimize

import gamete as gm
from tests.support.fitness import Recorder, assert_same_run

TIMES = np.linspace(0, 4, 30)
TRUTH = np.array([3, 1.3, 0.5])
DATA = 3 * np.exp(-1.3 * TIMES) + 0.5 + np.random.default_rng(0).normal(0, 0.02, len(TIMES))
SPACE, GUESS = gm.Real(0, 10, shape=3), [1.5, 0.6, 1.0]


def decay(x):
    return x[0] * np.exp(-x[1] * TIMES) + x[2] - DATA


BEST = 2 * optimize.least_squares(decay, TRUTH, ftol=1e-15, xtol=1e-15, gtol=1e-15).cost


def fit(residuals=decay, space=SPACE, **keywords):
    return gm.least_squares(residuals, space, **{"seed": 1, "max_evals": 60} | keywords)


def test_the_value_is_the_sum_of_squares_of_the_best_fit():
    fitness = Recorder(decay)
    r = fit(fitness, initial=[GUESS], max_evals=30)
    assert r.value == pytest.approx(BEST, rel=1e-8)
    assert r.value == np.square(decay(r.best)).sum()
    np.testing.assert_array_equal(r.outputs["residuals"], decay(r.best))
    np.testing.assert_array_equal(fitness.solutions[0], GUESS)
    assert r.evaluations == len(fitness.solutions) == 30


def test_a_larger_budget_continues_the_same_run():
    short, long = Recorder(decay), Recorder(decay)
    fit(short, max_evals=100), fit(long, max_evals=108, patience=10**9)
    np.testing.assert_array_equal(short.solutions, long.solutions[:100])


@pytest.mark.parametrize("form", ["batch", "compiled", "threads"])
def test_every_form_of_fitness_gives_the_same_run(form):
    with ThreadPoolExecutor(2) as pool:
        residuals, keywords = {
            "batch": (lambda xs: np.array([decay(x) for x in xs]), {"batch": True}),
            "compiled": (numba.njit(decay), {}),
            "threads": (decay, {"workers": pool}),
        }[form]
        r = fit(residuals, initial=[GUESS], concurrency=2, max_evals=30, **keywords)
    assert r.value == pytest.approx(fit(initial=[GUESS], concurrency=2, max_evals=30).value, 1e-9)


@pytest.mark.parametrize(("concurrency", "rounds"), [(2, 12), (4, 8), (32, 8)])
def test_workers_are_kept_busy_and_shorten_the_fit(concurrency, rounds):
    sizes = []

    def residuals(xs):
        sizes.append(len(xs))
        return np.array([decay(x) for x in xs])

    keywords = {"batch": True, "concurrency": concurrency, "cache": False}
    r = fit(residuals, initial=[GUESS], max_evals=concurrency * rounds, **keywords)
    assert r.value == pytest.approx(BEST, rel=1e-4)
    assert min(sizes) >= concurrency


def test_results_may_come_late_or_never():
    study = gm.Study(SPACE, objectives={"value": "min"}, algorithm=gm.GaussNewton(), seed=1)
    rng, waiting = np.random.default_rng(0), list(study.ask(4))[1:]
    for _ in range(400):
        trial = waiting.pop(rng.integers(len(waiting)))
        study.tell(trial.id, decay(trial.solution))
        waiting += study.ask(1)
    assert study.result().value == pytest.approx(BEST, rel=1e-4)


@pytest.mark.parametrize("cut", [2, 9, 70])
def test_a_stored_run_resumes_exactly(tmp_path, cut):
    keywords = {"initial": [GUESS], "store": tmp_path / "fit.db", "horizon": 150}
    fit(max_evals=cut, **keywords)
    assert_same_run(fit(max_evals=150, **keywords), fit(max_evals=150, initial=[GUESS]))


@pytest.mark.parametrize("told", [decay, lambda x: {"value": np.square(decay(x)).sum()}])
def test_a_known_result_is_the_start(told):
    known = [(x, told(x)) for x in (np.array([9.0, 9, 9]), 1.1 * TRUTH)]
    assert fit(known=known, max_evals=12).value == pytest.approx(BEST, rel=1e-3)


def test_a_named_algorithm_searches_the_sum():
    keywords = {"algorithm": gm.DE(), "seed": 1, "max_evals": 200}
    plain = gm.minimize(lambda x: np.square(decay(x)).sum(), SPACE, **keywords)
    assert gm.least_squares(decay, SPACE, **keywords).value == plain.value


@pytest.mark.parametrize(
    ("limit", "kind"), [(gm.AtMost(3), "ineq"), (gm.Equal(3, 1e-6), "eq"), (gm.AtLeast(5), "ineq")]
)
def test_a_curved_constraint_holds_at_the_best_fit(limit, kind):
    side, level = (1, 5) if limit == gm.AtLeast(5) else (-1, 3)
    rule = {"type": kind, "fun": lambda x: side * (x[0] * x[1] - level)}
    expected = optimize.minimize(
        lambda x: np.square(decay(x)).sum(), TRUTH, constraints=rule, tol=1e-14
    )
    r = fit(lambda x: (decay(x), x[0] * x[1]), initial=[GUESS], constraints={"slope": limit})
    assert r.feasible
    assert r.value == pytest.approx(expected.fun, rel=1e-4)


def test_a_fit_on_a_bound_is_exact():
    expected = optimize.least_squares(lambda x: decay([x[0], 1, x[1]]), [1, 1], gtol=1e-14)
    r = fit(space=gm.Real(0, [10, 1, 10]), initial=[GUESS], max_evals=25)
    assert r.best[1] == 1
    assert r.value == pytest.approx(2 * expected.cost, rel=1e-7)


@pytest.mark.parametrize("bound", [1e9, 1e200, math.inf])
@pytest.mark.parametrize("offset", [0, 1e-20, 1e-8])
def test_scales_come_from_the_guess_under_wide_bounds(bound, offset):
    units = np.array([1e7, 1e-9, 1])
    guess = [*(units * GUESS)[:2], offset]
    r = fit(lambda x: decay(x / units), gm.Real(-bound, bound, shape=3), initial=[guess])
    assert r.value == pytest.approx(BEST, rel=1e-6)


@pytest.mark.parametrize(("digits", "tolerance"), [(6, 1e-3), (3, 0.1)])
def test_a_rounded_model_is_fitted(digits, tolerance):
    def printed(x):
        return np.array([float(f"{y:.{digits}g}") for y in decay(x) + DATA]) - DATA

    assert np.square(decay(fit(printed, initial=[GUESS]).best)).sum() < BEST * (1 + tolerance)


@pytest.mark.parametrize("told", [False, True])
def test_noise_as_large_as_the_residuals_is_averaged(told):
    rng = np.random.default_rng(1)
    keywords = {"initial": [GUESS], "noisy": told, "max_evals": 150}
    r = fit(lambda x: decay(x) + rng.normal(0, 0.02, len(TIMES)), **keywords)
    assert np.square(decay(r.best)).sum() < 1.5 * BEST


@pytest.mark.parametrize("bad", [math.nan, math.inf, 1e10, 1e200])
@pytest.mark.parametrize("guess", [[1.5, 1.4, 1.0], [1.5, 2, 1.0]])
def test_it_works_round_failures_and_penalties(bad, guess):
    r = fit(lambda x: decay(x) + (bad if x[1] > 1.4 else 0), initial=[guess], max_evals=300)
    assert r.value == pytest.approx(BEST, rel=1e-6)


@pytest.mark.parametrize(
    "rule", [{"valid": lambda x: x[0] < 3.2}, {"repair": lambda x: np.minimum(x, 3.2)}]
)
def test_it_keeps_to_a_rule(rule):
    fitness = Recorder(decay)
    assert fit(fitness, max_evals=200, **rule).value == pytest.approx(BEST, rel=1e-6)
    assert max(x[0] for x in fitness.solutions) <= 3.2


@pytest.mark.parametrize("seed", range(3))
def test_whole_choice_and_conditional_genes_are_fitted(seed):
    space = {
        "law": gm.Choice(["line", "power", "decay"]),
        "size": gm.Real(0.01, 100, log=True),
        "order": gm.Integer(1, 9, when={"law": "power"}),
        "rate": gm.Real(0, 5, when={"law": "decay"}),
        "level": gm.Real(-5, 5, step=0.25),
    }

    def residuals(x):
        shape = np.exp(-x["rate"] * TIMES) if x["law"] == "decay" else TIMES ** x.get("order", 1)
        return x["size"] * shape + x["level"] - (0.7 * TIMES**3 + 1.25)

    r = fit(residuals, space, max_evals=500, target=1e-12, seed=seed)
    assert r.best == {"law": "power", "size": pytest.approx(0.7), "order": 3, "level": 1.25}


def test_shares_are_fitted():
    spectra, shares = np.random.default_rng(0).random((20, 4)), np.array([0.5, 0, 0.2, 0.3])
    r = fit(lambda x: spectra @ (x - shares), gm.Simplex(4), max_evals=60)
    np.testing.assert_allclose(r.best, shares, atol=1e-6)


def test_whole_numbers_alone_are_fitted():
    matrix, counts = np.random.default_rng(0).normal(size=(9, 4)), np.array([17, 803, 0, 250])
    assert fit(lambda x: matrix @ (x - counts), gm.Integer(0, 1000, shape=4)).value == 0


@pytest.mark.parametrize("space", [gm.Permutation(6), gm.Choice(range(6), shape=6)])
def test_a_space_without_numbers_is_searched_by_its_sum(space):
    assert fit(lambda x: np.array(x) - np.arange(6), space, max_evals=3000, target=0).value == 0


@pytest.mark.parametrize("initial", [None, [[1, 9, 0]]])
def test_restarts_find_a_frequency_among_false_minima(initial):
    times, space = np.linspace(0, 10, 80), gm.Real([0, 0, -math.pi], [5, 12, math.pi])

    def residuals(x):
        return x[0] * np.sin(x[1] * times + x[2]) - 2 * np.sin(4.1 * times + 0.7)

    r = fit(residuals, space, initial=initial, max_evals=1000, target=1e-12)
    np.testing.assert_allclose(r.best, [2, 4.1, 0.7], rtol=1e-5)


@pytest.mark.parametrize("residuals", [lambda x: [1.0, 2.0], lambda x: x[:1] - 1, lambda x: 0 * x])
def test_flat_or_few_residuals_run_to_the_end(residuals):
    r = fit(residuals, max_evals=200)
    assert r.evaluations == 200
    assert r.value == pytest.approx(np.square(residuals(np.ones(3))).sum())


def test_bad_residuals_and_spaces_are_named():
    with pytest.raises(gm.EvaluationError, match="1 to 100,000 residuals, not 100,001"):
        fit(lambda x: np.zeros(100_001))
    with pytest.raises(ValueError, match="GaussNewton takes 1 to 500 numbers that can vary, not 0"):
        fit(space=gm.Bits(3), algorithm=gm.GaussNewton())
