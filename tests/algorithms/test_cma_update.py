"""One update of CMA-ES against the tutorial's formulas, at sizes that fill no whole tile."""

import numpy as np

import gamete as gm
from gamete.algorithms.protocol.search import Task
from gamete.core.goals import Goals
from gamete.core.state import Context
from gamete.jit.steps import Program
from gamete.spaces.layout import Layout

AXES, SIZE = 37, 70


def test_the_mean_and_the_covariance_follow_the_formulas():
    layout, context = Layout(gm.Real(0, 1, AXES)), Context(1)
    task = Task(layout, Goals({"value": "min"}), np.zeros((0, AXES), np.uint64))
    search = gm.CMAES(SIZE, sigma=0.01).start(task, context)
    state, rng = context.state.arrays, np.random.default_rng(0)
    strategy, ranks = state["strategy"][0], np.arange(1, SIZE + 1)
    for _ in range(4):
        context.batch.number += 1
        Program(search.later.propose)()
        cost = search.candidates["scores"][:SIZE, 0] = rng.random(SIZE)
        mean, sigma, factor = state["mean"].copy(), strategy["sigma"], state["factor"].copy()
        steps = (search.candidates["sample"][:SIZE][cost.argsort()] - mean) / sigma
        lengths = np.linalg.norm(np.linalg.solve(factor, steps.T), axis=0)
        before, weights = state["covariance"].copy(), state["weights"][:SIZE].copy()
        Program(search.later.update)()

        assert abs(np.mean(lengths**2) - AXES) < 5 * np.sqrt(2 * AXES / SIZE)
        assert ((weights > 0) == (ranks < (SIZE + 1) / 2)).all()
        shrink = np.minimum(1, (AXES**0.5 + 2 * AXES / (AXES + 2) + 1) / lengths)
        moved = (np.maximum(weights, 0) * shrink) @ steps
        np.testing.assert_allclose(state["mean"], mean + sigma * moved, rtol=1e-12)
        active = weights * np.where(weights > 0, shrink**2, AXES / lengths**2)
        c_1, c_mu, path = strategy["c_1"], strategy["c_mu"], state["path_c"]
        added = c_1 * np.outer(path, path) + c_mu * (steps.T * active) @ steps
        expected = (1 - c_1 - c_mu * weights.sum()) * before + np.tril(added)
        np.testing.assert_allclose(state["covariance"], expected, atol=1e-12)
        np.testing.assert_allclose(state["factor"], np.linalg.cholesky(expected), atol=1e-12)
