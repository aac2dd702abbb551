"""Programs: their values, their text, and what a Tree refuses."""

import copy
import math
import operator
import pickle
import sys
import weakref

import numpy as np
import pytest

import gamete as gm
from tests.support.fitness import assert_same_run
from tests.support.trees import nested, size

ADD = {"add": operator.add}
SUMS = gm.Tree(ADD, ["x"], [1, gm.Real(-1, 0)], max_size=7, max_depth=2)


def samples(space, count):
    return list(space.solutions(space.draw(np.random.default_rng(0), count)))


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except (ZeroDivisionError, TypeError) as error:
        return type(error)


@pytest.mark.parametrize("lazy", [False, True])
def test_a_program_gives_what_its_text_says_and_calls_from_left_to_right(lazy):
    log = []
    functions = {"sub": operator.sub, "div": operator.truediv, "neg": operator.neg}
    functions["mix"] = lambda a, b, c, unused=0: log.append((a, b, c)) or a - 2 * b + 3 * c
    functions["count"] = lambda: len(log)
    run = gm.Primitive(lambda a: a(), lazy=True) if lazy else lambda a: a
    constants = [True, gm.Integer(-3, 3), gm.Real(4, 5)]
    space = gm.Tree(functions | {"same": run}, ["x", "y"], constants, initial_depth=(0, 4))
    for program in samples(space, 400):
        written = eval(f"lambda x, y: {program}", functions | {"same": lambda a: a})
        results = []
        for function in program, written:
            log.clear()
            results.append((outcome(function, 5, -2), log.copy()))
        assert results[0] == results[1]
        assert len(program) == size(nested(program))
    with pytest.raises(TypeError, match=r"each of its variables, \['x', 'y'\]"):
        program(1)


def test_a_call_keeps_no_value_alive_and_frees_none_too_soon():
    made, given = weakref.WeakSet(), object()

    def new(*_):
        made.add(value := lambda: None)
        return value

    functions = {"new": gm.Primitive(new, 0), "join": gm.Primitive(new, 3), "fail": lambda a: 1 / 0}
    programs = samples(gm.Tree(functions, ["x"], initial_depth=(0, 3)), 200)
    references = sys.getrefcount(given)
    assert ZeroDivisionError in [outcome(program, given) for program in programs]
    assert (len(made), sys.getrefcount(given)) == (0, references)


def test_a_lazy_function_decides_which_arguments_run_and_how_often():
    log = []
    functions = {
        "if": gm.Primitive(lambda test, a, b: a() if test() else b(), lazy=True),
        "twice": gm.Primitive(lambda action: [action(), action()], lazy=True),
        "say": lambda value: log.append(value),
        "beep": lambda: log.append("beep"),
    }
    program = gm.Tree(functions, ["x"], [4]).parse("if(x, twice(say(x)), if(4, twice(beep()), 4))")
    program(3), program(0)
    assert log == [3, 3, "beep", "beep"]


def test_the_deepest_program_runs():
    space = gm.Tree({"f": gm.Primitive(lambda a: a() + 1, lazy=True)}, ["x"])
    program = space.parse("f(" * 90 + "x" + ")" * 90)
    assert program(1) == 91


def test_text_goes_there_and_back_whatever_the_names():
    functions = {"+": operator.add, "__import__ os": abs, "{0}": lambda: 1, "√": np.sqrt}
    space = gm.Tree(functions, ["wind speed", "inf"], [1, 1.0, True, gm.Real(-1e-9, 1e9)])
    rows = space.draw(np.random.default_rng(0), 200)
    for row, program in zip(rows, space.solutions(rows), strict=True):
        assert (space.pack(str(program)) == row).all()
        assert space.parse(str(program)) == program
    program = space.parse(" +( wind speed,\n{0}( ) ) ")
    assert (str(program), program(2, 0)) == ("+(wind speed, {0}())", 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "where the end does"),
        ("add(x)", "'add' takes 2 arguments"),
        ("add(x, x, x)", "'add' takes 2 arguments"),
        ("add(x, x", "where the end does"),
        ("x(1)", "the program is complete"),
        ("add(x, z)", "where 'z' does"),
        ("add(x, 2)", "2 is not among the constants"),
        ("9" * 400, "not among the constants"),
        ("nan", "where 'nan' does"),
        ("__import__('os').mkdir('made')", "where '__import__' does"),
        ("add(" * 100_000, "deeper than max_depth=2"),
        (3, "a program or its text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_wrong_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        SUMS.parse(text)


def test_size_and_types_are_checked_in_text():
    with pytest.raises(ValueError, match="max_size=4"):
        gm.Tree(ADD, ["x"], max_size=4).parse("add(x, add(x, x))")
    less = {"less": gm.Primitive(operator.lt, [float, float], bool)}
    with pytest.raises(ValueError, match="'x' is of the type"):
        gm.Tree(less, {"x": float}, returns=bool).parse("x")


TYPED = {"f": gm.Primitive(operator.add, ["a", "a"], "b")}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: gm.Tree([operator.add], ["x"]), "functions must be a dict"),
        (lambda: gm.Tree({"f": "add"}, ["x"]), "must be a function"),
        (lambda: gm.Tree({"f": lambda *a: 0}, ["x"]), "how many arguments"),
        (lambda: gm.Tree({"f": gm.Primitive(math.sin, 2)}, ["x"]), "too many"),
        (lambda: gm.Tree({"f(": abs}, ["x"]), "parenthesis"),
        (lambda: gm.Tree(ADD, ["1e3"]), "no number"),
        (lambda: gm.Tree(ADD, "xy"), "variables must be a list"),
        (lambda: gm.Tree(ADD, ["add"]), "names two"),
        (lambda: gm.Tree(ADD, []), "needs a variable"),
        (lambda: gm.Tree(ADD, ["x"], [math.nan]), "a constant must be"),
        (lambda: gm.Tree(ADD, ["x"], [gm.Real(1, 2, log=True)]), "only two finite bounds"),
        (lambda: gm.Tree(ADD, ["x"], max_size=0), "max_size"),
        (lambda: gm.Tree(ADD, ["x"], max_depth=91), "max_depth"),
        (lambda: gm.Tree(ADD, ["x"], initial_depth=(3, 2)), "initial_depth"),
        (lambda: gm.Tree(TYPED, {"x": "a"}), "needs returns="),
        (lambda: gm.Tree(TYPED, ["x"], returns="b"), "'x' needs its types"),
        (lambda: gm.Tree(TYPED, {"x": "a", "y": "c"}, returns="b"), "'y' can be in no tree"),
        (lambda: gm.Tree(TYPED, {"x": "b"}, returns="b"), "has the type 'a'"),
        (lambda: gm.Tree(TYPED, {"x": "a"}, returns="b", max_size=2), "at least 3"),
    ],
)
def test_bad_settings_are_named(make, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        make()


def test_a_program_can_be_copied_and_pickled():
    program = SUMS.parse("add(x, -0.25)")
    for again in copy.copy(program), copy.deepcopy(program), pickle.loads(pickle.dumps(program)):
        assert (again, again(1)) == (program, 0.75)


def test_in_a_worker_the_functions_and_the_fitness_still_share_their_object():
    position = [0]

    def step():
        position[0] += 1

    def fitness(x):
        position[0] = 0
        x["walk"]()
        return abs(position[0] - 9)

    space = {"walk": gm.Tree({"both": lambda a, b: None, "step": step})}
    keywords = {"algorithm": gm.GA(10), "max_evals": 30, "seed": 1}
    alone = gm.minimize(fitness, space, **keywords)
    assert_same_run(gm.minimize(fitness, space, workers=2, **keywords), alone)


def test_a_store_gives_programs_to_print_and_to_parse(tmp_path):
    less = {"less": gm.Primitive(lambda a, b: a < b, [float, float], bool)}
    space = gm.Tree(less, {"x": float}, {float: gm.Real(0, 1)}, returns=bool)
    keywords = {"algorithm": gm.GA(10), "max_evals": 30, "store": tmp_path / "run.gamete"}
    r = gm.maximize(lambda program: program(0.2) - program(0.7), space, seed=1, **keywords)
    stored = gm.load(keywords["store"]).best
    assert stored == r.best
    assert space.parse(str(stored))(0.2) is True
    with pytest.raises(TypeError, match="a store holds no functions"):
        stored(0.2)
