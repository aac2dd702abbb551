"""Workers change nothing but the time that a run takes, and outlive any candidate."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import loky
import numpy as np
import pytest

import gamete as gm
from gamete.evaluation.outputs import OutputReader
from gamete.evaluation.replies import Caller
from gamete.evaluation.workers.processes import ProcessPool
from gamete.evaluation.workers.shipping import pack_fitness
from gamete.run import runner, ticker
from tests.support.faults import treacherous, uneven
from tests.support.fitness import assert_same_run
from tests.support.processes import is_alive, log, logged, wait_until

SPACE = {"a": gm.Real(0, 1, step=0.013), "n": gm.Integer(1, 4)}
RUN = {"algorithm": gm.GA(20), "seed": 2, "max_evals": 70, "on_error": "skip"}
EIGHT = {"algorithm": gm.GA(8), "initial": range(8), "max_evals": 8}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def assert_like_serial(workers):
    serial = gm.minimize(uneven, SPACE, **RUN)
    parallel = gm.minimize(lambda x: uneven(x), SPACE, workers=workers, **RUN)
    assert {failure.kind for failure in serial.failures} == {"nan", "exception"}
    assert serial.cache_hits
    assert_same_run(serial, parallel)
    assert (serial.failures, serial.outputs) == (parallel.failures, parallel.outputs)
    return parallel


def assert_outlives_a_crash_and_a_hang(workers, path):
    r = gm.maximize(treacherous(path), gm.Integer(0, 7), workers=workers, timeout=0.4, **EIGHT)
    assert [(f.solution, f.kind) for f in r.failures] == [(3, "crash"), (5, "timeout")]
    assert "status 7" in r.failures[0].message
    assert (r.value, r.evaluations) == (7, 8)
    calls, pids = zip(*map(str.split, logged(path)), strict=True)
    assert sorted(map(int, calls)) == list(range(8))
    wait_until(lambda: not any(map(is_alive, pids)))


def test_processes_give_the_serial_run_however_often_it_pauses(monkeypatch):
    monkeypatch.setattr(ticker, "TICK_SECONDS", 0.001)
    assert assert_like_serial(2).concurrency == 1  # A named algorithm takes it only by keyword.


@pytest.mark.parametrize("kind", [ThreadPoolExecutor, loky.ProcessPoolExecutor])
def test_an_executor_gives_the_serial_run_and_stays_open(kind):
    with kind(2) as executor:
        assert_like_serial(executor)
        assert executor.submit(abs, -1).result() == 1


@linux_only
def test_a_crash_and_a_hang_fail_only_their_candidates_even_with_one_worker(tmp_path):
    assert_outlives_a_crash_and_a_hang(None, tmp_path / "calls")


def test_a_crash_keeps_the_rest_of_its_chunk(tmp_path):
    caller = Caller(treacherous(tmp_path / "calls"), OutputReader(("value",)))
    pool, replies = ProcessPool(pack_fitness(caller), 1, None), []
    pool.submit([(n, n) for n in (1, 2, 3, 4)])
    while len(replies) < 4:
        replies += pool.collect(1)
    pool.close()
    assert [r.numbers or r.kind for _, r in replies] == [[1], [2], "crash", [4]]
    assert len(logged(tmp_path / "calls")) == 4


def test_captured_data_is_shipped_once_a_worker_and_threads_are_shared_out(tmp_path, monkeypatch):
    path = tmp_path / "arrivals"

    class Data:
        def __reduce__(self):
            return log, (path, "arrived")

    def fitness(x, data=Data()):  # noqa: B008
        return {"value": x, "threads": os.environ["OPENBLAS_NUM_THREADS"]}

    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    r = gm.minimize(fitness, gm.Real(0, 1), algorithm=gm.GA(), workers=2, max_evals=1000)
    assert len(logged(path)) in (1, 2)
    assert int(r.outputs["threads"]) == max(1, loky.cpu_count() // 2)


def test_an_exception_is_the_first_in_row_order_with_its_type_and_traceback():
    def fitness(n):
        time.sleep(0.1 * (n == 2))
        return {0: 0, 1: 1}[n]

    with pytest.raises(gm.EvaluationError, match="KeyError: 2") as caught:
        gm.maximize(fitness, gm.Integer(0, 7), workers=2, **EIGHT)
    assert (caught.value.solution, caught.value.result.value) == (2, 1)
    assert isinstance(caught.value.__cause__, KeyError)
    assert "in fitness" in caught.value.__cause__.__notes__[0]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_ctrl_c_keeps_calls_that_finished_behind_a_slow_one(asynchronous):
    released, calls = threading.Event(), []

    def fitness(n):
        calls.append(n)
        if n == 7:
            os.kill(os.getpid(), signal.SIGINT)
        return released.wait() if n in (0, 7) else n

    with ThreadPoolExecutor(2) as threads:
        with pytest.raises(gm.Interrupted) as caught:
            gm.maximize(
                fitness, gm.Integer(0, 7), workers=threads, asynchronous=asynchronous, **EIGHT
            )
        released.set()
    assert caught.value.result.value == 6
    assert len(calls) - 1 <= caught.value.result.evaluations <= len(calls)


def test_max_time_does_not_wait_for_a_call_that_hangs(monkeypatch):
    monkeypatch.setattr(runner, "GRACE_SECONDS", 0.01)
    released = threading.Event()
    with ThreadPoolExecutor(2) as threads:
        r = gm.maximize(
            lambda n: released.wait() if n == 1 else n,
            gm.Integer(0, 7),
            **EIGHT | {"workers": threads, "max_time": 0.3, "max_evals": 99},
        )
        released.set()
    assert (r.stop_reason, r.value, r.evaluations) == ("max_time", 7, 8)


@linux_only
def test_a_script_needs_no_guard_and_kill_9_leaves_nothing_running(tmp_path):
    script, path = tmp_path / "script.py", tmp_path / "pids"
    script.write_text(
        "import os, re, subprocess, gamete as gm\n"
        "def stuck(x):\n"
        "    child = subprocess.Popen(['sleep', '600'])\n"
        f"    print(os.getpid(), child.pid, file=open({str(path)!r}, 'a'), flush=True)\n"
        "    re.match('(a*)*b', 'a' * 99)  # It never lets another thread run.\n"
        "gm.minimize(stuck, gm.Real(0, 1), algorithm=gm.GA(8), workers=2)\n"
    )
    with subprocess.Popen([sys.executable, script]) as parent:
        try:
            wait_until(lambda: len(logged(path)) == 2)
        finally:
            parent.kill()
    wait_until(lambda: not any(map(is_alive, path.read_text().split())), 10)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"workers": 0}, "workers must be an integer of at least 1, not 0"),
        ({"workers": "all"}, "workers must be a number of processes.*not 'all'"),
        ({"workers": True}, "workers must be a number of processes"),
        ({"timeout": 0}, "timeout must be a number above 0"),
        ({"workers": ThreadPoolExecutor(1), "timeout": 5}, "timeout cannot be enforced"),
        ({"workers": 2, "batch": True}, "batch=True makes one call"),
        ({"accept_changes": True}, "needs a store"),
    ],
)
def test_bad_settings_fail_before_any_call(keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gm.minimize(pytest.fail, gm.Real(0, 1), **keywords)


def test_a_fitness_that_cannot_travel_says_so():
    lock = threading.Lock()
    with pytest.raises(TypeError, match=r"cannot be sent to another process.*lock"):
        gm.minimize(lambda x: lock.locked(), gm.Real(0, 1), workers=2)

    class Local:
        def __call__(self, x): ...

        def __reduce__(self):
            return __import__, ("a_module_that_workers_lack",)

    with pytest.raises(RuntimeError, match=r"cannot load the fitness.*a_module_that_workers_lack"):
        gm.minimize(Local(), gm.Real(0, 1), timeout=9)


def test_a_plain_run_imports_no_back_end():
    code = (
        "import sys, gamete as gm; gm.minimize;"
        "print({'loky', 'distributed', 'sqlite3', 'cloudpickle'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_fitness_that_edits_its_argument_changes_nothing():
    def vandal(x):
        value, x[:] = float(x @ x), 99
        return value

    with ThreadPoolExecutor(2) as threads:
        r = gm.minimize(vandal, gm.Real(-1, 1, shape=3), workers=threads, **RUN)
    assert r.value == float(np.dot(r.best, r.best))
