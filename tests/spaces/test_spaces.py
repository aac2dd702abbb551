"""Every solution handed out is valid, every value can be reached, and what comes in is checked."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

import gamete as gm
from gamete.spaces.rows.layout import Layout
from tests.support.statistics import assert_follows, assert_has_cdf, evenly


def draw(space, count=3000):
    layout = Layout(space)
    rows = np.zeros((count, layout.words), np.uint64)
    layout.draw(np.random.default_rng(1), rows)
    return list(layout.decode(rows).solutions())


def round_trip(space, solution):
    layout = Layout(space)
    return layout.solution(layout.pack(solution, "x"))


@pytest.mark.parametrize(
    ("space", "values"),
    [
        (gm.Bits(3), itertools.product([False, True], repeat=3)),
        (gm.Integer([-1, 5], [1, 6]), itertools.product([-1, 0, 1], [5, 6])),
        (gm.Integer(2**63 - 3, 2**63 - 1, shape=1), [(2**63 - k,) for k in (1, 2, 3)]),
        (gm.Real(0, 0.35, shape=1, step=0.1), [(0.0,), (0.1,), (0.2,), (0.3,)]),
        (gm.Real(0.1, 0.7, shape=1, step=0.2), [(0.1,), (0.3,), (0.5,), (0.7,)]),
        (gm.Real(0, 1, shape=1, step=1 / 3), [(k / 3,) for k in range(4)]),
        (gm.Choice(["a", None], shape=2), itertools.product(["a", None], repeat=2)),
        (gm.Permutation(3), itertools.permutations(range(3))),
        (gm.Permutation("aab"), itertools.permutations("aab")),
        (gm.Subset(5, 2), itertools.combinations(range(5), 2)),
        (gm.Subset("zyx", 2), itertools.combinations("zyx", 2)),
    ],
    ids=lambda value: repr(value)[:40] if hasattr(value, "draw") else "",
)
def test_a_discrete_space_is_sampled_evenly_and_exactly(space, values):
    solutions = draw(space)
    assert_follows([tuple(x) for x in solutions], evenly(list(values)))
    for solution in solutions[:10]:
        assert list(round_trip(space, solution)) == list(solution)


def test_continuous_spaces_are_sampled_evenly():
    assert_has_cdf(draw(gm.Real(-2, 6)), stats.uniform(-2, 8).cdf)
    assert_has_cdf(draw(gm.Real(1e-3, 1e3, log=True)), stats.loguniform(1e-3, 1e3).cdf)
    weights = np.array(draw(gm.Simplex(4)))
    assert_has_cdf(weights[:, 2], stats.beta(1, 3).cdf)
    np.testing.assert_allclose(weights.sum(axis=1), 1)


def test_a_log_integer_owns_the_stretch_that_rounds_to_it():
    shares = {k: math.log((k + 0.5) / (k - 0.5)) / math.log(8.5 / 0.5) for k in range(1, 9)}
    assert_follows(draw(gm.Integer(1, 8, log=True)), shares)


@pytest.mark.parametrize("length", [1, 63, 64, 65, 200])
def test_bits_are_packed_64_to_a_word(length):
    bits = np.random.default_rng(length).random(length) < 0.5
    layout = Layout(gm.Bits(length))
    row = layout.pack(bits, "x")
    assert len(row) == math.ceil(length / 64)
    assert int.from_bytes(row.tobytes(), "little") == sum(2**i for i in range(length) if bits[i])
    assert layout.decode(np.array([row, row])).stacked().tolist() == [bits.tolist()] * 2


@pytest.mark.parametrize(
    ("space", "dtype"),
    [
        (gm.Bits((2, 3)), bool),
        (gm.Real(0, [1, 2, 3], (2, 3)), np.float64),
        (gm.Integer(0, 4, (2, 3)), np.int64),
    ],
)
def test_an_array_has_the_shape_and_type_of_its_space(space, dtype):
    (solution,) = draw(space, 1)
    assert (solution.shape, solution.dtype, solution.base) == ((2, 3), dtype, None)


def test_options_come_back_with_their_type_and_value():
    options = [1, True, 1.0, [1], np.arange(2), {"a": 1}]
    space = gm.Choice(options)
    assert all(repr(round_trip(space, option)) == repr(option) for option in options)


@pytest.mark.parametrize(
    ("space", "solution", "reason"),
    [
        (gm.Real(0, 1, 2), [0.5, 1.5], "gene 1 is 1.5, outside 0.0 to 1.0"),
        (gm.Real(0, 1, 2), [math.nan, 1], "gene 0 is nan"),
        (gm.Real(0, 1, 2), [[0, 1]], r"its shape is \(1, 2\), not \(2,\)"),
        (gm.Real(0, 1), "0.5", "must hold numbers"),
        (gm.Real(0, 1, step=0.25), 0.3, "not a multiple of 0.25"),
        (gm.Integer(0, 9), 1.5, "not a whole number"),
        (gm.Permutation(3), [0, 2, 2], "2 is in it more than once"),
        (gm.Permutation(3), [1, 2, 3], "gene 2 is 3, outside 0 to 2"),
        (gm.Permutation("abc"), ["a", "b", "b"], "'b' is in it too often"),
        (gm.Choice(list("abc")), "d", "'d' is not one of"),
        (gm.Subset(9, 2), [1, 2, 3], "its shape"),
        (gm.Simplex(2), [0.5, 0.6], "sums to 1.1"),
    ],
)
def test_a_wrong_solution_is_refused_with_the_reason(space, solution, reason):
    with pytest.raises(ValueError, match=reason):
        round_trip(space, solution)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gm.Bits(0), "shape must be an integer of at least 1, not 0"),
        (lambda: gm.Bits((10**5, 10**5)), "at most 100,000,000 genes"),
        (lambda: gm.Real(2, 1), "low must not be above high"),
        (lambda: gm.Real(0, 1e301), "high must be a number within"),
        (lambda: gm.Real(0, 1, log=True), "low must be above 0 with log=True"),
        (lambda: gm.Real(0, [1, 2], shape=3), "must fit the shape"),
        (lambda: gm.Real(0, 1, step=0), "step must be a finite number above 0"),
        (lambda: gm.Real(0, 1, step=1e-30), "step must be at least"),
        (lambda: gm.Integer(0, 2.5), "high must be a 64-bit integer"),
        (lambda: gm.Integer(0, 2**70), "high must be a 64-bit integer"),
        (lambda: gm.Permutation([]), "at least one item"),
        (lambda: gm.Choice({"a", "b"}), "fixed order"),
        (lambda: gm.Subset(3, 4), "k must be an integer from 1 to 3, not 4"),
        (lambda: gm.Bits(when="on"), "when must be a dict"),
    ],
)
def test_a_bad_space_is_refused_when_it_is_made(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
