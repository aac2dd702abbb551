"""The operators on programs, against their definitions written out on nested tuples."""

import itertools
import operator
from collections import Counter

import numpy as np
import pytest

import gamete as gm
from tests.support.statistics import assert_follows, assert_has_cdf
from tests.support.trees import depth, nested, replaced, size, subtrees

cx, mu = gm.crossover, gm.mutation
FUNCTIONS = {"f": operator.add, "g": operator.mul, "h": operator.neg}
ARITY = {"f": 2, "g": 2, "h": 1, "x": 0, "y": 0}
A, B = "f(h(x), g(x, y))", "g(f(h(h(y)), y), h(x))"
DRAWS = 6000


def space(**limits):
    return gm.Tree(FUNCTIONS, ["x", "y"], **limits)


def summed(pairs):
    chances = Counter()
    for outcome, chance in pairs:
        chances[outcome] += chance
    return {outcome: chance / chances.total() for outcome, chance in chances.items()}


def grown(height, bare, names=ARITY):
    """Koza's trees with their chances: the top `bare` levels are calls, and the last is leaves."""
    allowed = [n for n in names if (not ARITY[n] if not height else ARITY[n] or bare < 1)]
    below = list(grown(height - 1, bare - 1, names)) if height else []
    for name in allowed:
        for arguments in itertools.product(below, repeat=ARITY[name]):
            chance = np.prod([p for _, p in arguments]) / len(allowed)
            yield (name, *(tree for tree, _ in arguments)), chance


def points(listed):
    """Calls share 0.9 and leaves 0.1, unless there is only one kind."""
    kinds = Counter(len(tree) > 1 for _, tree in listed)
    for path, tree in listed:
        share = 1 if len(kinds) == 1 else 0.9 if len(tree) > 1 else 0.1
        yield path, tree, share / kinds[len(tree) > 1]


def mutants(mutation, text, tree_space=None):
    return list(map(nested, gm.mutate(mutation, tree_space or space(), [text] * DRAWS, seed=1)))


def test_random_trees_are_ramped_half_and_half():
    ramp = gm.Tree({"f": operator.add, "h": operator.neg}, ["x"], initial_depth=(1, 2))
    trees = map(nested, ramp.solutions(ramp.draw(np.random.default_rng(1), DRAWS)))
    methods = [grown(height, bare, "fhx") for height in (1, 2) for bare in (1, height)]
    assert_follows(trees, summed(itertools.chain(*methods)))


@pytest.mark.parametrize(("max_size", "max_depth"), [(99, 90), (9, 90), (99, 4)])
def test_subtree_crossover_exchanges_subtrees_within_the_limits(max_size, max_depth):
    a, b = nested(A), nested(B)

    def outcomes():
        for path, lost, chance in points(list(subtrees(a))):
            pairs = {p: (replaced(a, path, t), replaced(b, p, lost)) for p, t in subtrees(b)}
            fitting = [
                (p, t)
                for p, t in subtrees(b)
                if all(size(c) <= max_size and depth(c) <= max_depth for c in pairs[p])
            ]
            yield from ((pairs[p], chance * second) for p, _, second in points(fitting))

    limited = space(max_size=max_size, max_depth=max_depth)
    children = list(map(nested, gm.cross(cx.Subtree(1), limited, [A, B] * DRAWS, seed=1)))
    assert_follows(zip(children[::2], children[1::2], strict=True), summed(outcomes()))


def langdon(host, donor):
    for path, lost, chance in points(list(subtrees(host))):
        n = size(lost)
        offered = [(t, size(t) - n) for _, t in subtrees(donor) if size(t) <= 2 * n + 1]
        minus, zero, plus = ([d for _, d in offered if np.sign(d) == s] for s in (-1, 0, 1))
        weights = {0: 1 / n / max(len(zero), 1), 1: 0, -1: 0}
        if minus and plus:
            ratio = np.mean(plus) / -np.mean(minus)
            weights[1] = (1 - 1 / n) / (len(plus) * (1 + ratio))
            weights[-1] = (1 - 1 / n) / (len(minus) * (1 + 1 / ratio))
        if total := sum(weights[np.sign(d)] for _, d in offered):
            for tree, change in offered:
                yield replaced(host, path, tree), chance * weights[np.sign(change)] / total


def test_size_fair_crossover_follows_langdon_and_keeps_the_mean_size():
    children = list(map(nested, gm.cross(cx.SizeFair(1), space(), [A, B] * DRAWS, seed=1)))
    for own, host, donor in ((children[::2], A, B), (children[1::2], B, A)):
        chances = summed(langdon(nested(host), nested(donor)))
        assert_follows(own, chances)
        assert sum(size(t) * p for t, p in chances.items()) == pytest.approx(size(nested(host)))


def test_subtree_mutation_grows_a_tree_at_a_uniform_node():
    small, tree = gm.Tree({"f": operator.add}, ["x"]), nested("f(x, f(x, x))")
    new = [*grown(2, 0, "fx"), *grown(2, 1, "fx")]
    expected = summed((replaced(tree, p, t), c) for p, _ in subtrees(tree) for t, c in new)
    assert_follows(mutants(mu.RandomSubtree(), "f(x, f(x, x))", small), expected)


def test_point_mutation_changes_one_node_to_another_of_its_arity():
    tree, other = nested(A), {"f": "g", "g": "f", "x": "y", "y": "x"}
    nodes = [(p, t) for p, t in subtrees(tree) if t[0] in other]
    expected = summed((replaced(tree, p, (other[t[0]], *t[1:])), 1) for p, t in nodes)
    assert_follows(mutants(mu.Point(), A), expected)


def test_hoist_replaces_a_call_by_a_part_of_it():
    tree = nested(B)
    expected = summed(
        (replaced(tree, path, inner), 1 / (size(call) - 1))
        for path, call in subtrees(tree)
        for inside, inner in subtrees(call)
        if inside
    )
    assert_follows(mutants(mu.Hoist(), B), expected)


def test_shrink_replaces_a_call_by_a_leaf():
    tree = nested(B)
    calls = [path for path, call in subtrees(tree) if len(call) > 1]
    expected = summed((replaced(tree, path, (leaf,)), 1) for path in calls for leaf in "xy")
    assert_follows(mutants(mu.Shrink(), B), expected)


def test_random_constants_are_uniform():
    reals, whole = (gm.Tree(FUNCTIONS, [], [c]) for c in (gm.Real(2, 5), gm.Integer(-1, 1)))
    drawn = [float(leaf) for (leaf,) in mutants(mu.Point(), "3.0", reals)]
    assert_has_cdf(drawn, lambda value: (value - 2) / 3)
    assert_follows(mutants(mu.Point(), "0", whole), {(n,): 1 / 3 for n in ("-1", "0", "1")})


def test_a_constant_moves_by_a_log_uniform_step_and_stays_in_bounds():
    reals = gm.Tree(FUNCTIONS, ["x"], [gm.Real(0, 10)])
    moved = np.array([float(t[2][0]) for t in mutants(mu.Constant(), "f(x, 0.0)", reals)])
    assert_follows(moved > 0, {True: 0.5, False: 0.5})
    assert_has_cdf(np.log10(moved[moved > 0] / 10), lambda exponent: 1 + exponent / 4)


TYPES = {"add": "nnn", "less": "nnb", "pick": "bnnn", "both": "bbb"}


@pytest.mark.parametrize(("max_size", "max_depth"), [(3, 90), (14, 3), (40, 5)])
def test_every_operator_keeps_types_and_limits(max_size, max_depth):
    """No leaf is of the root's type, so a subtree of that type needs room."""
    functions = {n: gm.Primitive(lambda *_: 0, list(t[:-1]), t[-1]) for n, t in TYPES.items()}
    limits = {"max_size": max_size, "max_depth": max_depth, "initial_depth": (0, 6)}
    typed = gm.Tree(functions, {"x": "n"}, {"n": [gm.Real(0, 1)]}, returns="b", **limits)

    def type_of(tree):
        *takes, returns = TYPES.get(tree[0], "n")
        assert list(map(type_of, tree[1:])) == takes
        return returns

    programs = list(typed.solutions(typed.draw(np.random.default_rng(2), 200)))
    mutations = mu.RandomSubtree(), mu.Point(), mu.Hoist(), mu.Shrink(), mu.Constant()
    for seed, change in enumerate([cx.Subtree(1), cx.SizeFair(1), *mutations] * 2):
        programs = (gm.mutate if change in mutations else gm.cross)(
            change, typed, programs, seed=seed
        )
        for tree in map(nested, programs):
            assert type_of(tree) == "b"
            assert size(tree) <= max_size
            assert depth(tree) <= max_depth
