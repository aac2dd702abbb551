"""Each selector's expected counts, and its picks against them."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import gamete as gm
from gamete.operators.apply import BoundSelector
from tests.support.statistics import assert_follows, evenly

se = gm.selection
NAN, INF = math.nan, math.inf
WORKED = [
    (se.Proportional(), [6, 2, 8, 4], [1.2, 0.4, 1.6, 0.8]),
    (se.Proportional(), [56, 12, 28, 4], [2.24, 0.48, 1.12, 0.16]),
    (se.Proportional(), [60, 72, 68, 75], np.array([60, 72, 68, 75]) / 68.75),
    (se.Proportional(), [-1, 0, 2], [0, 0.75, 2.25]),
    (se.Proportional(), [3, NAN, 1, -INF, INF], [3.75, 0, 1.25, 0, 0]),
    (se.Proportional(), [-2, -2, NAN], [1.5, 1.5, 0]),
    (se.Proportional(), [1.7e308, -1.7e308, 0], [2, 0, 1]),
    (se.SigmaScaling(), [1, 0, 0, 0], [1 + 0.75**0.5] + [1 - 0.75**0.5 / 3] * 3),
    (se.SigmaScaling(), [5, 5, 5], [1, 1, 1]),
    (se.SigmaScaling(c=1), [0, 1, 1, 1], [0, 4 / 3, 4 / 3, 4 / 3]),
    (se.SigmaScaling(high=1.5), [1, 0, 0, 0], [1.5, 2.5 / 3, 2.5 / 3, 2.5 / 3]),
    (se.SigmaScaling(low=0.4), [0, 1, 1, 1], [0.4, 1.2, 1.2, 1.2]),
    (se.RangeScaling(), [1, 0, 0, 0], [2, 2 / 3, 2 / 3, 2 / 3]),
    (se.RangeScaling(), [6, 2, 8, 4], [1.2, 0.4, 1.6, 0.8]),
    (se.RangeScaling(low=0.7), [6, 2, 8, 4], [1.1, 0.7, 1.3, 0.9]),
    (se.Rank(), [56, 28, 12, 4], [1.6, 1.2, 0.8, 0.4]),
    (se.Rank(), [75, 72, 68, 60], [1.6, 1.2, 0.8, 0.4]),
    (se.Rank(), [1, 7, 1, -INF, NAN], [1.25, 2, 1.25, 0.5, 0]),
    (se.Rank(1.5), [3, 9, 1], [1, 1.5, 0.5]),
    (se.Tournament(p=0.75), [4, 3, 2, 1], [1.375, 1.125, 0.875, 0.625]),
    (se.Tournament(), [1, NAN, 1, 2], [1, 0.25, 1, 1.75]),
    (se.Boltzmann(1), [1, 0], [2 / (1 + 1 / math.e), 2 / (1 + math.e)]),
    (se.Boltzmann(1e-9), [1e300, -1e300], [2, 0]),
    (se.Truncation(0.5), [4, 9, 4, 1], [1, 2, 1, 0]),
    (se.Truncation(0.3), range(10), [0] * 7 + [10 / 3] * 3),
    (se.Random(), [1, 5], [1, 1]),
]


@pytest.mark.parametrize(("selector", "values", "counts"), WORKED)
def test_worked_counts_and_the_picks_that_follow_them(selector, values, counts):
    assert selector.expected_counts(values) == pytest.approx(counts, abs=1e-12)
    law = dict(enumerate(np.divide(counts, len(counts))))
    assert_follows(gm.select(selector, values, 20_000).tolist(), law)


def test_minimising_weighs_the_distance_from_the_worst():
    assert se.Proportional().expected_counts([6, 2, 8, 4], "min") == pytest.approx(
        [2 / 3, 2, 0, 4 / 3]
    )


@pytest.mark.parametrize(("size", "p"), [(1, 0.3), (3, 1), (3, 0.6), (4, 0)])
def test_tournaments_against_every_possible_draw(size, p):
    values, law = [2, 7, 1, 5], np.zeros(4)
    for entrants in itertools.product(range(4), repeat=size):
        for place, entrant in enumerate(sorted(entrants, key=values.__getitem__)):
            law[entrant] += (1 - p) ** place * (p if place < size - 1 else 1) / 4**size
    assert se.Tournament(size, p).expected_counts(values, "min") == pytest.approx(4 * law)
    picks = gm.select(se.Tournament(size, p), values, 20_000, "min")
    assert_follows(picks.tolist(), dict(enumerate(law)))


def draws(selector, values, rounds=3000):
    picker = BoundSelector(selector, values, len(values), "max", 0)
    return np.array([picker.pick() for _ in range(rounds)])


def test_roulette_counts_are_binomial():
    counts = (draws(se.Proportional(), [6, 2, 8, 4]) == 0).sum(axis=1)
    assert_follows(counts, {k: stats.binom.pmf(k, 4, 0.3) for k in range(5)})


def test_sus_gives_the_floor_or_the_ceiling_in_random_order():
    picks = draws(se.Proportional(sampler="sus"), [6, 2, 8, 4])
    # The start is uniform below 5, and the picks change as it passes 1 and 3.
    law = {(0, 0, 2, 2): 0.2, (0, 1, 2, 3): 0.4, (0, 2, 2, 3): 0.4}
    assert_follows(map(tuple, np.sort(picks)), law)
    orders = draws(se.Proportional(sampler="sus"), [1, 1, 1, 1])
    assert_follows(map(tuple, orders), evenly(itertools.permutations(range(4))))


WEIGHTED = se.Proportional, se.SigmaScaling, se.RangeScaling, se.Rank, se.Boltzmann, se.Truncation
SELECTORS = [kind(sampler=sampler) for kind in WEIGHTED for sampler in ("roulette", "sus")]
SELECTORS += [se.Rank(2), se.SigmaScaling(0.1, 0.2, 1.5), se.Tournament(3, 0.8), se.Random()]
VALUES = st.floats() | st.sampled_from([0, 1, -1, NAN, INF, -INF, 1.7e308, -1.7e308, 5e-324])


@pytest.mark.parametrize("selector", SELECTORS, ids=str)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(VALUES, min_size=1, max_size=7), st.sampled_from(["min", "max"]))
def test_contract(selector, values, direction):
    counts, size = selector.expected_counts(values, direction), len(values)
    assert counts.min() >= 0
    assert counts.sum() == pytest.approx(size)
    cost = np.multiply(values, 1.0 if direction == "min" else -1.0)
    cost[cost == -INF] = NAN
    assert (np.diff(counts[np.argsort(cost)]) <= 1e-12).all()
    picks = gm.select(selector, values, size, direction, seed=3)
    assert (counts[picks] > 0).all()
    assert (picks == gm.select(selector, values, size, direction, seed=3)).all()
    if isinstance(selector, se.Weighted) and not np.isnan(cost).all():
        assert not counts[np.isnan(cost)].any()
    if getattr(selector, "sampler", "") == "sus":
        assert (np.abs(np.bincount(picks, minlength=size) - counts) < 1).all()
