"""Outside programs."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gamete as gm
from gamete.evaluation.command import inputs
from gamete.evaluation.replies import CallError
from tests.support.processes import is_alive, logged, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses sh and reads /proc")
EIGHT = {"algorithm": gm.GA(8), "initial": range(8), "max_evals": 8}


def shell(script, *arguments, **keywords):
    return gm.Command(["sh", "-c", script, "sh", *arguments], **keywords)


def test_a_genes_text_stays_one_argument_and_no_shell_reads_it(tmp_path):
    text = f"a b; touch {tmp_path}/made $(id) '{{n}}"
    command = shell(f'printf "%s\\n" "$@" > {tmp_path}/seen; echo 1', "{text}", "-n={n:03}", "{v}")
    command({"text": text, "n": 7, "v": np.array([0.1, 1e-20])})
    assert logged(tmp_path / "seen") == [text, "-n=007", "0.1", "1e-20"]
    assert not (tmp_path / "made").exists()


def test_the_solution_is_on_standard_input():
    solution = {"bits": np.array([True, False]), "inner": {"n": 3}}
    assert gm.Command(["cat"])(solution) == {"bits": [True, False], "inner": {"n": 3}}


def test_each_call_has_a_fresh_folder_with_its_input_file_and_finds_the_script(tmp_path):
    (tmp_path / "model.in").write_text('{"cost": {x[1]}, "inner": {"w":{x[0]}}, "s": "{{x}}"}\r\n')
    (tmp_path / "sim.sh").write_text(f"pwd >> {tmp_path}/folders; cat model.in >> out.json")
    (tmp_path / "out.json").write_text("stale")
    command = gm.Command(["sh", "sim.sh"], template="model.in", output="out.json", folder=tmp_path)
    space = gm.Real(0, 1, shape=2)
    r = gm.optimize(
        command, space, objectives={"cost": "min"}, algorithm=gm.GA(8), max_evals=6, workers=2
    )
    assert r.outputs == {"cost": r.best[1], "inner": {"w": r.best[0]}, "s": "{x}"}
    folders = set(logged(tmp_path / "folders"))
    assert len(folders) == 6
    assert not any(Path(folder).exists() for folder in folders)


@pytest.mark.parametrize(
    ("printed", "value"),
    [("chat\\n1.5\\r\\n\\n", 1.5), ("1 -2", [1, -2]), (" 1.5D+03", 1500), ("9%%\\r4", 4)],
)
def test_the_last_line_is_the_result(printed, value):
    assert shell(f"printf '{printed}'")(0) == value


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (shell("echo 1,5"), "'1,5', which is no number"),
        (shell("true"), "'', which is no number"),
        (shell("echo 1", output="out"), "left no readable out"),
        (shell("echo 1; kill -SEGV $$"), "signal 11"),
    ],
)
def test_a_result_that_cannot_be_trusted_is_a_failure(command, message):
    with pytest.raises(CallError, match=message):
        command(0)


def test_a_failure_keeps_its_status_and_a_timeout_ends_the_whole_group(tmp_path):
    script = (
        "case $1 in 2) seq 9999 >&2; echo diverged >&2; exit 3;;"
        f" 4) sleep 600 & echo $! > {tmp_path}/pid; wait;; esac; echo $1"
    )
    r = gm.maximize(shell(script, "{x}"), gm.Integer(0, 7), timeout=0.3, **EIGHT)
    assert [(f.solution, f.kind) for f in r.failures] == [(2, "command"), (4, "timeout")]
    assert "status 3" in r.failures[0].message
    assert r.failures[0].message.endswith("9999\ndiverged")
    wait_until(lambda: not is_alive(logged(tmp_path / "pid")[0]), 10)


def test_a_failure_keeps_the_end_of_its_output_and_if_asked_its_folder(tmp_path):
    script = "echo $1 > mesh; seq 9999; case $1 in 2) echo diverged; exit 1;; 3) echo nan;; esac"
    command = shell(script, "{x}", folder=tmp_path, keep_failed="failed")
    r = gm.maximize(command, gm.Integer(0, 7), workers=2, **EIGHT)
    assert r.failures[0].message.endswith("9999\ndiverged")
    kept = {json.loads((p / "stdin.txt").read_text()): p for p in (tmp_path / "failed").iterdir()}
    assert kept.keys() == {2, 3}
    assert str(kept[2]) in r.failures[0].message
    assert logged(kept[2] / "work" / "mesh") == ["2"]
    assert len(logged(kept[2] / "stdout.txt")) == 10_000


@pytest.mark.parametrize(
    ("argument", "written"),
    [
        ("mesh.tmp", "$2"),
        ("./case/mesh.tmp", "$2"),
        ("./case", "$2/mesh.tmp"),
        ("mesh.in", "${2%.in}.tmp"),
        ("mesh.in", "$2.new"),
        ("../absent.tmp", "$2"),
    ],
)
def test_parallel_calls_share_no_file_and_leave_the_users_alone(tmp_path, argument, written):
    (tmp_path / "case").mkdir()
    for name in ("mesh.in", "mesh.tmp", "case/mesh.tmp"):
        (tmp_path / name).write_text("by hand")
    (tmp_path / "sim.sh").write_text(f"echo $1 > {written}; sleep 0.05; cat {written}")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    command = gm.Command(["sh", "sim.sh", "{x}", argument], folder=tmp_path)
    r = gm.maximize(command, gm.Integer(0, 7), workers=4, **EIGHT)
    assert r.top(8) == [(n, n) for n in range(7, -1, -1)]
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*.*")}


def test_a_script_and_an_input_find_their_neighbours_and_a_mesh_is_copied_once(
    tmp_path, monkeypatch
):
    (tmp_path / "case").mkdir()
    for name, text in {"case/mesh": "1", "case/part": "20", "loads": "300", "lib": "4000"}.items():
        (tmp_path / name).write_text(text)
    reads = "$(cat $1) + $(cat ${1%/*}/part) + $(cat ${1%/*}/../loads) + $(cat ${0%/*}/lib)"
    (tmp_path / "sim.sh").write_text(f"echo $0 >> ${{0%/*}}/calls; echo $(({reads}))")
    copied, copy = [], inputs._copy
    monkeypatch.setattr(inputs, "_copy", lambda *paths: copied.append(copy(*paths)))
    command = gm.Command(["sh", "sim.sh", "case/mesh"], folder=tmp_path)
    assert [command(0) for _ in range(3)] == [4321] * 3
    assert (len(copied), logged(tmp_path / "calls")) == (1, [str(tmp_path / "sim.sh")] * 3)
    (tmp_path / "case/mesh").write_text("02")
    assert command(0) == 4322


def test_a_file_too_large_to_copy_is_shared_until_a_call_changes_it(tmp_path):
    with (tmp_path / "mesh").open("wb") as mesh:
        mesh.truncate(inputs.MAX_BYTES + 1)
    assert shell("wc -c < $1", "mesh", folder=tmp_path)(0) == inputs.MAX_BYTES + 1
    with pytest.raises(RuntimeError, match="mesh changed during a call"):
        shell("echo >> $1; echo 1", "mesh", folder=tmp_path)(0)


def test_kill_9_ends_a_commands_own_children(tmp_path):
    script = f"sleep 600 & sleep 0.1; echo $$ $! > {tmp_path}/pids; wait"
    code = f"import gamete as gm; gm.Command(['sh', '-c', {script!r}])(0)"
    with subprocess.Popen(
        [sys.executable, "-c", code], env={"TMPDIR": tmp_path, "PATH": "/usr/bin:/bin"}
    ) as parent:
        try:
            wait_until(lambda: logged(tmp_path / "pids"))
        finally:
            parent.kill()
    wait_until(lambda: not any(map(is_alive, logged(tmp_path / "pids")[0].split())), 10)


def test_an_inactive_gene_is_an_empty_argument():
    space = {"on": gm.Choice([False]), "n": gm.Integer(1, 2, when={"on": []})}
    r = gm.minimize(
        shell("echo $#${#2}${#1}", "{on}", "{n}"), space, algorithm=gm.GA(8), max_evals=1
    )
    assert r.value == 205


def test_mistakes_are_named():
    space = {"width": gm.Real(0, 1)}
    with pytest.raises(ValueError, match="'widht' is not one of the genes: width"):
        gm.minimize(gm.Command(["echo", "{widht}"]), space)
    with pytest.raises(gm.EvaluationError, match=r"FileNotFoundError.*absent"):
        gm.minimize(gm.Command(["./absent"]), space, algorithm=gm.GA(8))
    with pytest.raises(gm.EvaluationError, match=r"all 3 evaluations failed.*status 1"):
        gm.minimize(gm.Command(["false"]), space, algorithm=gm.GA(8), max_evals=3)
    with pytest.raises(TypeError, match="must be a list"):
        gm.Command("./sim --width {width}")
    with pytest.raises(ValueError, match="inside the fresh folder"):
        gm.Command(["true"], output="../elsewhere")
