"""The three solvers and their parts, against plain code."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

import gamete as gm
from gamete.core.state import Context
from gamete.problems import (
    Assignment,
    ClauseWeighting,
    CoreFlip,
    DropAndAdd,
    KeepShared,
    Knapsack,
    MaxSat,
    TabuSearch,
)
from gamete.problems.knapsack import usefulness
from gamete.problems.maxsat import flips
from gamete.problems.maxsat.penalties import (
    DIVERSIFY,
    INTENSIFY,
    lower_penalties,
    new_penalties,
    raise_penalties,
)
from tests.problems.memetic import plain


def all_bits(count):
    return itertools.product([False, True], repeat=count)


@pytest.mark.parametrize(("size", "symmetric"), [(1, ""), (2, ""), (3, "a"), (6, "b"), (7, "")])
def test_an_assignment_is_optimal(size, symmetric):
    a, b = plain.matrices(size, symmetric)
    problem = Assignment(a, b)
    result = gm.solve(problem, seed=1)
    optimum = min(plain.cost(a, b, order) for order in itertools.permutations(range(size)))
    assert result.value == plain.cost(a, b, result.best) == problem(result.best) == optimum


@pytest.mark.parametrize("symmetric", ["", "a", "b", "ab"])
@pytest.mark.parametrize("size", [8, 9])
def test_tabu_search_begins_as_steepest_descent(size, symmetric):
    a, b = (np.random.default_rng(seed).random((size, size)) for seed in (1, 2))
    a, b = a + a.T * ("a" in symmetric), b + b.T * ("b" in symmetric)
    problem = Assignment(a, b)
    for start in np.random.default_rng(3).permuted([range(size)] * 3, axis=1).tolist():
        order, swaps = start, 0
        while True:
            neighbours = [order.copy() for _ in range(size * size)]
            for other, (i, j) in zip(neighbours, np.ndindex(size, size), strict=True):
                other[i], other[j] = other[j], other[i]
            best = min(neighbours, key=lambda other: plain.cost(a, b, other))
            if best == order:
                break
            order, swaps = best, swaps + 1
        (child,) = gm.mutate(TabuSearch(problem, swaps), problem.space, [start])
        assert child.tolist() == order


def test_crossover_keeps_what_parents_share_and_takes_from_both():
    a, b = [0, 1, 2, 3, 4, 5, 6], [0, 2, 1, 3, 5, 6, 4]
    children = np.array(gm.cross(KeepShared(), gm.Permutation(7), [a, b] * 500))
    assert (np.sort(children) == a).all()
    assert (children[:, [0, 3]] == [0, 3]).all()
    assert abs((children[:, 1] == 1).mean() - 0.5) < 4 * 0.5 / math.sqrt(1_000)


@pytest.mark.parametrize(("items", "rows"), [(1, 1), (2, 3), (12, 1), (12, 4)])
def test_a_knapsack_is_optimal(items, rows):
    profits, weights, capacities = plain.goods(items, rows)
    result = gm.solve(Knapsack(profits, weights, capacities), seed=1)
    allowed = [x for x in all_bits(items) if plain.fits(weights, capacities, x)]
    assert result.feasible
    assert tuple(result.best) in allowed
    optimum = max(plain.total(profits, x) for x in allowed)
    assert result.value == plain.total(profits, result.best) == optimum


@pytest.mark.parametrize("jitter", [0, 12])
def test_a_repaired_choice_fits_and_has_room_for_no_more(jitter):
    profits, weights, capacities = plain.goods(130, 4)
    problem, rng = Knapsack(profits, weights, capacities), np.random.default_rng(1)
    choices = [rng.random(130) < share for share in (0, 0.1, 0.3, 0.5, 1)]
    repaired = gm.mutate(DropAndAdd(problem, jitter), problem.space, choices)
    assert (repaired[1] >= choices[1]).all()
    for taken in repaired:
        assert plain.fits(weights, capacities, taken)
        for more in taken | np.eye(130, dtype=bool)[~taken]:
            assert not plain.fits(weights, capacities, more)


def test_only_jitter_strays_from_the_greedy_choice_and_never_for_the_first_child():
    problem, empty = Knapsack(range(40, 0, -1), [1] * 40, 15), np.zeros((20, 40), bool)
    for jitter in (0, 12):
        filled = gm.mutate(DropAndAdd(problem, jitter), problem.space, empty)
        is_greedy = [taken[:15].all() for taken in filled]
        assert is_greedy[0]
        assert all(is_greedy) == (jitter == 0)


def test_flips_fall_round_the_first_item_that_does_not_fit():
    problem = Knapsack(range(40, 0, -1), [1] * 40, 5)
    flipped = gm.mutate(CoreFlip(problem, 1, reach=4), problem.space, np.zeros((9_000, 40), bool))
    distance = np.abs(np.arange(40) - 4.5) - 0.5
    near = 2 / 3 / 2 * (np.exp(-distance / 4) - np.exp(-(distance + 1) / 4))
    expected = 9_000 * (near + (1 - near.sum()) / 40)
    assert stats.chisquare(np.sum(flipped, axis=0), expected).pvalue > 1e-4


def test_items_are_ordered_by_the_capacity_that_binds():
    weights = np.array([[4.0, 3, 2, 6], [1, 40, 50, 0]])
    order = usefulness.by_usefulness(np.array([5.0, 5, 5, 99]), weights, np.array([5.0, 100]))
    assert order.tolist() == [2, 1, 0, 3]  # The last never fits.


def test_many_items_get_the_order_of_the_whole_relaxation(monkeypatch):
    data = [np.array(part, float) for part in plain.goods(1_000, 3)]
    whole = usefulness.by_usefulness(*data)
    monkeypatch.setattr(usefulness, "_MOST_COLUMNS", 400)
    assert (usefulness.by_usefulness(*data) != whole).sum() <= 3  # The split items tie.


def test_decimals_add_up_as_written():
    problem = Knapsack([0.1, 0.2, 0.05], [0.1, 0.2, 0.3], 0.3)
    assert gm.solve(problem, seed=1).value == 0.3
    assert problem([1, 1, 1]) == -math.inf
    assert problem.measure([1, 1, 1]) == (0.35, 0.3)


@pytest.mark.parametrize(("soft", "hard"), [(60, 0), (40, 20), (0, 20), (30, 35), (5, 150)])
@pytest.mark.filterwarnings("ignore:no feasible")
def test_a_formula_is_optimal(soft, hard):
    data = plain.formula(9, soft, hard)
    result = gm.solve(MaxSat(*data[:2], hard=data[2], variables=9), seed=1)
    broken, weight = plain.broken_and_weight(*data, result.best)
    assert (result.violations["broken_hard_clauses"], result.value) == (broken, weight)
    least = min(plain.broken_and_weight(*data, values) for values in all_bits(9))
    assert (result.feasible, broken) == (least[0] == 0, least[0])
    assert broken or weight == least[1]


def test_clause_weighting_never_worsens_and_its_values_are_right():
    data = plain.formula(200, 600, 300)
    problem, starts = MaxSat(*data[:2], hard=data[2]), np.random.default_rng(1).random((4, 200))
    solutions = list(starts < 0.5)
    for patience in (1, 2_000, 3):
        before = [plain.broken_and_weight(*data, values) for values in solutions]
        solutions = gm.mutate(ClauseWeighting(problem, patience), problem.space, solutions)
        for values, old in zip(solutions, before, strict=True):
            broken, weight = plain.broken_and_weight(*data, values)
            assert (broken, weight) <= old
            assert problem(values) == (math.inf if broken else weight)
    assert broken == 0


def test_gains_and_penalties_stay_true_through_flips_in_both_moods():
    data = plain.formula(12, 40, 25)
    problem, rng = MaxSat(*data[:2], hard=data[2]), np.random.default_rng(0)
    formula, context = problem.formula, Context(0)
    state, penalties = flips.new_flip_state(context, formula, 12), new_penalties(context, formula)
    signed = [(code // 2 + 1) * (code % 2 * 2 - 1) for code in formula.literals.tolist()]
    clauses = [signed[a:b] for a, b in itertools.pairwise(formula.starts)]

    def penalty(values):
        return plain.total(state.penalty, [plain.fails(clause, values) for clause in clauses])

    for mode in (INTENSIFY, DIVERSIFY):
        values, units, penalties.used.count = np.zeros(12, bool), penalties.units[mode], 0
        flips.load_assignment(state, np.zeros(1, np.uint64))
        for clause, unit in enumerate(units):
            flips.add_penalty(state, np.uint64(clause), unit)
        for turn, variable in enumerate(rng.integers(12, size=40)):
            flips.flip(state, np.uint64(variable))
            values[variable] ^= True
            raise_penalties(state, penalties, mode, 0, state.totals.hard)
            raise_penalties(state, penalties, mode, formula.hard, state.totals.soft)
            if turn % 3 == 0:
                lower_penalties(state, penalties, mode)
            others = values ^ np.eye(12, dtype=bool)
            assert state.gain.tolist() == [penalty(values) - penalty(other) for other in others]
            assert {*np.flatnonzero(state.gain > 0)} <= {*state.promising[: state.totals.listed]}
            assert (state.totals.hard, state.totals.weight) == plain.broken_and_weight(
                *data, values
            )
            raised = sorted(penalties.raised[: penalties.used.count])
            assert raised == np.flatnonzero(state.penalty != units).tolist()
            assert (state.penalty >= units).all()
        assert raised


def test_a_hard_clause_outweighs_any_soft_one():
    problem = MaxSat([[1], *([v] for v in range(2, 300))], [10**12, *[1] * 298], hard=[[-1]])
    assert gm.solve(problem, seed=1, max_generations=0).value == 10**12


def test_a_run_stops_once_every_clause_that_can_hold_does():
    result = gm.solve(MaxSat([[1, 2], [], [-1]], [1, 2.5, 1]), max_time=60, seed=1)
    assert (result.value, result.stop_reason) == (2.5, "target")


def test_an_empty_hard_clause_is_infeasible():
    with pytest.warns(UserWarning, match="no feasible.*broken_hard_clauses by 1"):
        assert not gm.solve(MaxSat([[1]], hard=[[]]), seed=1).feasible


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Assignment([[1, 2]], [[1, 2]]), r"square.*\(1, 2\)"),
        (lambda: Assignment([[1, 2], [3]], [[1]]), "flows must be numbers"),
        (lambda: Assignment([[1]], [[math.nan]]), r"distances\[0, 0\].*nan"),
        (lambda: Knapsack([1, 2], [[1], [2]], [3]), r"a row for each capacity.*\(2, 1\)"),
        (lambda: Knapsack([1, 2], [1, -2], 3), r"weights\[1\] must be from 0"),
        (lambda: Knapsack(*np.ones((2, 100_001)), 3), "at most 100,000"),
        (lambda: MaxSat([[1, 0]]), r"soft\[0\].*not 0"),
        (lambda: MaxSat(hard=[[3]], variables=2), r"hard\[0\].*from 1 to 2"),
        (lambda: MaxSat([1, 2]), "a list of clauses"),
        (lambda: MaxSat([[1]], [1, 2]), "one number for each of the 1 soft"),
        (lambda: MaxSat([[1]] * 10, [1e15] * 10), r"less than 2\*\*53"),
        (lambda: TabuSearch(MaxSat()), "must be a gm.problems.Assignment"),
        (lambda: ClauseWeighting(MaxSat(), patience=0), "patience.*not 0"),
        (lambda: gm.mutate(DropAndAdd(Knapsack(1, 1, 1)), gm.Bits(2), [[0, 1]]), "serves its"),
    ],
)
def test_bad_data_is_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
