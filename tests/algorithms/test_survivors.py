"""Who survives under each algorithm, against its paper's rule in plain code."""

import itertools

import numpy as np
import pytest

import gamete as gm

SEEDS = pytest.mark.parametrize("seed", range(3))


def survivors(algorithm, points):
    """The members after one generation, in which the fitness gives these outputs in turn."""
    views, outputs = [], iter(points.tolist())
    objectives = dict.fromkeys("abc"[: points.shape[1]], "min")
    keywords = {"max_generations": 1, "callback": views.append, "cache": False, "seed": 1}
    gm.optimize(
        lambda x: next(outputs),
        gm.Real(0, 1, 2),
        objectives=objectives,
        algorithm=algorithm,
        **keywords,
    )
    assert next(outputs, None) is None
    return as_set(views[-1].values.reshape(-1, points.shape[1]))


def as_set(points):
    return set(map(tuple, np.asarray(points).tolist()))


def front_and_dominated(seed):
    """Twelve points of a front, from left to right, and those among four that they dominate."""
    rng = np.random.default_rng(seed)
    front = np.sort(rng.random((12, 2)), axis=0)
    front[:, 1] = 100 * front[::-1, 1]
    return front, rng.permutation(np.vstack([front, front[::3] + 0.001]))


@SEEDS
def test_nsga2_keeps_the_least_crowded_of_the_first_front(seed):
    front, points = front_and_dominated(seed)
    crowding = np.r_[np.inf, (abs(front[2:] - front[:-2]) / np.ptp(front, axis=0)).sum(1), np.inf]
    assert survivors(gm.NSGA2(8), points) == as_set(front[crowding.argsort()[-8:]])


@SEEDS
def test_smsemoa_drops_the_least_hypervolume_one_at_a_time(seed):
    front, points = front_and_dominated(seed)
    while len(front) > 8:
        areas = (front[2:, 0] - front[1:-1, 0]) * (front[:-2, 1] - front[1:-1, 1])
        front = np.delete(front, 1 + areas.argmin(), axis=0)
    assert survivors(gm.SMSEMOA(8, offspring=8), points) == as_set(front)


@SEEDS
def test_nsga3_keeps_the_nearest_to_each_direction_whatever_the_scales(seed):
    rng = np.random.default_rng(seed)
    lattice = np.array([p for p in itertools.product(range(4), repeat=3) if sum(p) == 3]) / 3
    beside = 0.9 * lattice[rng.integers(3, size=10)] + 0.1 * rng.dirichlet(np.ones(3), 10)
    scales = np.array([1, 30, 1000])
    points = rng.permutation(np.vstack([lattice, beside])) * scales + 5
    assert survivors(gm.NSGA3(10), points) == as_set(lattice * scales + 5)


@pytest.mark.parametrize("plus", [False, True])
def test_a_strategy_keeps_the_best_mu_of_the_children_or_of_all(plus):
    points = np.array([[0.0], [5], [20], [7], [3], [9], [8], [6], [4]])
    best = np.sort(points if plus else points[3:], axis=0)[:3]
    assert survivors(gm.ES(3, 6, plus=plus), points) == as_set(best)


@pytest.mark.parametrize("without", ["crossover", "mutation"])
def test_a_ga_gains_by_selection_with_either_operator_alone(without):
    ga = gm.GA(60, elites=0, **{without: None})
    result = gm.maximize(np.sum, gm.Bits(60), algorithm=ga, max_generations=30, cache=False, seed=1)
    assert result.value >= 52  # Among 2,000 random strings, the chance of that is 1 in 200,000.
