"""pyribs, with the settings of its own examples. It starts at 0, and its genes have no bounds."""

import time

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter, GaussianEmitter
from ribs.schedulers import Scheduler

from benchmarks.variety.tasks import TASKS


def run(name, genes, bins, evaluations, seed, method="CMA-MAE"):
    """The QD score, the coverage, and the processor's seconds."""
    task, start = TASKS[name], np.zeros(genes)
    ranges = [(-task.reach * genes, task.reach * genes)] * 2
    grid = {"solution_dim": genes, "dims": (bins, bins), "ranges": ranges, "seed": seed}
    best = GridArchive(**grid)
    if method == "CMA-MAE":
        archive = GridArchive(**grid, learning_rate=0.01, threshold_min=0)
        rules = {"ranker": "imp", "selection_rule": "mu", "restart_rule": "basic", "batch_size": 36}
        emitters = [
            EvolutionStrategyEmitter(archive, x0=start, sigma0=task.sigma, seed=own, **rules)
            for own in range(15 * seed, 15 * seed + 15)
        ]
        scheduler = Scheduler(archive, emitters, result_archive=best)
    else:
        emitter = GaussianEmitter(best, x0=start, sigma=task.sigma, batch_size=540, seed=seed)
        scheduler = Scheduler(best, [emitter])
    for iteration in range(evaluations // 540):
        if iteration == 1:  # The first compiles.
            began = time.process_time()
        outputs = task.function(scheduler.ask())
        scheduler.tell(outputs[:, 0], outputs[:, 1:])
    values = best.data("objective")
    return float(values.clip(0).sum()), len(values) / bins**2, time.process_time() - began
