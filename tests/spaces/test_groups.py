import collections
import json

import numba
import numpy as np
import pytest
from typer.testing import CliRunner

import gamete as gm
from gamete.cli import app

BOTH = pytest.mark.parametrize("ordered", [False, True])
SIZES = np.array([9, 8, 7, 6, 5, 4, 3, 2, 1, 5, 6, 4])


def unevenness(groups):
    total = 0.0
    for group in groups:
        load = 0
        for item in group:
            load += SIZES[item]
        total += abs(load - 15)
    return total


def is_grouping(groups, size, count):
    is_lists = type(groups) is list and all(type(group) is list for group in groups)
    members = sorted(item for group in groups for item in group)
    return is_lists and len(groups) == count and members == list(range(size))


@BOTH
@pytest.mark.parametrize("algorithm", [None, gm.GA(30), gm.ES(), gm.NSGA2(20)], ids=repr)
def test_every_solution_is_a_grouping_and_the_search_gains(ordered, algorithm):
    def fitness(groups):
        assert is_grouping(groups, 12, 4)
        assert ordered or all(group == sorted(group) for group in groups)
        return unevenness(groups)

    space = gm.Groups(12, 4, ordered)
    assert gm.minimize(fitness, space, algorithm=algorithm, max_evals=1500, seed=1).value <= 2


@BOTH
def test_all_forms_of_fitness_make_one_run(ordered):
    compiled, Named = numba.njit(unevenness), collections.namedtuple("Named", "value")
    forms = [
        (unevenness, {}),
        (compiled, {}),
        (numba.njit(lambda groups: Named(compiled(groups))), {}),
        (lambda rows: list(map(unevenness, rows)), {"batch": True}),
    ]
    space, settings = gm.Groups(12, 4, ordered), {"max_evals": 60, "cache": True, "seed": 1}
    bests = [gm.minimize(f, space, **settings, **keywords).best for f, keywords in forms]
    assert all(best == bests[0] for best in bests)


def test_items_of_the_users_own_keep_their_groups_and_order():
    start = [["b", "a"], [], ["c"]]
    for ordered, expected in ((True, start), (False, [["a", "b"], [], ["c"]])):
        space = gm.Groups(["a", "b", "c"], 3, ordered)
        assert gm.minimize(len, space, initial=[start], max_evals=1).best == expected


@pytest.mark.parametrize(("ordered", "count"), [(False, 3 * 2 * 2), (True, 24 // 2 * 5)])
def test_equal_items_make_one_solution(ordered, count):
    seen, space = [], gm.Groups([5, 3, 5, 1], 2, ordered)
    gm.minimize(lambda groups: seen.append(repr(groups)) or 0, space, seed=1)
    assert len(seen) == len(set(seen)) == count


@pytest.mark.parametrize(
    ("solution", "message"),
    [
        ([0, 1, 2], "list of lists"),
        ([[0, 1, 2]], "1 groups, not 2"),
        ([[0], [1]], "2 items, not 3"),
        ([[0, 1], [1]], "more than once"),
        ([[0, 1], [3]], "outside"),
        ([[0, 1], ["2"]], "numbers"),
    ],
)
def test_a_bad_solution_is_refused_with_its_fault(solution, message):
    with pytest.raises(ValueError, match=message):
        gm.minimize(len, gm.Groups(3, 2), initial=[solution])


@BOTH
def test_a_child_has_a_run_of_the_other_parents_groups(ordered):
    a, b = [[0, 1, 2], [3, 4], [5, 6]], [[6, 3], [0, 5], [1, 2, 4]]
    children = gm.cross(gm.crossover.Grouping(1.0), gm.Groups(7, 3, ordered), [a, b] * 300)
    found = collections.Counter(tuple(map(frozenset, child)) for child in children[::2])
    # By hand, for the runs 0, 1, 2, and any two or three groups.
    expected = {
        ((3, 6), (0, 4), (1, 2, 5)): 1,
        ((1, 2, 3), (0, 5), (4, 6)): 1,
        ((0, 6), (3, 5), (1, 2, 4)): 1,
        ((3, 6), (0, 5), (1, 2, 4)): 3,
    }
    expected = {tuple(map(frozenset, k)): 50 * n for k, n in expected.items()}
    assert found == pytest.approx(expected, abs=25)


def test_regroup_makes_the_moves_of_the_field():
    routes = [[0, 1, 2], [3, 4, 5]]
    relocated, exchanged = [[0, 2], [3, 1, 4, 5]], [[0, 4, 2], [3, 1, 5]]
    tails, reversed_, dealt = (
        [[0, 5], [3, 4, 1, 2]],
        [[2, 1, 0], [3, 4, 5]],
        [[], [1, 3, 0, 4, 5, 2]],
    )
    more = gm.mutate(
        gm.mutation.Regroup(), gm.Groups(6, 2, ordered=True), [routes] * 20_000, seed=1
    )
    assert all(is_grouping(child, 6, 2) for child in more)
    for wanted in (relocated, exchanged, tails, reversed_, dealt):
        assert wanted in more


@BOTH
def test_a_store_gives_groups_back(ordered, tmp_path):
    space, path = gm.Groups(list("abcdef"), 3, ordered), tmp_path / "run.gamete"
    r = gm.minimize(lambda groups: len(groups[0]), space, max_evals=40, store=path, seed=1)
    assert gm.load(path).best == r.best
    exported = CliRunner().invoke(app, ["export", str(path), "--best", "--format", "json"])
    assert json.dumps(r.best) in json.dumps(json.loads(exported.stdout))
    r.report(tmp_path / "report.html")
