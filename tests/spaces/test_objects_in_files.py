"""Programs, lists of dicts and objects in a store, a sheet, an export and a report."""

import json
import operator
from fractions import Fraction

import pytest
from typer.testing import CliRunner

import gamete as gm
from gamete.cli import app

PARTS = {
    "tree": gm.Tree({"+": operator.add, "<b>": abs}, ["x"], [gm.Real(-1, 1)], max_size=9),
    "dicts": gm.Sequence({"n": gm.Integer(0, 9), "kind": gm.Choice(["a", "b"])}, 0, 3),
    "plain": gm.Custom(lambda rng: (rng.random(),), lambda x, rng: (*x[-2:], rng.random())),
    "coded": gm.Custom(
        lambda rng: Fraction(int(rng.integers(99)), 7),
        lambda x, rng: x + Fraction(1, int(rng.integers(1, 9))),
        encode=str,
        decode=Fraction,
    ),
}
SPACES = PARTS | {
    "all": PARTS | {"size": gm.Real(0, 1)},
    "no tree": {"plain": PARTS["plain"], "dicts": PARTS["dicts"], "size": gm.Real(0, 1)},
}


def fitness(x):
    return sum(map(ord, str(x))) % 97


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("name", SPACES)
def test_a_run_is_exported_read_back_and_reported(name, tmp_path):
    space, store, sheet = SPACES[name], tmp_path / "run.gamete", tmp_path / "run.csv"
    r = gm.minimize(fitness, space, max_evals=40, seed=1, store=store)
    command("export", store, "-o", sheet)
    for known in store, sheet, r.to_frame():
        again = gm.minimize(lambda x: 1000, space, known=known, max_evals=1)
        assert fitness(again.best) == again.value == r.value
    command("export", store, "-o", tmp_path / "run.json")
    assert len(json.loads((tmp_path / "run.json").read_text())) == 40
    command("report", store, "-o", tmp_path / "run.html")
    assert "<b>(" not in (tmp_path / "run.html").read_text("utf-8")
