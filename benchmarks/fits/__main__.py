"""Evaluations needed for a fit: python -m benchmarks.fits

A run has the fit when its true sum of squares is within 0.1% of the best. SciPy's finite
differences count as evaluations.
"""

import argparse
import math

import numpy as np

from benchmarks.fits.problems import HELD_OUT, TUNED
from benchmarks.fits.runs import CONDITIONS, best_sum, run, with_gamete, with_scipy

FAMILIES = {"held-out": HELD_OUT, "tuned": TUNED}


def needed(method, make, condition, case, budget):
    fit = make(np.random.default_rng(case))
    goal = 1.001 * best_sum(fit) + 1e-8
    sums = run(method, fit, condition, case, budget, goal)
    return len(sums) if sums[-1] <= goal else math.inf


def summary(counts):
    """Of rows of Gamete's and SciPy's counts: the fits found, and the ratio where both have one."""
    ratios = np.divide(*counts[np.isfinite(counts).all(axis=1)].T)
    cells = [f"{found} of {len(counts)}" for found in np.isfinite(counts).sum(axis=0)]
    if len(ratios):
        cells += [f"{np.exp(np.log(ratios).mean()):.2f}", f"{(ratios > 1).sum()}"]
    return " | ".join(cells) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--family", choices=FAMILIES, default="held-out")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--cases", type=int, default=6)
    parser.add_argument("--budget", type=int, default=2000)
    parser.add_argument("--each", action="store_true", help="also print each model's counts")
    options = parser.parse_args()
    print("| Condition | Gamete's fits | SciPy's fits | Ratio of evaluations | Gamete slower |")
    print("|---|--:|--:|--:|--:|")
    for condition in options.conditions:
        tables = []
        for name, make in FAMILIES[options.family].items():
            arguments = [(make, condition, case, options.budget) for case in range(options.cases)]
            tables.append([[needed(m, *a) for m in (with_gamete, with_scipy)] for a in arguments])
            if options.each:
                print(f"| {name} |", *(f"{a:g}/{b:g}" for a, b in tables[-1]), "|")
        print(f"| {condition} |", summary(np.concatenate(tables)), flush=True)


if __name__ == "__main__":
    main()
