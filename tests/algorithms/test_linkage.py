"""LinkageGA through the public interface, and through ask and tell."""

import itertools
import math

import numpy as np
import pytest

import gamete as gm
from gamete.algorithms.protocol.candidates import joined
from gamete.algorithms.protocol.composite import start_inner
from gamete.core.state import Context
from gamete.run.settings import Settings
from gamete.spaces.rows.layout import Layout

PLACES = np.random.default_rng(0).permutation(40).reshape(8, 5)
OPTIMUM = np.random.default_rng(1).random(40) < 0.5


def traps(x):
    right = (x == OPTIMUM)[PLACES].sum(axis=1)
    return int(np.where(right == 5, 5, 4 - right).sum())


def maximize(fitness, space, lanes=4, **keywords):
    return gm.maximize(fitness, space, algorithm=gm.LinkageGA(lanes=lanes), seed=1, **keywords)


@pytest.mark.parametrize("lanes", [1, 4, 16])
def test_it_solves_shuffled_traps(lanes):
    result = maximize(traps, gm.Bits(40), lanes, max_evals=6000, target=40)
    assert result.best.tolist() == OPTIMUM.tolist()


def test_an_easy_problem_takes_one_trial_for_each_gene():
    result = maximize(np.sum, gm.Bits((10, 13)), 1, max_evals=131)
    assert result.value == 130


def test_many_lanes_share_the_first_climb():
    # Each round has 15 changes and one trial that joins the last round's gains.
    result = maximize(np.sum, gm.Bits(300), 16, max_generations=300 // 15 + 2)
    assert result.value == 300


def test_it_learns_groups_of_choices_and_integers_in_a_dict():
    space = {
        "letters": gm.Choice(["a", "b", "c"], shape=8),
        "inner": {"numbers": gm.Integer([-2] * 4 + [2**62] * 4, [0] * 4 + [2**62 + 2] * 4)},
        "flags": gm.Bits(8),
        "fixed": gm.Integer(7, 7),
    }

    def cost(x):
        numbers = x["inner"]["numbers"] - ([-2] * 4 + [2**62] * 4)
        assert set(numbers) <= {0, 1, 2}
        assert x["fixed"] == 7
        right = (np.array(x["letters"]) == "b") * 1 + (numbers[::-1] == 2) + x["flags"]
        return int(np.where(right == 3, 0, 1 + right).sum())

    result = gm.minimize(cost, space, algorithm=gm.LinkageGA(), max_evals=5000, target=0, seed=1)
    assert result.value == 0


def test_a_knapsack_reaches_the_optimum_of_full_enumeration():
    values, weights = np.random.default_rng(2).integers(5, 40, (2, 14))
    every = np.array(list(itertools.product([0, 1], repeat=14)))
    best = (every @ values)[every @ weights <= 70].max()
    limit = {"weight": gm.AtMost(70)}
    keywords = {"constraints": limit, "max_evals": 2500, "target": best}
    result = maximize(lambda x: (x @ values, x @ weights), gm.Bits(14), **keywords)
    assert result.feasible
    assert result.value == best


def test_failures_do_not_stop_it():
    def fitness(x):
        return math.nan if x[0] != OPTIMUM[0] else traps(x)

    result = maximize(fitness, gm.Bits(40), max_evals=8000, target=40)
    assert result.value == 40
    assert result.failure_count > 0


def test_it_works_outwards_from_initial_where_random_solutions_are_invalid():
    initial = [np.arange(60) == gene for gene in range(7)]
    keywords = {"initial": initial, "valid": lambda x: x.sum() <= 3, "max_evals": 5000}
    result = maximize(lambda x: x @ np.arange(60), gm.Bits(60), target=57 + 58 + 59, **keywords)
    assert result.stop_reason == "target"
    assert result.history.evaluations[0] == 7


def test_the_climb_goes_on_from_repaired_genes():
    seen = []

    def fitness(x):
        seen.append(x)
        return x.sum()

    def repair(x):
        return x | (np.arange(50) < 40) if len(seen) == 2 else x

    maximize(fitness, gm.Bits(50), 1, max_evals=12, repair=repair, initial=[np.zeros(50, bool)])
    assert all(x.sum() >= 39 for x in seen[2:])


@pytest.mark.parametrize(("space", "count"), [(gm.Integer(3, 3), 1), (gm.Bits(4), 16)])
def test_a_tiny_space_is_exhausted(space, count):
    result = maximize(np.sum, space, 64, max_evals=100)
    assert (result.stop_reason, result.evaluations) == ("exhausted", count)


@pytest.mark.parametrize(
    ("space", "cause"),
    [
        ({"a": gm.Bits(3), "width": gm.Real(0, 1)}, "'width', which is Real"),
        (gm.Permutation(4), "not Permutation"),
        (gm.Integer(-(2**63), 2**63 - 1), "at most 32 values"),
        (gm.Bits(4097), "at most 4,096 genes, not 4,097"),
        (gm.Choice(range(20), shape=1000), "16,384 values over all genes, not 20,000"),
    ],
)
def test_other_spaces_are_refused_by_name(space, cause):
    assert not gm.LinkageGA.serves(Layout(space))
    with pytest.raises(ValueError, match=cause):
        maximize(np.sum, space)


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="lanes must be"):
        gm.LinkageGA(lanes=0)
    with pytest.raises(ValueError, match="dynamic=True"):
        maximize(np.sum, gm.Bits(4), dynamic=True)


class Desk:
    """Asks and tells on the traps."""

    def __init__(self, lanes):
        self.layout, self.context = Layout(gm.Bits(40)), Context(seed=5)
        task = Settings(self.layout, {"value": "min"}, {}).task()
        self.adapter = start_inner(gm.LinkageGA(lanes=lanes), task, self.context)

    def ask(self, count):
        candidates = self.adapter.ask(count)
        solutions = self.layout.decode(candidates.genes).solutions()
        candidates.scores[:, 0] = [-traps(x) for x in solutions]
        return candidates

    def run(self, rounds):
        for _ in range(rounds):
            self.adapter.tell(self.ask(8))


def test_late_shuffled_and_lost_results_still_solve_it():
    desk, rng = Desk(4), np.random.default_rng(0)
    pending = desk.ask(12)
    for _ in range(1000):
        pending = joined([pending, desk.ask(10)])[rng.permutation(22)]
        desk.adapter.tell(pending[:9])
        pending = pending[10:]
        if desk.adapter.search.scores.min() == -40:
            return
    pytest.fail("the optimum was not found")


def test_asking_far_ahead_gives_new_rows():
    desk = Desk(1)
    desk.run(5)
    rows = desk.ask(200).genes
    assert len(np.unique(rows, axis=0)) >= 190


def test_a_migrant_takes_the_place_of_a_worse_solution():
    desk = Desk(1)
    desk.run(2)
    migrant = desk.layout.pack(OPTIMUM, "migrant")
    desk.adapter.learn(migrant[None], np.array([[-40.0]]))
    assert desk.adapter.search.genes.tolist() == [migrant.tolist()]


def test_a_snapshot_resumes_it_exactly():
    first, second = Desk(4), Desk(4)
    first.run(60)
    second.context.state.restore(first.context.state.snapshot())
    for desk in first, second:
        desk.run(60)
    one, other = first.context.state.snapshot(), second.context.state.snapshot()
    assert all(one[name].tobytes() == other[name].tobytes() for name in one)
