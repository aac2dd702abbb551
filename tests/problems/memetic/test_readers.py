"""QAPLIB, OR-Library and DIMACS files."""

import itertools
import json
import random

import pytest
from typer.testing import CliRunner

import gamete as gm
from gamete.cli import app
from gamete.files import number_stream
from tests.problems.memetic import plain

A, B = [[1, 2, 0], [5, 0, 3], [0, 7, 0]], [[4, 1, 9], [2, 0, 6], [8, 3, 0]]
QAP = "3\n\n1 2 0\n5 0 3\n0 7 0\n\n4 1 9\n2 0 6\n8 3 0\n"
KNAPSACKS = "2\n2 1 99\n3 4\n1 1\n1\n3 2 0\n1.5 2 4\n1 1 3\n2 2 1\n3 4\n"
CNF = "c a comment\np cnf 3  4 \n 1 -2 0\n2\n3 0 -1 0\n-3 0\n%\n0\n\n"
OLD = "p wcnf 3 5 10\n10 1 2 0\n0 3 0\n4 -1 0\n6 -2 0\n11 -3 0\n"
NEW = "c h\n0 3 0\nh 1 2 0\n4 -1 0\n6 -2 0\nh -3 0\n"
WEIGHTED = [[-1], [-2]], [4, 6], [[1, 2], [-3]]
FILES = {"qaplib": QAP, "knapsack": KNAPSACKS, "cnf": CNF, "wcnf": OLD}


@pytest.fixture
def load(tmp_path):
    def load(text, name="problem", **options):
        (tmp_path / name).write_bytes(text.encode())
        return gm.problems.load(tmp_path / name, **options)

    return load


def as_saved(text):
    return [text, "\ufeff" + text.replace("\n", "\r\n\r\n").replace(" ", "\t").upper().strip()]


@pytest.mark.parametrize(
    "text", [*as_saved(QAP), " ".join(QAP.split()), "3 77" + QAP[1:], f"Our 3 rooms\n{QAP}# end"]
)
def test_qaplib(load, text):
    problem = load(text)
    for order in itertools.permutations(range(3)):
        assert problem(order) == plain.cost(A, B, order)


@pytest.mark.parametrize("text", [*as_saved(KNAPSACKS), "\n".join(KNAPSACKS.split())])
def test_knapsacks(load, text):
    assert load(text).profits.tolist() == [3, 4]
    second = load(text, index=1)
    assert second.profits.tolist() == [1.5, 2, 4]
    assert second.weights.tolist() == [[1, 1, 3], [2, 2, 1]]
    assert second.capacities.tolist() == [3, 4]


CAPACITIES_FIRST = "2 3\n5 2 4\n3 4\n1 1 3\n2 2 1\n7\n"
PROSE = f"""Some problems, from 1990.
+++++
EXAMPLE
1 1 // sizes
+++++
problem A.DAT

+++++
1 2
8 9
5
4 4
9
+++++
problem B.DAT
+++++
{CAPACITIES_FIRST}"""


@pytest.mark.parametrize(
    ("text", "index"),
    [
        (CAPACITIES_FIRST, 0),
        (CAPACITIES_FIRST.replace("\n", " // a note\n"), 0),
        (" ".join(CAPACITIES_FIRST.split()), 0),
        ("\n".join(CAPACITIES_FIRST.split()), 0),
        ("2\n" + 2 * CAPACITIES_FIRST, 1),
        ("3 2\n0\n5 2 4\n1 1 3\n2 2 1\n3 4\n", 0),
        ("3 2 0 5 2 4 1 1 3 2 2 1 3 4", 0),
        (PROSE, 1),
    ],
)
def test_the_two_layouts_of_a_knapsack_are_told_apart(load, text, index):
    problem = load(text, index=index)
    assert problem.profits.tolist() == [5, 2, 4]
    assert problem.weights.tolist() == [[1, 1, 3], [2, 2, 1]]
    assert problem.capacities.tolist() == [3, 4]


def test_prose_is_skipped_but_a_fault_below_it_keeps_its_line(load):
    assert load(PROSE).origin == (0, 2)
    with pytest.raises(gm.InputError, match="line 20: 'x' is not a number"):
        load(PROSE.replace("1 1 3", "1 x 3"), index=1)


def test_a_knapsack_that_reads_two_ways_is_refused(load):
    with pytest.raises(gm.InputError, match="which of these two numbers counts the items"):
        load("2 2 9 9 9 9 1 1 1 8 8")


def test_one_knapsack_needs_no_count(load):
    alone = load(KNAPSACKS[KNAPSACKS.index("3 2 0") :])
    assert (alone.profits.tolist(), alone.capacities.tolist()) == ([1.5, 2, 4], [3, 4])


@pytest.mark.parametrize(
    ("text", "data"),
    [
        *((text, ([[1, -2], [2, 3], [-1], [-3]], [1] * 4, [])) for text in as_saved(CNF)),
        *((text, WEIGHTED) for text in [*as_saved(OLD), *as_saved(NEW), "A title\n" + OLD]),
        ("p cnf 3 2\n1 -2 0\n2 3\n", ([[1, -2], [2, 3]], [1, 1], [])),
        *((text.removesuffix(" 0\n"), WEIGHTED) for text in (OLD, NEW)),
        ("p wcnf 3 3\n99 1 0\n0 0\n5 0\n", ([[1], []], [99, 5], [])),
        ("7 1 -3 0\n2 2 2 0\n", ([[1, -3], [2]], [7, 2], [])),
        (f"p wcnf 3 2 {2**63}\n{2**63} 1 0\n{2**52} 2 0\n", ([[2]], [2**52], [[1]])),
    ],
)
def test_dimacs(load, text, data):
    problem = load(text)
    for values in itertools.product([0, 1], repeat=3):
        assert problem.measure(values)[::-1] == plain.broken_and_weight(*data, values)


def test_a_format_settles_clauses_without_a_header(load):
    assert load("1 2 0\n2 0\n", format="cnf")([1, 0]) == 1
    with pytest.raises(gm.InputError, match="no `p cnf` line: use --format cnf"):
        load("1 2 0\n3 1 0\n", "bare.cnf")


@pytest.mark.parametrize(
    ("format", "old", "new", "message"),
    [
        ("qaplib", "8 3 0", "8 3", "line 9: the file ends in the second matrix, after 8 of 9"),
        ("qaplib", "8 3 0", "8 3 0\n1", "line 10: 1 more numbers follow"),
        ("qaplib", "2 0 6", "2 0,5 6", "line 8: '0,5' is not a number: put spaces"),
        ("qaplib", "5 0 3", "5 nan 3", "line 4: the first matrix: nan is not from"),
        ("qaplib", "3\n\n", "9999\n", "line 1: the number of facilities .* 2,000, not 9999"),
        ("knapsack", "2 2 1", "2 -2 1", "line 9: the weights of problem 1: -2 is not from 0"),
        ("knapsack", "2\n2 1", "3\n2 1", "line 10: the file ends in the number of items"),
        ("knapsack", "2\n2 1", "1\n2 1", "line 6: 14 more numbers follow"),
        ("cnf", "-1 0\n-3 0\n%\n0", "-1", "line 2: the header says 4 clauses, and the file has 3"),
        ("wcnf", "11 -3 0", "11", "line 6: the last clause is only a weight"),
        ("cnf", "-3 0", "", "line 2: the header says 4 clauses, and the file has 3"),
        ("cnf", "-3 0", "-4 0", "line 6: variable 4 is too high: the header says 3"),
        ("cnf", "-3 0", "h 3 0", "line 6: h may only begin a weighted clause"),
        ("cnf", "-3 0", "-3.5 0", "line 6: '-3.5 0' is not a clause"),
        ("cnf", "\n0\n", "\n0\n1 0", "line 7: more follows the %"),
        ("cnf", "3  4", "3", "line 2: the header must be"),
        ("cnf", "3  4", "99999999999 4", "line 2: .* over the limit of 10,000,000"),
        ("cnf", "c a comment", "1 0", "line 1: a clause comes before the header"),
        ("cnf", "p cnf", "p wcnf", "line 2: the header is not that of a cnf file"),
        ("wcnf", "4 -1", "-4 -1", "line 4: a clause must begin with a weight"),
        ("wcnf", "10\n10", f"{2**63}\n{2**63 - 1}", "line 2: .* is too large"),
    ],
)
def test_a_fault_is_named_with_its_line(load, monkeypatch, format, old, new, message):
    monkeypatch.setattr(number_stream, "_CHUNK", 7)
    with pytest.raises(gm.InputError, match=f"problem, {message}"):
        load(FILES[format].replace(old, new), format=format)


def test_an_index_past_the_end(load):
    with pytest.raises(gm.InputError, match=r"index must be .* from 0 to 1, not 2"):
        load(KNAPSACKS, index=2)


@pytest.mark.parametrize(("format", "text"), [*FILES.items(), ("wcnf", NEW)])
@pytest.mark.filterwarnings("ignore:no feasible")
def test_any_damage_gives_a_problem_that_can_be_solved_or_an_input_error(load, format, text):
    rng, solved = random.Random(1), 0
    words = ["", "0", "1", "2", "-1", "7", "0.5", "1e308", "1e-320", "inf", "nan", "9" * 5_000]
    words += ["h", "c", "p", "%", "#", "-", "\n", "é", "²", "٣", str(2**31), str(2**64), "1 1"]
    for _ in range(300):
        pieces = text.replace("\n", " \n ").split(" ")
        for _ in range(rng.randint(1, 2)):
            pieces[rng.randrange(len(pieces))] = rng.choice(words)
        damaged = " ".join(pieces)[: rng.choice([None, None, rng.randrange(len(text))])]
        try:
            problem = load(damaged, **rng.choice([{}, {"format": format}]))
        except gm.InputError:
            continue
        if solved < 12:
            result = gm.solve(problem, max_evals=2, seed=1)
            assert not result.feasible or problem(result.best) == result.value
            solved += 1
    assert solved


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (QAP, [], {"value": min(plain.cost(A, B, p) for p in itertools.permutations(range(3)))}),
        (KNAPSACKS, ["--index", "1"], {"value": 4, "solution": [2], "index": 1, "feasible": True}),
        (NEW, [], {"value": 4, "solution": [0], "feasible": True}),
        ("h 1 0\nh -1 0\n", [], {"feasible": False, "broken_hard_clauses": 1}),
    ],
)
def test_the_command(tmp_path, text, options, expected):
    (tmp_path / "file").write_text(text)
    ended = CliRunner().invoke(app, ["solve", str(tmp_path / "file"), "--json", *options])
    assert expected.items() <= json.loads(ended.stdout).items()
    assert ("gamete: no feasible" in ended.stderr) == ("broken_hard_clauses" in expected)
