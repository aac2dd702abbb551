"""The command line on the store of a space whose class it does not have."""

import subprocess
import sys

import gamete as gm
from tests.spaces.test_outside import Seats


def gamete(*arguments):
    command = [sys.executable, "-c", "from gamete.cli import main; main()", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_it_is_read_and_a_turn_is_refused_with_the_cause(tmp_path):
    path = tmp_path / "lab.gamete"
    study = gm.Study(Seats(30, 5), objectives={"cost": "min"}, store=path)
    first, second = study.ask(2)
    study.tell(first.id, 1.5)
    assert str(first.solution.tolist()) in gamete("status", path, "--json").stdout
    assert "its space is Python code of your own" in gamete("ask", path).stderr
    assert [trial.id for trial in study.pending()] == [second.id]
