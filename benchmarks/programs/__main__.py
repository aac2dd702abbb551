"""Prints the table of docs/benchmarks/programs.md: python -m benchmarks.programs [SEEDS]."""

import sys
import time

import numpy as np

import gamete as gm
from benchmarks.programs import with_deap
from benchmarks.programs.problems import PROBLEMS


def with_gamete(problem, seed, evaluations):
    optimize = gm.maximize if problem.sign > 0 else gm.minimize
    r = optimize(problem.fitness, problem.space, max_evals=int(evaluations), seed=seed)
    return r.value, r.evaluations, len(r.best)


def timed(run, *arguments):
    started = time.process_time()
    return *run(*arguments), time.process_time() - started


def table_row(name, deap, own):
    """Each of `deap` and `own` has a value, evaluations, a size and seconds for each seed."""
    problem, both = PROBLEMS[name], np.array([own, deap])
    values, evaluations, sizes, seconds = both.transpose(2, 0, 1)
    solved = (problem.sign * values >= problem.sign * problem.target).sum(axis=1)
    pairs = solved, np.median(values, axis=1), np.median(sizes, axis=1), seconds.mean(axis=1)
    cells = [f"{a:.{n}g} / {b:.{n}g}" for (a, b), n in zip(pairs, (4, 4, 4, 2), strict=True)]
    speed = seconds[1].sum() / seconds[0].sum()
    return f"| {name} | {evaluations[1].mean():,.0f} | {' | '.join(cells)} | {speed:.1f}x |"


def main(seeds=20):
    print("| Problem | Evaluations | Solved | Median best | Its nodes | Seconds | Speed |")
    print("|---|---|---|---|---|---|---|")
    for name, problem in PROBLEMS.items():
        with_gamete(problem, 0, 500)  # Loads the compiled code.
        deap = [timed(with_deap.run, problem, seed) for seed in range(seeds)]
        own = [timed(with_gamete, problem, seed, run[1]) for seed, run in enumerate(deap)]
        print(table_row(name, deap, own), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
