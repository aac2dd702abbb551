"""MAP-Elites against its definition, and the default against known optima."""

from collections import Counter

import numpy as np
import pytest

import gamete as gm
from gamete.algorithms.quality_diversity import cma_emitter

BINS = dict.fromkeys("ab", gm.Bins(-1, 1, 10))


def test_parents_are_drawn_evenly_from_the_best_of_each_cell():
    parents = []
    known = [(x, (-x, x)) for x in (1, 3, 12, 25, 27)] + [(29, (0, 29))]
    gm.minimize(
        lambda x: (1, 0),
        gm.Integer(0, 29),
        descriptors={"x": gm.Bins(0, 30, 3)},
        algorithm=gm.MAPElites(600, crossover=None, mutation=lambda x, _: parents.append(x) or 0),
        known=known,
        max_generations=2,
        seed=1,
    )
    counts = Counter(parents)
    assert counts.keys() == {3, 12, 27}
    assert list(counts.values()) == pytest.approx([len(parents) / 3] * 3, rel=0.15)


def test_map_elites_finds_the_best_string_for_each_number_of_ones():
    weights = np.arange(20)
    r = gm.maximize(
        lambda x: (x @ weights, x.sum()),
        gm.Bits(20),
        descriptors={"ones": gm.Bins(0, 21, 21)},
        max_evals=15_000,
        seed=1,
    )
    assert isinstance(r.algorithm, gm.MAPElites)
    assert r.archive.values.tolist() == [weights[20 - ones :].sum() for ones in range(21)]


def test_map_elites_serves_trees():
    space = gm.Tree({"add": lambda a, b: a + b, "twice": lambda a: 2 * a}, ["p"], max_size=6)
    r = gm.maximize(
        lambda program: (-str(program).count("add"), program(1)),
        space,
        descriptors={"sum": gm.Bins(0.5, 6.5, 6)},
        max_evals=60,
        seed=1,
    )
    assert r.archive.values.tolist()[:4] == [0, 0, -1, 0]


def bowl(x):
    """Each half's mean is a descriptor, and the best solution for any two has even halves."""
    halves = x.reshape(len(x), 2, -1)
    return np.column_stack([halves.var(axis=2).sum(axis=1), halves.mean(axis=2)])


def fill(function=bowl, **keywords):
    settings = {"descriptors": BINS, "batch": True, "max_evals": 20_000, "seed": 1} | keywords
    return gm.minimize(function, gm.Real(-1, 1, 20), **settings).archive


def test_the_default_fills_cells_that_random_solutions_never_reach():
    archive = fill()
    assert archive.coverage == 1
    assert archive.values.mean() < 0.001


def test_cma_learns_a_valley_that_the_lines_between_elites_cannot_follow(monkeypatch):
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(18, 18)))[0]

    def valley(x):
        return np.column_stack(
            [((x[:, 2:] - 0.5) @ rotation) ** 2 @ np.logspace(0, 4, 18), x[:, :2]]
        )

    whole = np.median(fill(valley, max_evals=60_000).values)
    monkeypatch.setattr(cma_emitter, "steps", lambda *_: ([], []))
    assert whole < np.median(fill(valley, max_evals=60_000).values) / 10


def test_the_units_of_the_value_do_not_matter():
    scaled = fill(lambda x: bowl(x) * [2.0**40, 1, 1], max_evals=3000)
    assert np.array_equal(scaled.values, 2.0**40 * fill(max_evals=3000).values)


@pytest.mark.parametrize("spoilt", [1e300, np.inf, np.nan])
def test_penalties_and_failures_do_not_stop_it(spoilt):
    def sometimes(x):
        outputs = bowl(x)
        outputs[np.sin(1e4 * x[:, 0]) > 0.8, 0] = spoilt
        return outputs

    archive = fill(sometimes)
    assert archive.coverage > 0.95
    assert np.median(archive.values) < 0.005


def test_equal_values_still_spread_over_the_cells():
    assert fill(lambda x: bowl(x) * [0, 1, 1], max_evals=8000).coverage > 0.95


@pytest.mark.parametrize("algorithm", [None, gm.MAPElites()])
def test_it_finds_its_way_to_a_small_feasible_region(algorithm):
    archive = fill(
        lambda x: np.column_stack([x[:, 0], bowl(x)[:, 0], x[:, :2]]),
        constraints={"unevenness": gm.AtMost(0.02)},
        algorithm=algorithm,
        initial=[np.resize([-1, 1], 20)],
    )
    assert archive.coverage > 0.1
