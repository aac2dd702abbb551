"""Solutions go into a sheet or a DataFrame, and come back through `known=` as they were."""

import enum
import math

import numpy as np
import pytest

import gamete as gm
from gamete.extend import PlainSpace
from tests.cli.test_run import gamete

pd = pytest.importorskip("pandas")


class Colour(enum.Enum):
    RED, BLUE = 1, 2


class Interval(PlainSpace):
    def sample(self, rng):
        return range(rng.integers(5), rng.integers(5, 10))

    def mutate(self, x, rng):
        return self.sample(rng)

    def to_numbers(self, x):
        return [x.start, x.stop]

    def from_numbers(self, numbers):
        return range(*numbers.tolist())


def double(x):
    return 2 * x


TEXTS = ["=1+1", "007", "7", "a", "a ", "A", "1,5", 'x"\ny', "线", "", "None", "'=q", "TRUE"]
SPACES = {
    "array": gm.Real(-1, 1, (2, 3)),
    "scalar": gm.Real(1e-9, 1, log=True),
    "bits": gm.Bits(5),
    "fields": gm.BitFields(2, 7, low=0, high=1),
    "huge integers": gm.Integer(-(2**62), 2**62, 2),
    "simplex": gm.Simplex(3),
    "order": gm.Permutation(5),
    "order of items": gm.Permutation(["a,b", "c", 3, (1, 2)]),
    "subset": gm.Subset(list("abcdef"), 3),
    "groups": gm.Groups(5, 3),
    "routes": gm.Groups(["a", 2, (3, 4), "d"], 3, ordered=True),
    "sequence": gm.Sequence(gm.Real(0, 1), 0, 3),
    "sequence of options": gm.Sequence(gm.Choice(["a", None]), 0, 3),
    "roster": gm.Choice(["early", "late", None], (2, 3)),
    "texts": {"a": gm.Choice(TEXTS), "b": gm.Choice([1, "1", 1.0, True, None, 1 / 3, 1.125])},
    "objects": {"f": gm.Choice([double, abs, *Colour]), "o": gm.Choice([(1, 2), {"k": [3]}])},
    "program": gm.Tree({"neg": lambda a: -a, "add": lambda a, b: a + b}, ["p"], [gm.Real(-1, 1)]),
    "dicts": gm.Sequence({"n": gm.Real(0, 1, 2), "f": gm.Choice([double, (1, 2), None])}, 0, 3),
    "custom": gm.Custom(lambda rng: {(1, "a"): rng.random()}, lambda x, rng: x, max_bytes=200),
    "own": {"span": Interval(), "on": gm.Bits()},
    "nested": {
        "net": {"kind": gm.Choice(["a", "b"]), "n": gm.Integer(1, 9, 2, when={"kind": "a"})},
        "rate": gm.Real(0, 1, step=0.125),
    },
    "taken names": {name: gm.Real(0, 1) for name in ("id", "kind", "value", "status", "T", "t")},
}


def studied(space, **keywords):
    return gm.Study(space, objectives={"value": "min"}, algorithm=gm.GA(30), seed=1, **keywords)


def ranked(study):
    return repr(study.result().top(100))


@pytest.mark.parametrize("name", SPACES)
def test_every_space_survives_the_round_trip(name, tmp_path):
    study = studied(SPACES[name], store=(store := tmp_path / "a.gamete"))
    failed, _, *trials = study.ask(40)
    study.fail(failed.id, "=cracked")
    for trial in trials:
        study.tell(trial.id, {"value": trial.id / 7, "note": "-a; b"})
    sources = [study.result().to_frame(), store, tmp_path / "a.csv", tmp_path / "a.xlsx"]
    for path in sources[2:]:
        gamete("export", store, "-o", path)
    for known in sources:
        again = studied(SPACES[name], known=known)
        assert ranked(again) == ranked(study)
        assert again.result().outputs == {"value": 2 / 7, "note": "-a; b"}
        frame = again.result().to_frame()
        assert (len(frame), frame["message"][0]) == (len(trials) + 1, "=cracked")


@pytest.mark.parametrize(
    "name", [name for name in SPACES if name not in ("own", "program", "custom")]
)
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_every_space_is_asked_into_a_sheet_and_found_unchanged(name, suffix, tmp_path):
    study, sheet = studied(SPACES[name], store=tmp_path / "a.gamete"), tmp_path / f"a{suffix}"
    gamete("ask", tmp_path / "a.gamete", "--sheet", sheet)
    gamete("ask", tmp_path / "a.gamete", "-n", 11, "--sheet", sheet)
    for trial in study.pending():
        study.tell(trial.id, trial.id)
    gamete("ask", tmp_path / "a.gamete", "-n", 0, "--sheet", sheet)
    assert "0 taken" in gamete("tell", tmp_path / "a.gamete", "--sheet", sheet).stdout
    assert ranked(studied(SPACES[name], known=sheet)) == ranked(study)


LAB = {
    "mix": gm.Simplex(3),
    "angle": gm.Real(0, 2 * math.pi),
    "salt": gm.Choice(["Na", "K"]),
    "stirs": gm.Integer(1, 9, when={"salt": "Na"}),
}
NOTES = """Old runs
Date;mix[0];mix[1];mix[2];Angle;salt;stirs;value
3 May;0,333;0,333;0,333;6,2832;k;0;1,5
4 May;1;0;0;1;Na;3;2
5 May;1;0;0;7;Na;3;0
6 May;1;0;0;1;Mg;-;0
7 May;1;0;0;2;K;;
"""


def test_a_users_own_sheet_with_rounded_numbers_and_rows_outside_the_space(tmp_path):
    (path := tmp_path / "old.csv").write_text(NOTES)
    with pytest.warns(match="2 of 4 known .* line 5, column 'Angle': it is 7.0, outside"):
        r = studied(LAB, known=path).result()
    assert (r.evaluations, r.outputs) == (0, {"value": 1.5, "Date": "3 May"})
    assert r.best.pop("mix") == pytest.approx([1 / 3] * 3)
    assert r.best == {"angle": 2 * math.pi, "salt": "K"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Angle", "turn", "no column is named 'angle'"),
        ("value", "yield", "no column is named 'value'"),
        ("stirs", "mixes", "no column is named 'stirs'"),
        ("Na;3;2", "Na;;2", "line 4, column 'stirs': a value is missing"),
        ("Na;3;2", "Na;3;two", "line 4, column 'value': 'two' is not a number"),
    ],
)
def test_a_missing_column_or_a_bad_cell_is_named(old, new, message, tmp_path):
    (path := tmp_path / "old.csv").write_text(NOTES.replace(old, new))
    with pytest.raises(ValueError, match=message):
        studied(LAB, known=path)


def test_a_frame_may_have_whole_arrays_a_named_index_and_missing_values():
    space = {"x": gm.Real(0, 1, 2), "n": gm.Integer(1, 3)}
    data = {"x": [np.array([0.1, 0.2]), [0.3, 0.4]], "n": [1.0, 2.0], "value": [pd.NA, 3]}
    r = studied(space, known=pd.DataFrame(data).set_index("n")).result()
    assert (r.best["x"].tolist(), r.best["n"]) == ([0.3, 0.4], 2)
    assert r.to_frame()["status"].tolist() == ["failed", "done"]
    with pytest.raises(ValueError, match="no column is named 'n'"):
        studied(space, known=pd.DataFrame(data).drop(columns="n"))


def test_to_frame_has_every_call_and_says_when_it_has_not(tmp_path):
    calls = []

    def fitness(x):
        calls.append(x)
        return math.nan if x > 0.9 else x

    frame = gm.minimize(fitness, gm.Real(0, 1), algorithm=gm.GA(20), max_evals=99).to_frame()
    assert frame["x"].tolist() == calls
    assert (frame["status"] == "failed").tolist() == [x > 0.9 for x in calls]
    r = gm.minimize(np.sin, gm.Real(0, 1), batch=True, algorithm=gm.GA(5000), max_evals=150_000)
    with pytest.warns(match="of the 150,000 evaluations were recorded.*store="):
        r.to_frame()
