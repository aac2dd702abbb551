"""One run of one method on one problem, and its score."""

import contextlib
import time
from dataclasses import replace

import numpy as np

from benchmarks.yardstick.conditions import CONDITIONS
from benchmarks.yardstick.entries import Finished
from benchmarks.yardstick.models import models
from benchmarks.yardstick.problems import bbob, blends, textbook

FAMILIES = {family.__name__: family for family in (blends, bbob, textbook, models)}
TARGETS = np.logspace(2, -8, 51)


def run(entry, family, genes, condition, case, budget):
    """The true error of each evaluation, and the processor time of the whole run."""
    problem, errors, latest = FAMILIES[family](case, genes), [], [np.inf]
    least = problem.function(problem.optimum)

    def true_value(x):
        latest[0] = float(problem.function(x))
        return latest[0]

    met = CONDITIONS[condition](replace(problem, function=true_value), np.random.default_rng(case))

    def function(x):
        latest[0] = np.inf
        value = met.function(x)
        errors.append(latest[0] - least)
        if len(errors) >= budget or errors[-1] <= TARGETS[-1]:
            raise Finished
        return value

    started = time.process_time()
    with contextlib.suppress(Finished), np.errstate(all="ignore"):
        entry(replace(met, function=function), budget, 1 + case)
    return np.array(errors), time.process_time() - started


def share(errors, budget):
    """The share of the targets that the first `budget` evaluations reached."""
    return (np.fmin.reduce(errors[:budget]) <= TARGETS).mean()
