"""Going on with `known=` after a bound has moved, from the crowd that the old run left on it."""

import numpy as np
import pytest

import gamete as gm


def bowl(genes, seed):
    """Turned, with the value 0 just outside the unit box."""
    rng = np.random.default_rng(seed)
    centre = np.append(1.15, rng.uniform(0.2, 0.8, genes - 1))
    turn, weights = np.linalg.qr(rng.normal(size=(genes, genes)))[0], np.geomspace(1, 100, genes)
    return lambda x: weights @ (turn @ (x - centre)) ** 2


def going_on(fitness, genes, seed, folder):
    store = folder / "old.gamete"
    gm.minimize(fitness, gm.Real(0, 1, genes), max_evals=80, seed=seed, store=store)
    return gm.minimize(fitness, gm.Real(0, 1.5, genes), known=store, max_evals=25, seed=seed).value


@pytest.mark.parametrize("seed", [1, 2])
def test_eighty_old_results_and_25_more_beat_60_from_scratch(seed, tmp_path):
    fitness = bowl(10, seed)
    anew = gm.minimize(fitness, gm.Real(0, 1.5, 10), max_evals=60, seed=seed)
    assert going_on(fitness, 10, seed, tmp_path) < anew.value


@pytest.mark.parametrize("seed", [1, 2])
def test_a_crowd_on_the_old_bound_does_not_make_the_search_crawl(seed, tmp_path):
    assert going_on(bowl(3, seed), 3, seed, tmp_path) < 1e-6
