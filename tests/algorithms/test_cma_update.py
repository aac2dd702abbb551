"""CMA-ES's update against Hansen's tutorial, at sizes that fill no whole tile."""

import numpy as np
import pytest

import gamete as gm
from gamete.algorithms.protocol.search import Task
from gamete.core.goals import Goals
from gamete.core.state import Context
from gamete.jit.steps import Program
from gamete.spaces.rows.layout import Layout


def constants(n, size):
    """The tutorial's defaults. c_sigma has 3 for its 5, as in Hansen's `cma` package."""
    raw = np.log((size + 1) / 2) - np.log(np.arange(1, size + 1))
    good, bad = raw[raw > 0], raw[raw < 0]
    mu_eff, mu_eff_bad = (w.sum() ** 2 / (w**2).sum() for w in (good, bad))
    c_1 = 2 / ((n + 1.3) ** 2 + mu_eff)
    c_mu = min(1 - c_1, 2 * (0.25 + mu_eff + 1 / mu_eff - 2) / ((n + 2) ** 2 + mu_eff))
    limits = 1 + c_1 / c_mu, 1 + 2 * mu_eff_bad / (mu_eff + 2), (1 - c_1 - c_mu) / (n * c_mu)
    weights = np.where(raw > 0, raw / good.sum(), raw * min(limits) / -bad.sum())
    c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
    c_sigma = (mu_eff + 2) / (n + mu_eff + 3)
    d_sigma = 1 + 2 * max(0, np.sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma
    return weights, mu_eff, c_1, c_mu, c_c, c_sigma, d_sigma


@pytest.mark.parametrize(("n", "size"), [(37, 70), (5, 9), (3, 60)])
def test_the_mean_the_covariance_and_the_step_size_follow_the_formulas(n, size):
    layout, context = Layout(gm.Real(0, 1, n)), Context(1)
    task = Task(layout, Goals({"value": "min"}), np.zeros((0, n), np.uint64))
    search = gm.CMAES(size, sigma=0.01).start(task, context)
    state, rng = context.state.arrays, np.random.default_rng(0)
    weights, mu_eff, c_1, c_mu, c_c, c_sigma, d_sigma = constants(n, size)
    chi = np.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))
    covariance, path_c, path_sigma, sigma = np.eye(n), np.zeros(n), np.zeros(n), 0.01
    for generation in range(1, 5):
        context.batch.number += 1
        Program(search.later.propose)()
        cost = search.candidates["scores"][:size, 0] = rng.random(size)
        mean, factor = state["mean"].copy(), np.linalg.cholesky(covariance)
        steps = (search.candidates["sample"][:size][cost.argsort()] - mean) / sigma
        lengths = np.linalg.norm(np.linalg.solve(factor, steps.T), axis=0)
        Program(search.later.update)()

        assert abs(np.mean(lengths**2) - n) < 5 * np.sqrt(2 * n / size)
        shrink = np.minimum(1, (n**0.5 + 2 * n / (n + 2) + 1) / lengths)
        moved = (np.maximum(weights, 0) * shrink) @ steps
        np.testing.assert_allclose(state["mean"], mean + sigma * moved, rtol=1e-10)

        push = np.sqrt(c_sigma * (2 - c_sigma) * mu_eff) * np.linalg.solve(factor, moved)
        path_sigma = (1 - c_sigma) * path_sigma + push
        ratio = np.linalg.norm(path_sigma) / chi
        h_sigma = ratio / np.sqrt(1 - (1 - c_sigma) ** (2 * generation)) < 1.4 + 2 / (n + 1)
        path_c = (1 - c_c) * path_c + h_sigma * np.sqrt(c_c * (2 - c_c) * mu_eff) * moved
        active = weights * np.where(weights > 0, shrink**2, n / lengths**2)
        added = c_1 * np.outer(path_c, path_c) + c_mu * (steps.T * active) @ steps
        covariance = max(1 - c_1 - c_mu * weights.sum(), 0) * covariance + added
        sigma *= np.exp(c_sigma / d_sigma * (ratio - 1))
        np.testing.assert_allclose(state["covariance"], np.tril(covariance), atol=1e-7)
        assert state["strategy"][0]["sigma"] == pytest.approx(sigma, rel=1e-7)
