"""`gamete run`, and its study files."""

import json
import sys

import pytest
from typer.testing import CliRunner

import gamete as gm
from gamete.cli import app

STUDY = """
[space]
width = { type = "real", low = 0, high = 4 }
shape = { type = "Choice", options = ["round", "flat"] }

[objectives]
cost = "min"

[constraints]
size = { at_least = 1 }

[fitness]
function = "beam_model:score"

[algorithm]
type = "GA"
population = 8
selection = { type = "tournament", size = 3 }

[run]
max_evals = 30
seed = 1
"""
MODEL = "def score(x): return {'cost': x['width'] + len(x['shape']), 'size': x['width']}"


def gamete(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    (tmp_path / "beam_model.py").write_text(MODEL)
    (tmp_path / "beam.toml").write_text(STUDY)
    yield tmp_path / "beam.toml"
    sys.modules.pop("beam_model", None)


def test_a_study_is_the_run_that_python_makes_and_it_resumes(study):
    assert "evaluations: 30 in" in gamete("run", study).stdout
    answer = json.loads(gamete("run", study, "--max-evals", 50, "--json").stdout)
    r = gm.optimize(
        sys.modules["beam_model"].score,
        {"width": gm.Real(0, 4), "shape": gm.Choice(["round", "flat"])},
        objectives={"cost": "min"},
        constraints={"size": gm.AtLeast(1)},
        algorithm=gm.GA(8, selection=gm.selection.Tournament(3)),
        max_evals=50,
        seed=1,
    )
    assert (answer["solution"], answer["value"], answer["evaluations"]) == (r.best, r.value, 50)
    assert json.loads(gamete("status", study, "--json").stdout)["value"] == r.value
    assert gm.load(study.with_suffix(".gamete")).best == r.best


@pytest.mark.skipif(sys.platform == "win32", reason="it uses sh")
def test_a_command_is_found_beside_the_file_and_a_change_to_it_is_refused(study):
    command = 'command = ["sh", "sim.sh", "{width}"]'
    study.write_text(STUDY.replace('function = "beam_model:score"', command))
    study.with_name("sim.sh").write_text("echo $1 $1")
    answer = json.loads(gamete("run", study, "--workers", 2, "--json").stdout)
    assert answer["value"] == answer["solution"]["width"] >= 1
    study.with_name("sim.sh").write_text("echo $1 2")
    assert "--accept-changes" in gamete("run", study).stderr
    assert gamete("run", study, "--accept-changes").exit_code == 0


@pytest.mark.parametrize(("error", "status"), [("KeyboardInterrupt", 130), ("KeyError", 1)])
def test_a_run_that_breaks_off_prints_the_best_so_far(study, error, status):
    source = f"n = iter(range(9))\ndef score(x):\n if next(n) == 4: raise {error}\n return 7, 1"
    study.with_name("beam_model.py").write_text(source)
    ended = gamete("run", study)
    assert (ended.exit_code, ended.stdout.splitlines()[0]) == (status, "cost: 7")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_evals", "max_evls", "[run]: unknown key 'max_evls': did you mean 'max_evals'?"),
        ("[objectives]", "[objective]", "unknown table 'objective': did you mean 'objectives'?"),
        ("high", "hihg", "space.width: unknown key 'hihg': did you mean 'high'?"),
        ('"real"', '"rael"', "space.width: unknown type 'rael': did you mean 'real'?"),
        (", high = 4", "", "space.width: it needs high"),
        ("high = 4", "high = -4", "space.width: low must not be above high"),
        ("size = 3", "sise = 3", "algorithm.selection: unknown key 'sise': did you mean 'size'?"),
        ("at_least", "atleast", "constraints.size: unknown key 'atleast'"),
        ("seed = 1", "seed = ", "line 22"),
        ('"min"', "“min”", r"line 7: Invalid value in column 8, at '\u201cmin\u201d'"),
        ("seed = 1", 'seed = "one"', "seed must be an integer"),
        ("[space]", "workers = 2\n[space]", "workers belongs under [run]"),
        (":score", ":scor", "unknown function 'scor': did you mean 'score'?"),
        ("beam_model:", "absent:", "[fitness]: absent cannot be imported"),
        ('"min"', '"least"', "objectives['cost'] must be one of 'min', 'max'"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_file_the_place_and_the_cause(
    study, old, new, message
):
    study.write_text(STUDY.replace(old, new), "utf-8")
    ended = gamete("run", study)
    [line] = ended.stderr.splitlines()
    assert (ended.exit_code, ended.stdout) == (2, "")
    assert line.startswith(f"gamete: {study}")
    assert message in line
    assert not study.with_suffix(".gamete").exists()
