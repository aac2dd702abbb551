"""Dicts of spaces, and genes that apply only under another's value."""

import numpy as np
import pytest

import gamete as gm
from tests.support.fitness import Recorder

SPACE = {
    "degree": gm.Integer(2, 5, when={"kernel": "poly"}),
    "kernel": gm.Choice(["rbf", "poly", "line"]),
    "more": {
        "width": gm.Real(0.5, 2, step=0.25, when={"kernel": ["rbf", "poly"]}),
        "shift": gm.Real(0, 1, shape=2, when={"degree": range(4, 6)}),
    },
}


def keys_due(x):
    inner = {"width"} if x["kernel"] != "line" else set()
    return {"kernel", "more"} | ({"degree"} if x["kernel"] == "poly" else set()), inner | (
        {"shift"} if x.get("degree", 0) >= 4 else set()
    )


def test_each_solution_has_exactly_its_active_genes_in_their_own_types():
    fitness = Recorder(lambda x: 0)
    gm.minimize(fitness, SPACE, algorithm=gm.GA(), max_evals=400, seed=1)
    assert all((set(x), set(x["more"])) == keys_due(x) for x in fitness.solutions)
    assert {type(x["degree"]) for x in fitness.solutions if "degree" in x} == {int}
    widths = {x["more"].get("width") for x in fitness.solutions}
    assert widths == {None, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0}


def test_a_batch_is_a_dict_of_columns_with_none_where_a_gene_is_inactive():
    fitness = Recorder(lambda columns: np.zeros(len(columns["kernel"])))
    gm.minimize(fitness, SPACE, algorithm=gm.GA(30), batch=True, max_generations=0, seed=1)
    (columns,) = fitness.solutions
    assert [degree is not None for degree in columns["degree"]] == [
        k == "poly" for k in columns["kernel"]
    ]


def test_operators_are_set_by_name_and_the_rest_keep_their_defaults():
    space = {"a": gm.Integer(0, 99), "group": {"b": gm.Integer(0, 99), "c": gm.Real(0, 1)}}
    parent = {"a": 1, "group": {"b": 1, "c": 0.5}}
    children = gm.mutate({"a": lambda a, rng: a + 1, "group": {"b": None}}, space, [parent] * 50)
    assert {(child["a"], child["group"]["b"]) for child in children} == {(2, 1)}
    assert len({child["group"]["c"] for child in children}) > 5
    with pytest.raises(ValueError, match="mutation names 'b'"):
        gm.mutate({"b": None}, space, [parent])


@pytest.mark.parametrize(
    ("solution", "reason"),
    [
        ({"kernel": "poly", "more": {"width": 1}}, "it lacks 'degree'"),
        ({"kernel": "line", "kernal": 1}, "'kernal', which is not a gene"),
        ({"kernel": "rbf", "more": {"width": 1.1}}, "in 'more.width', it is 1.1"),
        ({"kernel": "line", "more": 3}, "'more' must be a dict"),
    ],
)
def test_a_wrong_solution_is_refused_with_the_gene_named(solution, reason):
    with pytest.raises(ValueError, match=reason):
        gm.minimize(len, SPACE, repair=lambda _: solution)
    if "lacks" not in reason:  # An initial solution may leave genes out.
        with pytest.raises(ValueError, match=reason):
            gm.minimize(len, SPACE, initial=[solution])


def nested(depth):
    return {"a": nested(depth - 1)} if depth else gm.Bits()


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"a": gm.Bits(when={"b": True})}, "names 'b', which is not one of the other genes"),
        (
            {"a": gm.Bits(when={"b": "z"}), "b": gm.Choice(list("xy"))},
            "a value that it cannot have",
        ),
        ({"a": gm.Bits(when={"b": 0.5}), "b": gm.Real(0, 1)}, "must name one Choice"),
        ({"a": gm.Bits(when={"b": True}), "b": gm.Bits(when={"a": True})}, "circle"),
        ({"a": (0, 1)}, r"space\['a'\] must be a space"),
        ({"a": {}}, "at least one gene"),
        ({"a.b": gm.Bits(), "a": {"b": gm.Bits()}}, "both named 'a.b'"),
        (nested(17), "at most 16 deep"),
    ],
)
def test_a_bad_dict_is_refused(space, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gm.minimize(len, space)
