"""A model picks which children are evaluated, and moves them onto equalities."""

import math

import moocore
import numpy as np
import pytest

import gamete as gm
from gamete.surrogates.radial_basis import RadialBasis
from tests.support.fitness import Recorder, sphere

BOX = gm.Real(-5, 4, shape=6)
BREEDER = gm.GA(10, offspring=50, survival=gm.survival.Plus())


@pytest.mark.parametrize(
    ("algorithm", "factor"),
    [(BREEDER, 1e-2), (gm.GA(20), 0.1), (gm.ES(3, 12), 0.1), (gm.DE(), 1), (gm.CMAES(), 10)],
    ids=["Plus", "Generational", "ES", "DE", "CMAES"],
)
def test_screening_ruins_no_algorithm_and_speeds_up_those_without_a_model(algorithm, factor):
    def median(algorithm):
        runs = [
            gm.minimize(sphere, BOX, algorithm=algorithm, max_evals=400, seed=s) for s in range(3)
        ]
        return np.median([r.value for r in runs])

    assert median(gm.Screened(algorithm, 2)) < factor * median(algorithm)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: gm.Screened("x"), TypeError, "algorithm must be an algorithm .* not 'x'"),
        (lambda: gm.Screened(BREEDER, 0), ValueError, "keep"),
        (lambda: gm.Screened(gm.Portfolio()), ValueError, "cannot choose among .* Portfolio"),
        (lambda: gm.Screened(gm.CMAES(), patience=9), ValueError, "parents and children compete"),
    ],
)
def test_what_it_cannot_serve_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        gm.minimize(sphere, BOX, algorithm=make(), max_evals=5)


@pytest.mark.parametrize(("keep", "size"), [(None, 16), (3, 3)])
def test_keep_follows_the_concurrency_unless_it_is_given(keep, size):
    sizes = []

    def fitness(rows):
        sizes.append(len(rows))
        return (rows**2).sum(axis=1)

    settings = {"batch": True, "concurrency": 16, "max_generations": 5, "seed": 1}
    r = gm.minimize(fitness, BOX, algorithm=gm.Screened(BREEDER, keep), **settings)
    assert set(sizes[1:]) == {size} == {r.algorithm.keep}


def test_patience_starts_afresh_from_random_solutions():
    def late_spread(patience):
        fitness = Recorder(lambda x: max(sphere(x), 1))
        algorithm = gm.Screened(BREEDER, 2, patience=patience)
        gm.minimize(fitness, BOX, algorithm=algorithm, max_evals=500, seed=1)
        return np.count_nonzero(np.array(fitness.values[100:]) > 30)

    assert late_spread(40) > 10 > late_spread(None)


@pytest.mark.parametrize("horizon", [2000, 10**6])
@pytest.mark.parametrize("seed", range(3))
def test_two_objectives_and_an_equality_give_the_whole_front(seed, horizon):
    def fitness(x):
        rest = ((x[2:] - 0.3) ** 2).sum()
        return x[0] + rest, x[1] + rest, ((x[:2] - 1) ** 2).sum()

    r = gm.optimize(
        fitness,
        gm.Real(0, 1, shape=4),
        objectives={"a": "min", "b": "min"},
        constraints={"radius": gm.Equal(1, 1e-4)},
        max_evals=1500,
        horizon=horizon,
        seed=seed,
    )
    # The front is a quarter of the unit circle round (1, 1).
    assert moocore.hypervolume(r.front.values, ref=[1, 1]) > 0.98 * math.pi / 4


@pytest.mark.parametrize("count", [3, 30])
def test_the_radial_basis_interpolates_and_knows_its_slopes(count):
    rng = np.random.default_rng(0)
    points, queries = rng.normal(size=(count, 4)), rng.normal(size=(5, 4))
    values = np.column_stack([np.sin(points).sum(axis=1), points[:, 0] * points[:, 1]])
    model = RadialBasis(points, values)
    np.testing.assert_allclose(model.predict(points), values, atol=1e-6)
    steps = 1e-4 * np.eye(4)
    slopes = [(model.predict(queries + h) - model.predict(queries - h)) / 2e-4 for h in steps]
    gradients = model.gradients(queries, model.distances(queries))
    np.testing.assert_allclose(gradients, np.stack(slopes, axis=2), atol=1e-5)
