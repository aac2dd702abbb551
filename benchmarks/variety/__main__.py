"""python -m benchmarks.variety [published] [archives] [speed] [optima] [fronts]"""

import sys
import time

import numba
import numpy as np

import gamete as gm
from benchmarks.variety.tasks import EDGE, SHIFT, TASKS

SEEDS = (1, 2, 3)


def fill(name, genes, bins, evaluations, seed, fitness=None, algorithm=None):
    """The QD score, the coverage, and the processor's seconds."""
    task, began = TASKS[name], time.process_time()
    archive = gm.maximize(
        fitness or task.function,
        gm.Real(-task.bound, task.bound, genes),
        descriptors=dict.fromkeys("ab", gm.Bins(-task.reach * genes, task.reach * genes, bins)),
        algorithm=algorithm,
        batch=not fitness,
        max_evals=evaluations,
        seed=seed,
    ).archive
    return float(archive.values.clip(0).sum()), archive.coverage, time.process_time() - began


def shown(runs):
    score, coverage, _ = np.mean(runs, axis=0)
    return f"{score:,.0f} ({coverage:.0%})"


def published():
    for name, evaluations in ("sphere", 270_000), ("sphere", 2_700_000), ("wide sphere", 2_700_000):
        print(name, evaluations, shown([fill(name, 100, 100, evaluations, s) for s in SEEDS[:2]]))


def archives():
    from benchmarks.variety import with_pyribs

    for name in list(TASKS)[1:]:
        theirs = [with_pyribs.run(name, 40, 50, 540_000, seed) for seed in SEEDS[:2]]
        ours = [[fill(name, 40, 50, n, seed) for seed in SEEDS] for n in (270_000, 540_000)]
        print(name, *map(shown, [theirs, *ours]), sep=" | ")


@numba.njit
def compiled_sphere(x):
    squares = first = second = 0.0
    for gene in range(20):
        squares += (x[gene] - SHIFT) ** 2 + (x[20 + gene] - SHIFT) ** 2
        first, second = first + x[gene], second + x[20 + gene]
    return 100 * (1 - squares / 40 / (EDGE + SHIFT) ** 2), first, second


def speed():
    from benchmarks.variety import with_pyribs

    count, task = 540_000, ("sphere", 40, 50)
    runs = {
        "pyribs CMA-MAE": lambda: with_pyribs.run(*task, count // 4, 1)[2] * 4,
        "default": lambda: fill(*task, count, 1)[2],
        "pyribs MAP-Elites": lambda: with_pyribs.run(*task, count, 1, "MAP-Elites")[2],
        "MAPElites()": lambda: fill(*task, 10 * count, 1, compiled_sphere, gm.MAPElites())[2] / 10,
        "MAPElites(540)": lambda: (
            fill(*task, 10 * count, 1, compiled_sphere, gm.MAPElites(540))[2] / 10
        ),
    }
    seconds = [[run() for run in runs.values()] for _ in range(3)]
    for name, least in zip(runs, np.min(seconds, axis=0), strict=True):
        print(f"{name}: {count / least:,.0f} a second")


def optima():
    from benchmarks.variety.niching import peak_ratio

    for number in range(1, 21):
        shares, seeds = ((0.5, 1.0), (21, 22)) if number <= 13 else ((1.0,), (21,))
        ratios = [np.mean([peak_ratio(number, seed, share) for seed in seeds]) for share in shares]
        print(number, *(f"{ratio:.3f}" for ratio in ratios), sep=" | ", flush=True)


def fronts():
    from benchmarks.variety.fronts import PROBLEMS, with_gamete, with_pymoo

    for method in "MOEAD", "SMSEMOA":
        for name in PROBLEMS:
            theirs = [
                with_pymoo(method, name, seed) for seed in range(1, 2 if method == "MOEAD" else 6)
            ]
            ours = [with_gamete(method, name, seed) for seed in range(1, 12)]
            print(method, name, *(np.median(runs, axis=0).round(4) for runs in (theirs, ours)))
    for name in "zdt1", "dtlz2":
        print(name, [round(with_gamete("SMSEMOA", name, 1, size)[1], 3) for size in (50, 200, 800)])


for part in sys.argv[1:] or ("published", "archives", "speed", "optima", "fronts"):
    globals()[part]()
