"""Each niching method against its definition, and all on a function with five equal peaks."""

import math
from collections import Counter

import numpy as np
import pytest

import gamete as gm
from gamete.core.population import Moves
from gamete.core.state import Context
from gamete.jit.records import Count
from gamete.jit.steps import Program
from gamete.operators.breeding import Breeding
from gamete.spaces.rows.layout import Layout

LINE = gm.Real(0, 10)


def breeding_of(space, members, children=(), seed=0):
    """Each is a solution and a value to maximise."""
    layout = Layout(space)
    breeding = Breeding.create(Context(seed, -1.0), layout, len(members), len(children) or 1, 2)
    for row, (solution, value) in enumerate([*members, *children]):
        breeding.population.genes[row], breeding.cost[row] = layout.pack(solution, "it"), -value
    return breeding


def shares(selector, space, members):
    breeding, weights = breeding_of(space, members), np.zeros(len(members))
    Program(selector.weigh(breeding, breeding.cost[: len(members)], weights))()
    return weights / weights.sum()


def replacements(survival, members, children, parents=(), seed=0):
    """For each member that goes, the child that takes its place."""
    breeding, size = breeding_of(LINE, members, children, seed), len(members)
    moves = Moves(Count(), np.zeros(size, np.int64), np.zeros(size, np.int64))
    steps = survival.bind(breeding, 0, moves)
    if parents:
        breeding.parents()[:] = parents
    Program(steps)()
    count = moves.used.count
    return dict(zip(moves.targets[:count], moves.sources[:count] - size, strict=True))


@pytest.mark.parametrize("alpha", [1, 2])
def test_sharing_divides_each_value_by_its_niche_count(alpha):
    rng = np.random.default_rng(1)
    members = list(zip(rng.random((30, 8)) < 0.5, rng.uniform(1, 9, 30), strict=True))
    shared = [
        value / sum(max(0, 1 - ((x != y).mean() / 0.4) ** alpha) for y, _ in members)
        for x, value in members
    ]
    got = shares(gm.selection.Sharing(0.4, alpha), gm.Bits(8), members)
    assert got == pytest.approx(np.divide(shared, sum(shared)))


@pytest.mark.parametrize(
    ("capacity", "kept"),
    [(1, [9, 0, 0, 6, 0, 4]), (2, [9, 8, 0, 6, 5, 4]), (3, [9, 8, 7, 6, 5, 4])],
)
def test_clearing_leaves_only_the_best_of_each_niche(capacity, kept):
    # The fourth is near the third, which the first has cleared, and so heads a niche of its own.
    members = [(1.0, 9), (0.5, 8), (1.8, 7), (2.5, 6), (3.0, 5), (8.0, 4)]
    got = shares(gm.selection.Clearing(0.1, capacity), LINE, members)
    assert got == pytest.approx(np.divide(kept, sum(kept)))


def test_shuffled_picks_everyone_once_before_anyone_twice():
    picks = gm.select(gm.selection.Shuffled(), np.arange(50), 120)
    assert sorted(picks[:50]) == sorted(picks[50:100]) == list(range(50)) != picks[:50].tolist()
    assert len(set(picks[100:])) == 20


@pytest.mark.parametrize(
    ("children", "expected"),
    [
        ([(2.0, 6), (8.0, 6)], {0: 0, 2: 1}),
        ([(8.0, 6), (2.0, 6)], {2: 0, 0: 1}),
        ([(8.0, 6), (2.0, 4)], {2: 0}),
        ([(2.0, 5), (8.0, math.nan)], {0: 0}),
        ([(4.0, 6), (2.0, 4)], {2: 0}),  # Both are nearer to member 0, and the sum decides.
    ],
)
def test_in_deterministic_crowding_a_child_meets_its_nearer_parent(children, expected):
    members = [(1.0, 5), (2.0, 0), (9.0, 5)]
    assert replacements(gm.survival.DeterministicCrowding(), members, children, [0, 2]) == expected


def test_in_a_restricted_tournament_a_child_meets_the_nearest_of_its_window():
    members, whole = [(1.0, 5), (2.0, 1), (4.0, 1), (9.0, 1)], gm.survival.RestrictedTournament(4)
    assert replacements(whole, members, [(1.2, 3), (8.0, 3)]) == {3: 1}
    assert replacements(whole, members, [(8.5, 4), (8.0, 3)]) == {3: 0}
    # The nearest of two from four is the first, second or third with chances 3, 2 and 1 in 6.
    pair = gm.survival.RestrictedTournament(2)
    met = Counter(min(replacements(pair, members, [(0.0, 9)], seed=seed)) for seed in range(600))
    assert [met[place] for place in range(4)] == pytest.approx([300, 200, 100, 0], abs=35)


@pytest.mark.parametrize(
    ("parts", "peaks"),
    [
        ({"survival": gm.survival.Plus()}, 1),
        ({"selection": gm.selection.Sharing(sampler="sus")}, 5),
        ({"selection": gm.selection.Clearing(sampler="sus")}, 5),
        ({"survival": gm.survival.Comma(gm.selection.Sharing(sampler="sus"))}, 5),
        (
            {"selection": gm.selection.Shuffled(), "survival": gm.survival.DeterministicCrowding()},
            5,
        ),
        ({"selection": gm.selection.Random(), "survival": gm.survival.RestrictedTournament()}, 5),
    ],
)
def test_the_last_population_holds_every_peak(parts, peaks):
    views = []
    gm.maximize(
        lambda x: math.sin(5 * math.pi * x) ** 6 * (1 - x / 10),
        gm.Real(0, 1),
        algorithm=gm.GA(60, crossover=None, mutation=gm.mutation.Gaussian(0.01), **parts),
        max_evals=3000,
        callback=views.append,
        seed=1,
    )
    high = np.array(views[-1].population)[views[-1].values > 0.8]
    assert len(set((5 * high).astype(int))) == peaks
