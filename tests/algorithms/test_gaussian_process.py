"""The Gaussian process and the expected improvements, against plain formulas."""

import moocore
import numpy as np
import pytest
from scipy import integrate, stats

from gamete.algorithms.bayesian.improvement import VolumeImprovement, log_chance, log_improvement
from gamete.surrogates.gaussian_process import GaussianProcess
from gamete.surrogates.priors import Prior
from gamete.surrogates.response_surface import ResponseSurface

CATEGORICAL = np.array([False, False, True])


def sample(count, seed=0):
    rng = np.random.default_rng(seed)
    return np.column_stack([rng.random((count, 2)) - 0.5, rng.integers(0, 3, count)])


def fitted(points, values, rounds=3):
    prior = Prior(3, noisy=False)
    logs = prior.means.copy()
    for _ in range(rounds):
        process = GaussianProcess(points, values, CATEGORICAL, logs, prior, tune=True)
    return process, logs


def plain_covariance(a, b, weights):
    genes, (additive, sharpness, quadratic, _) = weights[:3], weights[3:]
    squares = genes * [(a[0] - b[0]) ** 2, (a[1] - b[1]) ** 2, a[2] != b[2]]
    product = genes @ [a[0] * b[0], a[1] * b[1], (a[2] == b[2]) / 2]
    r = np.sqrt(5 * squares.sum())
    matern = (1 + r + r**2 / 3) * np.exp(-r)
    return (
        matern + additive * np.mean(1 / (1 + sharpness * squares)) + quadratic * (1 + product) ** 2
    )


def test_predictions_are_those_of_kriging_with_a_fitted_level():
    points, queries, weights = sample(12), sample(4, 1), np.array([3, 8, 0.5, 0.4, 2, 0.3, 0.01])
    values, prior = np.exp(3 * points[:, 0]) + points[:, 2], Prior(3, noisy=False)
    process = GaussianProcess(points, values, CATEGORICAL, np.log(weights), prior, tune=False)

    def between(rows):
        return np.array([[plain_covariance(a, b, weights) for b in points] for a in rows])

    inverse, warped = np.linalg.inv(between(points) + 0.01 * np.eye(12)), process.warp(values)
    level = (inverse @ warped).sum() / inverse.sum()
    amplitude = (warped - level) @ inverse @ (warped - level) / 12
    explained = np.diag(between(queries) @ inverse @ between(queries).T)
    left = np.array([plain_covariance(q, q, weights) for q in queries]) - explained
    means, deviations = process.predict_with_deviations(queries)
    np.testing.assert_allclose(means, level + between(queries) @ inverse @ (warped - level))
    np.testing.assert_allclose(deviations, np.sqrt(amplitude * left))
    beyond = np.array([-5, *values, 50])
    np.testing.assert_allclose(process.unwarp(process.warp(beyond)), beyond)


def test_the_gradient_of_the_likelihood_matches_its_differences():
    points = sample(25)
    process, _ = fitted(points, np.sin(5 * points[:, 0] * points[:, 1]) + points[:, 2], rounds=1)
    logs = np.log([3, 8, 0.5, 0.4, 2, 0.3, 0.01])
    rises = [process.loss(logs + h)[0] - process.loss(logs - h)[0] for h in 1e-4 * np.eye(7)]
    np.testing.assert_allclose(process.loss(logs)[1], np.divide(rises, 2e-4), atol=1e-4)


def test_it_learns_the_noise_and_which_gene_matters():
    points = sample(100)
    values = np.sin(6 * points[:, 0]) + 0.1 * np.random.default_rng(1).normal(size=100)
    process, logs = fitted(points, values)
    assert process.noise * process.stretch(np.zeros(1))[0] == pytest.approx(0.1, rel=0.25)
    assert logs[0] > logs[1:3].max() + 2


def test_a_warp_tames_values_that_span_powers_of_ten():
    points, queries = sample(40), 0.8 * sample(20, 1) * [1, 1, 1.25]
    process, _ = fitted(points, np.exp(8 * points[:, 0] + 6 * points[:, 1]))
    errors = np.log(process.unwarp(process.predict(queries))) - queries[:, :2] @ [8, 6]
    assert np.median(np.abs(errors)) < 0.01


@pytest.mark.parametrize("best", [2.0, 0.3, -1.0, -9.0])
def test_the_expected_improvement_is_its_integral(best):
    density = stats.norm(0.5, 0.7).pdf
    exact = integrate.quad(lambda y: (best - y) * density(y), best - 12, best, epsabs=0)[0]
    assert log_improvement(np.array([0.5]), np.array([0.7]), best) == pytest.approx(np.log(exact))


@pytest.mark.parametrize(("low", "high"), [(-np.inf, 0), (1, np.inf), (0.2, 0.2001), (-9, -8)])
def test_the_chance_of_meeting_a_limit_is_the_normal_distributions(low, high):
    exact = np.diff(stats.norm(0.5, 0.7).cdf([low, high]))
    assert log_chance(np.array([0.5]), np.array([0.7]), low, high) == pytest.approx(np.log(exact))


@pytest.mark.parametrize("objectives", [2, 3])
def test_the_expected_growth_of_the_hypervolume_is_the_mean_of_samples(objectives):
    rng, reference = np.random.default_rng(0), np.full(objectives, 1.2)
    front = np.abs(rng.normal(size=(9, objectives)))
    front /= np.linalg.norm(front, axis=1, keepdims=True)
    mean, deviation = np.full((1, objectives), 0.6), np.full((1, objectives), 0.15)
    draws = np.minimum(rng.normal(mean, deviation, (3000, objectives)), reference)
    volumes = [moocore.hypervolume(np.vstack([front, draw]), ref=reference) for draw in draws]
    gain = np.mean(volumes) - moocore.hypervolume(front, ref=reference)
    assert VolumeImprovement(front, reference)(mean, deviation) == pytest.approx(gain, rel=0.06)


def test_a_response_surface_finds_the_bottom_of_a_noisy_bowl():
    rng = np.random.default_rng(0)
    points = 0.5 + 0.1 * rng.normal(size=(2000, 2))
    offsets = points - [0.55, 0.42]
    values = (offsets**2).sum(axis=1) + offsets.prod(axis=1) + 0.02 * rng.normal(size=2000)
    optimum = ResponseSurface(points, values, np.full(2, 0.5)).optimum()
    np.testing.assert_allclose(optimum, [0.55, 0.42], atol=0.015)
