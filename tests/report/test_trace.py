"""The samples behind the pictures of diversity and rates."""

import itertools
import math

import numpy as np
import pytest

import gamete as gm
from gamete.run.results.diversity import mean_distance
from gamete.spaces.rows.layout import Layout
from tests.support.fitness import sphere, weighted, weighted_compiled


def test_diversity_is_the_mean_hamming_distance_of_evenly_spaced_generations():
    populations = []
    r = gm.maximize(
        weighted,
        gm.Bits(70),
        algorithm=gm.GA(4),
        max_generations=300,
        seed=1,
        callback=lambda view: populations.append(view.population),
    )
    assert r.trace.generation.tolist() == list(range(0, 301, 4))
    assert r.trace.evaluations.tolist() == r.history.evaluations[::4].tolist()
    pairs = (itertools.combinations(members, 2) for members in populations[::4])
    expected = [np.mean([a != b for a, b in each]) for each in pairs]
    np.testing.assert_allclose(r.trace.diversity, expected)


@pytest.mark.parametrize(
    ("space", "a", "b", "distance"),
    [
        (gm.Real(0, [10, 0]), [1, 0], [6, 0], 0.25),
        (gm.Real(1, 1000, log=True), 1, 10, 1 / 3),
        (gm.Integer(0, 4), 1, 4, 0.75),
        (gm.Choice(list("abc"), shape=2), ["a", "b"], ["a", "c"], 0.5),
        (gm.Permutation(5), [0, 1, 2, 3, 4], [2, 1, 0, 4, 3], 0),
        (gm.Permutation(5), [0, 1, 2, 3, 4], [0, 2, 1, 3, 4], 0.4),
        (gm.Subset(9, 4), [0, 1, 2, 3], [1, 2, 3, 8], 0.25),
        (gm.BitFields(2, 4), [7, 0], [8, 0], 0.5),
        ({"a": gm.Bits(3), "b": gm.Real(0, 1)}, *({"a": [0] * 3, "b": b} for b in (0, 1)), 0.25),
    ],
)
def test_the_distance_between_two_solutions(space, a, b, distance):
    layout = Layout(space)
    rows = np.array([layout.pack(a, "a"), layout.pack(b, "b")])
    assert mean_distance(layout, rows) == pytest.approx(distance)


def test_rates_are_those_of_their_schedules_and_survive_a_resumed_store(tmp_path):
    ga = gm.GA(
        4,
        crossover=gm.crossover.Uniform(rate=lambda progress: 1 - progress / 2),
        mutation=gm.mutation.BitFlip(gm.schedule.Linear(0.5, 0.1, generations=200)),
    )
    keywords = {"algorithm": ga, "seed": 1, "horizon": 1000}
    whole = gm.maximize(weighted_compiled, gm.Bits(70), max_generations=200, **keywords).trace
    np.testing.assert_allclose(whole.rates["mutation rate"], 0.5 - 0.002 * whole.generation)
    before = whole.evaluations[1:] - 3
    np.testing.assert_allclose(whole.rates["crossover rate"][1:], 1 - before / 2000)
    store = tmp_path / "run.gamete"
    for limit in (77, 200):
        gm.maximize(weighted_compiled, gm.Bits(70), max_generations=limit, store=store, **keywords)
    stored = gm.load(store).trace
    np.testing.assert_equal((stored.rates, stored.genes), (whole.rates, whole.genes))


@pytest.mark.parametrize(
    ("algorithm", "name"), [(gm.ES(3, 9), "mutation sigma"), (gm.CMAES(), "CMA-ES sigma")]
)
def test_a_step_size_shrinks_with_the_distance_to_the_optimum(algorithm, name):
    r = gm.minimize(sphere, gm.Real(-1, 1, 3), algorithm=algorithm, max_evals=500, seed=1)
    assert math.sqrt(r.value) < 1e-3
    assert 0 < r.trace.rates[name][-1] < r.trace.rates[name][0] / 20


@pytest.mark.parametrize(("genes", "members"), [(8192, 2), (8193, 0)])
def test_the_samples_of_a_long_genome_stay_within_a_megabyte(genes, members):
    r = gm.minimize(sphere, gm.Real(-1, 1, genes), algorithm=gm.GA(4), max_generations=20, seed=1)
    assert r.trace.genes.shape[1] == members
    assert r.trace.genes.nbytes <= 2**20
    assert np.isfinite(r.trace.diversity).all() == bool(members)
