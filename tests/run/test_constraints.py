"""Feasible beats infeasible, with no weight to tune."""

import math

import numpy as np
import pytest

import gamete as gm
from gamete.algorithms.protocol.costs import single_cost
from gamete.core.goals import Goals
from gamete.evaluation.scoring import score_rows
from tests.support.fitness import Recorder, assert_same_run

LINE = gm.Real(0, 10)
select = gm.selection


@pytest.mark.parametrize(
    ("constraint", "allowed"),
    [
        (gm.AtMost(3), [0, 3]),
        (gm.AtLeast(8), [8, 10]),
        (gm.Between(2, 4), [2, 4]),
        (gm.Equal(5, 1), [4, 6]),
    ],
)
def test_each_constraint_allows_its_range_with_the_ends(constraint, allowed):
    ends = [
        run(lambda x: (x, x), gm.Integer(0, 10), constraints={"c": constraint}, seed=1).best
        for run in (gm.minimize, gm.maximize)
    ]
    assert ends == allowed


def test_with_nothing_feasible_the_least_violating_is_returned_with_a_warning():
    limits = {"mass": gm.AtLeast(12), "fine": gm.AtMost(99)}
    with pytest.warns(UserWarning, match="no feasible solution .* mass by 2") as caught:
        r = gm.minimize(
            lambda x: (x, x, x), gm.Integer(0, 10), constraints=limits, target=99, seed=1
        )
    assert caught[0].filename == __file__
    assert (r.best, r.feasible, r.violations, r.stop_reason) == (
        10,
        False,
        {"mass": 2},
        "exhausted",
    )
    assert r.violations["fine"] == 0


@pytest.mark.parametrize(
    "selector",
    [
        select.Tournament(),
        select.Proportional(),
        select.SigmaScaling(),
        select.RangeScaling(),
        select.Rank(),
        select.Boltzmann(1),
    ],
    ids=lambda selector: type(selector).__name__,
)
def test_every_selector_expects_more_of_a_feasible_solution(selector):
    # Maximising: poor but feasible, twice; then excellent but infeasible, slightly and badly.
    cost = single_cost(np.array([[-2, 0], [-1, -5], [-100, 1e-9], [-200, 50], [math.nan] * 2]))
    counts = selector.expected_counts(-cost)
    assert counts[0] > counts[1] > counts[2] > counts[3] >= counts[4]


def test_a_feasible_infinity_still_beats_an_infeasible_number():
    cost = single_cost(np.array([[1, 0], [math.inf, 0], [0, 1], [0, math.inf]]))
    assert cost.tolist() == sorted(set(cost))


def test_the_units_of_a_constraint_do_not_matter():
    def run(unit):
        return gm.minimize(
            lambda x: (x.sum(), x[0] * unit, x[1]),
            gm.Real(0, 10, 2),
            constraints={"a": gm.AtLeast(9.9 * unit), "b": gm.AtLeast(9.9)},
            algorithm=gm.GA(10),
            max_evals=1500,
            seed=1,
        )

    assert_same_run(run(1), run(2.0**40))


def test_valid_rejects_a_solution_before_it_costs_an_evaluation():
    fitness = Recorder(lambda x: (x - 6) ** 2)
    r = gm.minimize(fitness, LINE, valid=lambda x: x < 5, max_evals=300, seed=1)
    assert max(fitness.solutions) < 5
    assert (r.evaluations, r.failure_count) == (fitness.calls, 0)
    assert r.best > 4.99
    with pytest.raises(ValueError, match="valid rejected all"):
        gm.minimize(fitness, LINE, algorithm=gm.GA(), valid=lambda x: False)


def test_scores_keep_the_side_of_a_limit_with_two_bounds():
    goals = Goals({"cost": "max"}, {"band": gm.Between(1, 2), "floor": gm.AtLeast(1)})
    values = np.array([-7.3, 0.1, 1, 1.2, 1.5, 1.7, 2, 2.1, 9, np.inf])
    outputs = np.column_stack([np.ones(10), values, values])
    scores = score_rows(goals, outputs)
    assert (scores[:, 1] <= 0).tolist() == ((values >= 1) & (values <= 2)).tolist()
    np.testing.assert_allclose(goals.outputs_of(scores), outputs, rtol=1e-14)


@pytest.mark.parametrize("output", [0.1, 0.3, 0.5, 2.1, 2.3, 4.0])
def test_a_violation_of_two_bounds_is_exact(output):
    limits = {"band": gm.Between(1, 2)}
    with pytest.warns(UserWarning, match="misses band"):
        r = gm.minimize(lambda x: (x, output), gm.Real(0, 1), constraints=limits, max_evals=2)
    assert r.violations == {"band": max(1 - output, output - 2)}
