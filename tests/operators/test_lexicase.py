"""Lexicase selection, against its definition over every order of the cases."""

import itertools
from collections import Counter

import numpy as np
import pytest

import gamete as gm
from tests.support.fitness import assert_same_run
from tests.support.statistics import assert_follows

Lexicase = gm.selection.Lexicase
ERRORS = np.array(
    [
        [0, 5, 5, 2],
        [0, 5, 5, 2],
        [4, 0, 1, 2],
        [1, 1, 1, 1],
        [0, 9, 0, 8],
        [1, 1, 2, 3],
        [9, 9, 9, 0.5],
    ]
)


def chances(errors, margins, members):
    found, orders = Counter(), list(itertools.permutations(range(errors.shape[1])))
    for order in orders:
        left = list(members)
        for case in order:
            best = min(errors[member, case] for member in left)
            left = [member for member in left if errors[member, case] <= best + margins[case]]
        found.update({member: 1 / len(left) / len(orders) for member in left})
    return found


def parents(selection, outputs, optimize=gm.minimize, **keywords):
    """Without variation, the first children are the picks among members 0 to 6."""
    picked = []
    algorithm = gm.GA(7, offspring=6000, selection=selection, crossover=None, mutation=None)
    keywords |= {"initial": range(7), "max_generations": 1, "cache": False, "seed": 1}
    optimize(
        lambda x: picked.append(x) or outputs(x), gm.Integer(0, 6), algorithm=algorithm, **keywords
    )
    return picked[7:]


MAD = [np.median(abs(case - np.median(case))) for case in ERRORS.T]


@pytest.mark.parametrize(("epsilon", "margins"), [(0, [0] * 4), (1, [1] * 4), ("auto", MAD)])
def test_picks_follow_the_definition(epsilon, margins):
    assert_follows(
        parents(Lexicase(epsilon), ERRORS.__getitem__), chances(ERRORS, margins, range(7))
    )


@pytest.mark.parametrize(
    "outputs",
    [lambda x: -ERRORS[x], lambda x: {"value": 50 - ERRORS[x].sum(), "errors": ERRORS[x]}],
)
def test_maximising_takes_scores_or_errors_beside_a_named_value(outputs):
    assert_follows(parents(Lexicase(), outputs, gm.maximize), chances(ERRORS, [0] * 4, range(7)))


@pytest.mark.filterwarnings("ignore:.*failed")
def test_failures_and_infeasible_members_are_never_picked():
    def outputs(x):
        return {"errors": [np.nan, 0, 0, 0] if x == 2 else ERRORS[x], "x": x}

    picks = parents(Lexicase(), outputs, constraints={"x": gm.AtLeast(1)})
    assert_follows(picks, chances(ERRORS, [0] * 4, [1, 3, 4, 5, 6]))


@pytest.mark.filterwarnings("ignore:no feasible")
def test_with_none_feasible_tournaments_decide():
    picks = parents(Lexicase(), lambda x: (ERRORS[x], x), constraints={"x": gm.AtMost(-1)})
    assert_follows(picks, {rank: (13 - 2 * rank) / 49 for rank in range(7)})


@pytest.mark.parametrize(
    "algorithm",
    [
        gm.GA(20, selection=Lexicase()),
        gm.GA(20, selection=gm.selection.Random(), survival=gm.survival.Comma(Lexicase())),
        gm.Islands(gm.GA(10, selection=Lexicase()), 2, every=2),
    ],
)
def test_it_solves_every_case_in_any_slot_and_after_resuming(algorithm, tmp_path):
    def run(budget, **more):
        return gm.minimize(lambda x: x * 1.0, gm.Bits(30), max_evals=budget, **keywords, **more)

    keywords = {"algorithm": algorithm, "seed": 1, "horizon": 1000, "target": 0}
    run(55, store=tmp_path / "run.gamete")
    r = run(1000, store=tmp_path / "run.gamete")
    assert r.value == 0
    assert_same_run(r, run(1000))


def test_bad_settings_are_named():
    for epsilon in -1, "mad", None:
        with pytest.raises((TypeError, ValueError), match="epsilon"):
            Lexicase(epsilon)
    with pytest.raises(ValueError, match="an error for each case"):
        gm.select(Lexicase(), [1, 2], 2)
