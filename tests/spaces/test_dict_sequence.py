"""A Sequence whose gene is a dict."""

import itertools

import pytest

import gamete as gm
from tests.support.statistics import assert_follows, evenly

cx, mu = gm.crossover, gm.mutation
LAYER = {
    "units": gm.Integer(1, 64),
    "act": gm.Choice(["relu", "leaky", "tanh"]),
    "slope": gm.Real(0, 1, when={"act": "leaky"}),
}
PAIRS = gm.Sequence({"n": gm.Integer(0, 9), "on": gm.Bits()}, 1, 4)


def pairs(numbers):
    return [{"n": n, "on": n % 2} for n in numbers]


def vary(operator, space, parents):
    is_crossover = type(operator).__name__ in cx.__all__
    return (gm.cross if is_crossover else gm.mutate)(operator, space, parents * 300, seed=1)


@pytest.mark.parametrize(
    "operator",
    [cx.CutAndSplice(), cx.OnePoint(), cx.Uniform(), mu.Delete(), mu.Swap(), mu.Inversion()],
)
def test_whole_dicts_move_just_as_single_genes_do(operator):
    parents = [[1, 2, 3], [4, 5, 6, 7], [8], [0, 9]]
    numbers = vary(operator, gm.Sequence(gm.Integer(0, 9), 1, 4), parents)
    assert vary(operator, PAIRS, list(map(pairs, parents))) == list(map(pairs, numbers))


def test_insert_draws_a_uniform_dict_at_a_uniform_place():
    children = gm.mutate(mu.Insert(), PAIRS, [pairs([3])] * 4000, seed=1)
    new = list(itertools.product(range(10), (0, 1)))
    expected = evenly([((3, 1), one) for one in new] + [(one, (3, 1)) for one in new])
    assert_follows((tuple((d["n"], d["on"]) for d in child) for child in children), expected)


def test_fields_changes_one_field_of_one_dict_and_the_others_one_time_in_four():
    space, off = gm.Sequence(dict.fromkeys("abc", gm.Bits()), 0, 3), dict.fromkeys("abc", 0)
    flips = mu.Fields({"a": mu.BitFlip(1), "c": mu.BitFlip(1)})
    children = gm.mutate(flips, space, [[off, off]] * 4000, seed=1)
    changed = (tuple("".join(k for k in d if d[k]) for d in child) for child in children)
    inside = {"a": 3 / 8, "c": 3 / 8, "ac": 1 / 4}
    assert_follows(changed, {x: p / 2 for k, p in inside.items() for x in ((k, ""), ("", k))})
    assert gm.mutate(flips, space, [[]]) == [[]]


def test_a_field_that_does_not_apply_is_absent_and_makes_no_new_solution():
    gene = {"deep": gm.Bits(), "depth": gm.Integer(0, 1, when={"deep": 1})}
    seen = []
    r = gm.minimize(
        lambda x: seen.append(str(x)) or 0, gm.Sequence(gene, 0, 2), seed=1, max_evals=99
    )
    assert r.stop_reason == "exhausted"
    assert len(seen) == len(set(seen)) == 1 + 3 + 9


def test_the_default_finds_a_list_of_layers_and_a_store_keeps_it(tmp_path):
    def error(layers):
        wanted = zip(layers, [(32, "leaky"), (16, "tanh"), (8, "relu")], strict=False)
        wrong = sum(abs(x["units"] - units) / 64 + (x["act"] != act) for x, (units, act) in wanted)
        return wrong + 2 * abs(len(layers) - 3) + abs(layers[0].get("slope", 1) - 0.2)

    path = tmp_path / "run.gamete"
    r = gm.minimize(error, gm.Sequence(LAYER, 1, 6), max_evals=2000, seed=1, store=path)
    assert error(r.best) == r.value < 0.05
    assert gm.load(path).best == r.best


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: gm.Sequence({}, 1, 2), "at least one gene"),
        (lambda: gm.Sequence({"x": gm.Permutation(3)}, 1, 2), r"gene\['x'\] must be"),
        (lambda: PAIRS.pack([{"n": 1, "on": 0}, {"n": 1}]), "item 1 .* lacks 'on'"),
        (lambda: PAIRS.pack([3]), "must be a dict"),
        (lambda: vary(mu.Gaussian(), PAIRS, [pairs([1])]), "gm.mutation.Fields"),
        (lambda: vary(mu.Fields({"m": mu.Creep()}), PAIRS, [pairs([1])]), "names 'm'"),
        (lambda: mu.Fields({"n": cx.Uniform()}), "mutations must be"),
    ],
)
def test_mistakes_are_named(make, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        make()
