"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import sys
import time

import pytest

import gamete as gm
from tests.evaluation.test_workers import (
    assert_draws_apart,
    assert_like_serial,
    assert_outlives_a_crash_and_a_hang,
)
from tests.support.processes import log, logged, wait_until

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
OPTIONS = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
OPTIONS["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


@pytest.mark.parametrize("concurrency", [3, None])
def test_an_adaptive_cluster_grows(concurrency):
    with (
        distributed.LocalCluster(
            n_workers=0, threads_per_worker=1, processes=False, protocol="tcp", **OPTIONS
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        cluster.adapt(minimum=0, maximum=3, interval="50ms", target_duration="100ms")
        sizes = [0]

        class NoteSize(distributed.SchedulerPlugin):
            # At a generation's end, where a callback looks, it may have shrunk again.
            def add_worker(self, scheduler, worker):
                sizes.append(len(scheduler.workers))

        cluster.scheduler.add_plugin(NoteSize())
        r = gm.minimize(
            lambda x: time.sleep(0.2) or x,
            gm.Real(0, 1),
            workers=client,
            concurrency=concurrency,
            algorithm=gm.GA(8),
            max_evals=100,
            callback=lambda view: max(sizes) >= 3,
        )
    assert r.stop_reason == "callback"


def test_a_cluster_gives_the_serial_run_and_outlives_faults_and_lost_workers(tmp_path):
    """One test, so that one cluster serves however the tests are spread over processes."""
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, **OPTIONS) as cluster,
        distributed.Client(cluster) as client,
    ):
        [first] = client.run(os.getpid).values()
        assert assert_like_serial(client).concurrency == 1
        assert_draws_apart(client)
        assert_outlives_a_crash_and_a_hang(client, tmp_path / "faults")
        assert list(client.run(os.getpid).values()) == [first]
        wait_until(
            lambda: all("tracker" in str(c.cmdline()) for c in psutil.Process(first).children()), 10
        )

        command = gm.Command(["sh", "-c", "[ {x} = 1 ] && sleep 600; echo {x}"])
        r = gm.maximize(
            command, gm.Integer(0, 2), workers=client, timeout=0.3, max_evals=3, algorithm=gm.GA(8)
        )
        assert (r.value, [failure.kind for failure in r.failures]) == (2, ["timeout"])

        path = tmp_path / "calls"

        def fitness(x):
            worker = psutil.Process().parent().ppid()
            log(path, worker)
            if len(logged(path)) >= 12 and worker == first:
                os.kill(first, signal.SIGKILL)  # Its nanny starts another, which joins the run.
                wait_until(bool)
            return x * x

        keywords = {"algorithm": gm.GA(8), "seed": 1, "max_evals": 30}
        r = gm.minimize(fitness, gm.Real(-1, 1), workers=client, **keywords)
        serial = gm.minimize(lambda x: x * x, gm.Real(-1, 1), **keywords)
        assert (r.best, r.evaluations, r.failure_count) == (serial.best, 30, 0)
        assert len(set(logged(path))) == 2
