"""The mutations that the defaults add to the classical ones."""

import numpy as np
from scipy import stats

import gamete as gm
from tests.support.fitness import Recorder
from tests.support.statistics import assert_follows, assert_has_cdf


def test_boundary_picks_either_bound_evenly():
    children = gm.mutate(gm.mutation.Boundary(0.4), gm.Integer(2, 9), [5] * 4000)
    assert_follows(children, {2: 0.2, 5: 0.6, 9: 0.2})


def test_differential_moves_named_genes_together_along_a_difference():
    space = {"a": gm.Real(-9, 9), "b": gm.Real(-9, 9)}
    members = [{"a": 0.0, "b": 0.0}, {"a": 1.0, "b": 2.0}] * 2000
    children = gm.mutate(gm.mutation.Differential(rate=1, scale=2), space, members)
    moves = np.array(
        [[c["a"] - m["a"], c["b"] - m["b"]] for c, m in zip(children, members, strict=True)]
    )
    np.testing.assert_allclose(moves[:, 1], 2 * moves[:, 0], atol=1e-12)
    assert_follows(moves[:, 0] == 0, {True: 1999 / 3999, False: 2000 / 3999})
    assert_has_cdf(moves[moves[:, 0] != 0, 0], stats.uniform(-2, 4).cdf)


def test_differences_between_neighbours_keep_a_child_near_its_own_cluster():
    def strays(nearest_of):
        fitness = Recorder(lambda x: x)
        mutation = gm.mutation.Differential(rate=1, nearest_of=nearest_of)
        parts = {"selection": gm.selection.Random(), "crossover": None, "mutation": mutation}
        initial = [*np.linspace(0.2, 0.21, 50), *np.linspace(0.7, 0.71, 50)]
        settings = {"initial": initial, "max_generations": 1, "seed": 1, "cache": False}
        gm.minimize(fitness, gm.Real(0, 1), algorithm=gm.GA(100, **parts), **settings)
        return np.mean(np.abs(np.abs(np.array(fitness.values[100:]) - 0.455) - 0.25) > 0.02)

    # Two random members are of different clusters half of the time, and the nearest of 8 seldom.
    assert strays(1) > 0.3
    assert strays(8) < 0.05
