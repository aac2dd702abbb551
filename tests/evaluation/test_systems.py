"""Workers and commands, tested with nothing but Python, so on every system."""

import subprocess
import sys
import textwrap

import psutil
import pytest

import gamete as gm
from gamete.evaluation.workers import processes
from tests.evaluation.test_workers import EIGHT, assert_like_serial
from tests.support.processes import logged, wait_until

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="it is about cmd.exe or consoles")


def python(folder, script, *arguments):
    (folder / "sim.py").write_text(textwrap.dedent(script))
    return gm.Command([sys.executable, "sim.py", *arguments], folder=folder)


def test_a_pool_may_have_more_pipes_than_one_wait_takes(monkeypatch):
    monkeypatch.setattr(processes, "_PIPES_A_WAIT", 1)
    assert_like_serial(2)


def test_each_call_has_its_own_input_beside_the_others(tmp_path):
    (tmp_path / "mesh").write_text("by hand")
    (tmp_path / "load").write_text("10")
    script = """
        import pathlib, sys, time
        mesh = pathlib.Path(sys.argv[2])
        mesh.write_text(sys.argv[1])
        time.sleep(0.05)
        print(int(mesh.read_text()) + int(mesh.with_name("load").read_text()))
    """
    r = gm.maximize(python(tmp_path, script, "{x}", "mesh"), gm.Integer(0, 7), workers=2, **EIGHT)
    assert r.top(8) == [(n, n + 10) for n in range(7, -1, -1)]
    assert [(tmp_path / name).read_text() for name in ("mesh", "load")] == ["by hand", "10"]


def test_what_a_command_leaves_running_ends_with_it(tmp_path):
    script = """
        import subprocess, sys
        print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
    """
    pid = int(python(tmp_path, script)(0))

    def has_ended():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(has_ended, 10)


@windows_only
@pytest.mark.parametrize("name", ["run.bat", "run", ".\\run.bat", "./run.bat"])
def test_a_batch_file_is_found_and_takes_no_gene_for_syntax(tmp_path, monkeypatch, name):
    (tmp_path / "run.bat").write_text("@echo %1\n")
    monkeypatch.chdir(tmp_path)
    command = gm.Command([name, "{x}"])
    assert command(2.5) == 2.5
    with pytest.raises(ValueError, match="its own syntax"):
        command("1&echo 2")


@windows_only
@pytest.mark.parametrize("fitness", ["gm.Command([sys.executable, 'sim.py'])", "call"])
def test_ctrl_c_at_the_console_fails_no_call(tmp_path, fitness):
    begun = f"open({str(tmp_path / 'calls')!r}, 'w').close()"
    (tmp_path / "sim.py").write_text(f"import time; {begun}; time.sleep(60)")
    script = f"""
        import ctypes, os, pathlib, sys, threading, time
        sys.stderr = open("errors", "w", buffering=1)
        import gamete as gm

        def call(x):
            exec(pathlib.Path("sim.py").read_text())

        def press():
            while not os.path.exists("calls"):
                time.sleep(0.1)
            ctypes.windll.kernel32.GenerateConsoleCtrlEvent(0, 0)  # On this script's own console.

        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
        threading.Thread(target=press, daemon=True).start()
        try:
            gm.minimize({fitness}, gm.Real(0, 1), algorithm=gm.GA(8), workers=2, store="run")
        except gm.Interrupted:
            pathlib.Path("stopped").write_text("yes\\n")
    """
    (tmp_path / "main.py").write_text(textwrap.dedent(script))
    flags = subprocess.CREATE_NEW_CONSOLE
    subprocess.run([sys.executable, "main.py"], cwd=tmp_path, creationflags=flags, timeout=120)
    assert logged(tmp_path / "stopped") == ["yes"], (tmp_path / "errors").read_text()
    with pytest.raises(gm.StoreError, match=r"has succeeded yet$"):
        gm.load(tmp_path / "run")
