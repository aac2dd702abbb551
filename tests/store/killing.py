"""Starts one stored run again and again, and kills it each time: python -m ... FOLDER KILLS

Each life is a fork of this process, which saves it a second of imports.
"""

import os
import random
import signal
import sys
import time
from pathlib import Path

import gamete as gm
from gamete.run import ticker
from gamete.run.store import saving
from tests.support.processes import log, logged, wait_until

EVALUATIONS = 600


def run(calls=None, **keywords):
    def fitness(x):
        if calls:
            log(calls, f"{os.getpid()} {x.tobytes().hex()}")
            time.sleep(0.001)
        return {"value": float(x @ x) if x[0] < 4 else float("nan"), "first": x[0]}

    keywords = {"algorithm": gm.GA(10), "seed": 1, "max_evals": EVALUATIONS, **keywords}
    return gm.minimize(fitness, gm.Real(-5, 5, shape=4), **keywords)


if __name__ == "__main__":
    folder, moments = Path(sys.argv[1]), random.Random(1)
    run()
    # Saving all the time makes many of the kills land inside a save.
    ticker.TICK_SECONDS, saving.SAVE_SECONDS, saving.MAX_SHARE = 0.005, 0.01, 1
    saving._REPLAYED = 1
    for life in range(int(sys.argv[2])):
        if not (child := os.fork()):
            run(folder / "calls", store=folder / "run")
            os._exit(0)
        if life % 5:  # Every fifth is killed while it makes or opens the store.
            wait_until(lambda: f"{child} " in "".join(logged(folder / "calls")[-1:]))
        time.sleep(moments.uniform(0, 0.04))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
