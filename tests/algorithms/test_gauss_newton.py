"""The parts of a least-squares descent. tests/run/test_least_squares.py has whole runs."""

import numpy as np
import pytest
from scipy import optimize

import gamete as gm
from gamete.algorithms.gauss_newton.model import Model
from gamete.algorithms.gauss_newton.noise import Noise
from gamete.algorithms.gauss_newton.starts import promise
from gamete.algorithms.gauss_newton.subproblem import Subproblem
from tests.support.fitness import Recorder

RNG = np.random.default_rng(0)
MATRIX, LEVEL = RNG.normal(size=(7, 3)), RNG.normal(size=7)
OFFSETS = np.vstack([np.zeros(3), RNG.normal(size=(14, 3))])
FREE = np.full(3, np.nan)


def test_the_model_of_linear_residuals_is_exact():
    model = Model(OFFSETS[:5], LEVEL + OFFSETS[:5] @ MATRIX.T, 1, 0)
    np.testing.assert_allclose(model.jacobian, MATRIX, atol=1e-9)


def test_the_model_passes_through_its_points_and_its_slopes_are_its_own():
    outputs = np.sin(LEVEL + OFFSETS @ MATRIX.T)
    model = Model(OFFSETS, outputs, 0.5, 0)
    np.testing.assert_allclose([model.predict(offset) for offset in OFFSETS], outputs, atol=1e-7)
    slopes = [(model.predict(move) - model.predict(-move)) / 2e-5 for move in 1e-5 * np.eye(3)]
    np.testing.assert_allclose(model.jacobian.T, slopes, atol=1e-5)


def test_under_great_noise_the_model_is_a_linear_regression():
    outputs = np.random.default_rng(1).normal(size=(len(OFFSETS), 7))
    expected = np.linalg.lstsq(np.insert(OFFSETS, 0, 1, axis=1), outputs, rcond=None)[0]
    np.testing.assert_allclose(Model(OFFSETS, outputs, 1, 1e4).jacobian.T, expected[1:], atol=1e-4)


@pytest.mark.parametrize("radius", [0.05, 0.3, 100])
def test_a_step_is_the_best_of_its_length(radius):
    unbounded = np.zeros((0, 2)), np.full(3, -np.inf), np.full(3, np.inf)
    step = Subproblem(MATRIX, *unbounded).solve(LEVEL, radius, FREE)
    reach = max(radius, np.linalg.norm(step))
    inside = {"type": "ineq", "fun": lambda s: reach**2 - s @ s}
    best = optimize.minimize(
        lambda s: np.square(LEVEL + MATRIX @ s).sum(), np.zeros(3), constraints=inside, tol=1e-13
    )
    assert reach < 1.05 * radius
    np.testing.assert_allclose(step, best.x, atol=1e-5)


def test_noise_is_measured_whatever_the_slope():
    noise, rng = Noise(), np.random.default_rng(2)
    noise.measure(
        np.outer([0, 1, 2], rng.normal(size=10_000)) + rng.normal(0, 0.01, (3, 10_000)), 1
    )
    assert noise.level == pytest.approx(0.01 * 100, rel=0.03)


def test_a_start_of_the_right_shape_has_more_promise_than_one_that_does_nothing():
    times = np.linspace(0, 10, 50)
    data = np.sin(3 * times)
    too_large, idle = promise(-data, np.array([9 * data, 0.01 * np.sin(7 * times)]) - data)
    assert too_large == pytest.approx(1)
    assert idle < 0.2


def test_a_curved_valley_takes_half_of_scipys_evaluations():
    def residuals(x):
        return np.append(10 * (x[1:] - x[:-1] ** 2), 1 - x[:-1])

    peer, guess = Recorder(residuals), np.full(8, 0.3)
    optimize.least_squares(peer, guess, bounds=(-20, 20))
    needed = 1 + np.argmax(np.square(peer.values).sum(axis=1) < 1e-10)
    r = gm.least_squares(
        residuals, gm.Real(-20, 20, 8), initial=[guess], max_evals=int(needed // 2)
    )
    assert r.value < 1e-10
