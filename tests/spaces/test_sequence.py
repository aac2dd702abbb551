"""Genomes of varying length."""

import numpy as np
import pytest

import gamete as gm
from gamete.spaces.rows.layout import Layout
from tests.support.fitness import (
    Recorder,
    assert_same_run,
    weighted,
    weighted_batch,
    weighted_compiled,
)
from tests.support.statistics import assert_follows, evenly


@pytest.mark.parametrize(
    ("gene", "dtype", "top"),
    [(gm.Bits(), bool, 1), (gm.Integer(-2, 3), np.int64, 3), (gm.Real(-1, 1, step=0.5), float, 1)],
)
def test_every_form_of_fitness_gets_arrays_of_their_own_length(gene, dtype, top):
    space, plain = gm.Sequence(gene, 0, 9), Recorder(weighted)
    keywords = {"algorithm": gm.GA(30), "max_generations": 60, "cache": False, "seed": 1}
    r = gm.maximize(plain, space, **keywords)
    assert r.best.tolist() == [top] * 9
    assert {x.dtype for x in plain.solutions} == {np.dtype(dtype)}
    assert {len(x) for x in plain.solutions} == set(range(10))
    assert_same_run(r, gm.maximize(weighted_compiled, space, **keywords))
    assert_same_run(r, gm.maximize(weighted_batch, space, batch=True, **keywords))


def test_first_lengths_are_uniform():
    layout, rows = Layout(gm.Sequence(gm.Bits(), 2, 5)), np.zeros((1000, 6), np.uint64)
    layout.draw(np.random.default_rng(0), rows)
    assert_follows(map(len, layout.decode(rows).solutions()), evenly(range(2, 6)))


def test_each_solution_is_evaluated_once_in_a_dict_with_a_condition():
    space = {"on": gm.Bits(), "word": gm.Sequence(gm.Choice(list("ab")), 0, 3, when={"on": True})}
    fitness = Recorder(lambda x: 0)
    r = gm.minimize(fitness, space, algorithm=gm.GA(30), seed=1)
    words = ["".join(x.get("word", "-")) for x in fitness.solutions]
    assert (r.stop_reason, len(words), len(set(words))) == ("exhausted", 16, 16)


@pytest.mark.parametrize(
    ("solution", "named"),
    [
        ([], "length is 0"),
        ([1] * 4, "length is 4"),
        ([1, 7], "gene 1 is 7"),
        (3, "a list"),
        ([[1], [2]], "flat"),
    ],
)
def test_a_solution_is_checked(solution, named):
    with pytest.raises(ValueError, match=named):
        gm.minimize(len, gm.Sequence(gm.Integer(0, 5), 1, 3), initial=[solution])


@pytest.mark.parametrize(
    ("arguments", "named"),
    [((gm.Bits(3), 0, 2), "gene"), ((int, 0, 2), "gene"), ((gm.Bits(), 3, 2), "max_length")],
)
def test_bad_settings_are_named(arguments, named):
    with pytest.raises((TypeError, ValueError), match=named):
        gm.Sequence(*arguments)


def test_one_bit_serves_as_the_gene():
    assert repr(gm.Sequence(gm.Bits(1), 1, 3)) == repr(gm.Sequence(gm.Bits(), 1, 3))
