"""Runs whose stores Gamete 0.1.0 wrote, one for each algorithm and mode.

To write them again, with that release on the path: python -m tests.store.released
The fitness functions must not change, or the stores would be those of other runs.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np

import gamete as gm

ARCHIVE = Path(__file__).with_name("samples") / "0.1.0-algorithms.tar.xz"
EVALUATIONS, HORIZON, PENDING = 45, 120, 3
BOX = gm.Real(-5, 5, shape=3)
MIXED = {"width": gm.Real(0, 4), "ribs": gm.Integer(1, 9), "alloy": gm.Choice(["a", "b", "c"])}
TWO = {"near": "min", "far": "min"}
CALLS = []


def bowl(x):
    CALLS.append(x)
    return float(np.sum((x - 1) ** 2))


def bowls(rows):
    CALLS.extend(rows)
    return np.sum((rows - 1) ** 2, axis=1)


def two_bowls(x):
    return {"near": bowl(x), "far": float(np.sum((x + 1) ** 2))}


def weights(x):
    CALLS.append(x)
    return float(np.arange(len(x)) @ x)


def beam(x):
    CALLS.append(x)
    cost = (x["width"] - 2) ** 2 + abs(x["ribs"] - 4) + "abc".index(x["alloy"])
    return {"value": cost, "mass": x["width"] * x["ribs"], "alloy": x["alloy"]}


def doomed(x):
    """A process that has DOOMED set dies in the call after the last one that is stored."""
    if len(CALLS) == EVALUATIONS and "DOOMED" in os.environ:
        os._exit(0)
    time.sleep(0.002)
    return bowl(x)


CASES = {
    "GA": {"algorithm": gm.GA(10)},
    "ES": {"algorithm": gm.ES(3, 10)},
    "CMAES": {"algorithm": gm.CMAES()},
    "DE": {"algorithm": gm.DE(10)},
    "NSGA2": {"algorithm": gm.NSGA2(10), "fitness": two_bowls, "objectives": TWO},
    "NSGA3": {"algorithm": gm.NSGA3(10), "fitness": two_bowls, "objectives": TWO},
    "SMSEMOA": {"algorithm": gm.SMSEMOA(10), "fitness": two_bowls, "objectives": TWO},
    "LinkageGA": {"algorithm": gm.LinkageGA(), "fitness": weights, "space": gm.Bits(40)},
    "Portfolio": {"algorithm": gm.Portfolio()},
    "Screened": {"algorithm": gm.Screened(gm.GA(10), 2)},
    "Islands": {"algorithm": gm.Islands(gm.GA(5), count=2, every=2)},
    "default-reals": {},
    "default-bits": {"fitness": weights, "space": gm.Bits(40)},
    "default-order": {"fitness": weights, "space": gm.Permutation(9)},
    "default-mixed": {"fitness": beam, "space": MIXED, "constraints": {"mass": gm.AtMost(7)}},
    "default-front": {"fitness": two_bowls, "objectives": TWO},
    "noisy": {"noisy": True},
    "asynchronous": {"algorithm": gm.GA(10), "asynchronous": True, "workers": 2},
    "batch": {"algorithm": gm.GA(10), "fitness": bowls, "batch": True},
    "killed": {"algorithm": gm.GA(10), "fitness": doomed},  # It left a -wal file.
}


def call(name):
    """The arguments of `gm.optimize` for a case, but for the budget and the store."""
    common = {"fitness": bowl, "space": BOX, "objectives": {"value": "min"}}
    return common | {"seed": 1, "horizon": HORIZON} | CASES[name]


def study(store):
    return gm.Study(BOX, objectives={"value": "min"}, seed=1, horizon=HORIZON, store=store)


def unpack(name, folder):
    """The path of a case's store, or that of "study", in this folder."""
    with tarfile.open(ARCHIVE) as archive:
        members = [member for member in archive if member.name.startswith(f"{name}.gamete")]
        archive.extractall(folder, members, filter="data")
    return Path(folder) / f"{name}.gamete"


def write(folder):
    for name in CASES.keys() - {"killed"}:
        gm.optimize(**call(name), max_evals=EVALUATIONS, store=folder / f"{name}.gamete")
    environment = os.environ | {"DOOMED": str(folder / "killed.gamete")}
    subprocess.run([sys.executable, "-m", __spec__.name], env=environment, check=True)
    lab = study(folder / "study.gamete")
    for trial in lab.ask(PENDING + 2)[:2]:
        lab.tell(trial.id, bowl(trial.solution))
    for _ in range(EVALUATIONS - 2):
        [trial] = lab.ask()
        lab.tell(trial.id, bowl(trial.solution))
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name)


if __name__ == "__main__":
    if "DOOMED" in os.environ:
        gm.optimize(**call("killed"), max_evals=HORIZON, store=os.environ["DOOMED"])
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch))
