"""What every crossover and mutation owes to every space."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamete as gm
from gamete.core.state import Context
from gamete.jit.steps import Program
from gamete.operators import slots
from gamete.operators.breeding import Breeding
from gamete.spaces.rows.layout import Layout

cx, mu = gm.crossover, gm.mutation
SPACES = {
    "bits": gm.Bits,
    "fields": lambda n: gm.BitFields(n, 13, "gray", -1, 1),
    "real": lambda n: gm.Real(-1e300, 1e300, n),
    "fixed": lambda n: gm.Real(2, 2, n),
    "log": lambda n: gm.Real(1e-6, 10, n, log=True),
    "stepped": lambda n: gm.Real(0.1, 0.95, n, step=0.1),
    "simplex": gm.Simplex,
    "integer": lambda n: gm.Integer(-(2**63), 2**63 - 1, n),
    "log integer": lambda n: gm.Integer(1, 50, n, log=True),
    "choice": lambda n: gm.Choice([None, "a", 2], n),
    "order": gm.Permutation,
    "subset": lambda n: gm.Subset(n + n // 2, n),
    "groups": lambda n: gm.Groups(n, 1 + n // 5),
    "routes": lambda n: gm.Groups(n, 1 + n // 5, ordered=True),
    "bit list": lambda n: gm.Sequence(gm.Bits(), 0, n),
    "real list": lambda n: gm.Sequence(gm.Real(1, 9, log=True), n // 2, n),
    "choice list": lambda n: gm.Sequence(gm.Choice(list("xyz")), 1, n),
    "dict list": lambda n: gm.Sequence({"a": gm.Real(0, 1, 2), "b": gm.Bits(3)}, 0, n),
    "tree": lambda n: gm.Tree({"f": divmod, "g": abs}, ["x"], [gm.Real(0, 1)], max_size=n),
}
LISTS = {"bit list", "real list", "choice list", "dict list"}
NUMBERS = {"real", "fixed", "log", "stepped", "simplex", "integer", "log integer", "real list"}
STRINGS = set(SPACES) - {"order", "subset", "tree", "groups", "routes"}
SERVED = {
    **dict.fromkeys([cx.OnePoint(), cx.TwoPoint(), cx.MultiPoint(20), cx.Uniform()], STRINGS),
    **dict.fromkeys([cx.TwoPoint(boundary="bit"), cx.Uniform(boundary="bit")], {"bits", "fields"}),  # noqa: RUF024
    **dict.fromkeys([cx.SBX(), cx.Blend(), cx.Arithmetic()], NUMBERS),
    **{kind(): {"order"} for kind in (cx.PMX, cx.Order, cx.Cycle, cx.EdgeRecombination)},
    **{kind(): {"subset"} for kind in (cx.Deal, mu.Replace)},
    **{kind(): {"groups", "routes"} for kind in (cx.Grouping, mu.Regroup)},
    **{kind(): LISTS for kind in (cx.CutAndSplice, mu.Insert, mu.Delete)},
    **{k(): STRINGS | {"order"} for k in (mu.Inversion, mu.Transposition, mu.Swap, mu.Scramble)},
    **{kind(rate=0.6): NUMBERS for kind in (mu.Gaussian, mu.Polynomial, mu.Creep, mu.Boundary)},
    **{kind(): {"tree"} for kind in (cx.Subtree, cx.SizeFair, mu.RandomSubtree, mu.Point)},
    **{kind(): {"tree"} for kind in (mu.Hoist, mu.Shrink, mu.Constant)},
    mu.Differential(): NUMBERS - LISTS,
    mu.BitFlip(): {"bits", "fields", "bit list"},
    mu.FieldFlip(): {"bits", "fields"},
    mu.Fields({"a": mu.Gaussian(), "b": mu.BitFlip()}): {"dict list"},
    mu.Reset(): STRINGS,
}


def slot_of(operator):
    return type(operator).__module__.split(".")[2]


def test_every_operator_is_in_the_table():
    names = {name for module in (cx, mu) for name in module.__all__ if name[0].isupper()}
    assert names == {type(operator).__name__ for operator in SERVED}


def breed(operator, layout, parents, seed):
    """The population's rows, once the operator has changed the middle part of each child."""
    count, context = len(parents), Context(seed)
    breeding = Breeding.create(context, layout, count, count, 4)
    genes, batch, slot = breeding.population.genes, context.batch, slot_of(operator)
    genes[:count], breeding.picks[:count] = parents, np.arange(count)
    steps = slots.bind_variations(slot, {"before": None, "x": operator, "after": None}, breeding)
    program = Program([breeding.inherit(genes), *steps])
    for batch.start in range(0, count, 4):
        batch.stop = min(count, batch.start + 4)
        program()
    return genes[:count], genes[count : 2 * count]


@pytest.mark.parametrize("operator", SERVED, ids=str)
@settings(max_examples=4, derandomize=True, deadline=None)
@given(st.integers(3, 70), st.integers(1, 9), st.integers(0, 2**32))
def test_children_are_valid_and_repeatable_and_parents_untouched(operator, length, count, seed):
    for name in sorted(SERVED[operator]):
        for n in (1 + seed % 2, length):
            space = SPACES[name](n)
            layout = Layout({"before": gm.Bits(64), "x": space, "after": gm.Bits(64)})
            parents = np.zeros((count, layout.words), np.uint64)
            layout.draw(np.random.default_rng(seed), parents)
            members, children = breed(operator, layout, parents, seed)
            assert (members == parents).all()
            assert (children[:, [0, -1]] == parents[:, [0, -1]]).all()
            assert (children == breed(operator, layout, parents, seed)[1]).all()
            # Packing checks a solution, and gives the one row that may stand for it.
            for row, solution in zip(children, layout.decode(children).solutions(), strict=True):
                assert (space.pack(solution["x"]).view(np.uint64) == row[1:-1]).all(), name


@pytest.mark.parametrize("operator", SERVED, ids=str)
def test_any_other_space_is_refused_before_an_evaluation(operator):
    algorithm = gm.GA(4, **{"crossover": None, "mutation": None, slot_of(operator): operator})
    for name in set(SPACES) - SERVED[operator]:
        with pytest.raises(TypeError, match=f"{type(operator).__name__} .*cannot work") as error:
            gm.minimize(lambda x: pytest.fail("evaluated"), SPACES[name](3), algorithm=algorithm)
        named = str(error.value).split("it serves")[1]
        assert all(type(SPACES[served](3)).__name__ in named for served in SERVED[operator])


def test_genes_with_different_bounds_are_not_moved():
    with pytest.raises(ValueError, match="share their bounds"):
        gm.mutate(mu.Swap(), gm.Real([0, 0], [1, 2]), [[0, 2]])


def test_the_solutions_that_are_passed_in_are_not_changed():
    parents = [np.array([0, 1, 2]), np.array([2, 0, 1])]
    before = copy.deepcopy(parents)
    gm.cross(cx.PMX(1), gm.Permutation(3), parents)
    gm.mutate(lambda x, rng: (rng.shuffle(x), x)[1], gm.Permutation(3), parents)
    np.testing.assert_equal(parents, before)


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: cx.OnePoint(1.5), "rate"),
        (lambda: cx.MultiPoint(0), "points"),
        (lambda: cx.Uniform(boundary="word"), "boundary"),
        (lambda: cx.Blend(-1), "alpha"),
        (lambda: mu.FieldFlip(0.1, 0), "max_bits"),
        (lambda: mu.Gaussian(0), "sigma"),
        (lambda: mu.Insert("often"), "probability"),
        (lambda: gm.mutate(mu.Creep(step=0.5), gm.Integer(0, 9), [1]), "step"),
        (lambda: gm.selection.Rank(3), "pressure"),
        (lambda: gm.selection.Proportional(sampler="wheel"), "sampler"),
        (lambda: gm.selection.SigmaScaling(high=0.5), "high"),
        (lambda: gm.selection.Boltzmann(0), "temperature"),
        (lambda: gm.selection.Truncation(0), "share"),
        (lambda: gm.selection.Rank().expected_counts([]), "values"),
        (lambda: gm.selection.Rank().expected_counts([1], "up"), "direction"),
        (lambda: gm.survival.SteadyState("best"), "replace"),
        (lambda: gm.survival.Comma(mu.Swap()), "selector"),
    ],
)
def test_bad_settings_are_named(make, named):
    with pytest.raises((TypeError, ValueError), match=named):
        make()
