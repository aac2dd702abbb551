"""Evaluations needed on real genes: python -m benchmarks.yardstick

The score is the share of COCO's 51 targets, from 1e2 down to 1e-8 above the least value, that a
run has reached.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np

from benchmarks.yardstick.conditions import CONDITIONS
from benchmarks.yardstick.entries import ANYTIME, ENTRIES
from benchmarks.yardstick.runs import FAMILIES, run, share


def kept_run(folder, entry, *case):
    """A run, which is read from the folder if it was made before."""
    path = folder and folder / f"{'_'.join(map(str, [entry, *case]))}.npz"
    if path and path.exists():
        with np.load(path) as kept:
            return kept["errors"], float(kept["seconds"])
    errors, seconds = run(ENTRIES[entry], *case)
    if path:
        folder.mkdir(exist_ok=True, parents=True)
        np.savez(path, errors=errors, seconds=seconds)
    return errors, seconds


def measure(options, entry, condition):
    """The share for each case and budget, and the seconds of an evaluation in the longest runs."""
    shares, seconds, evaluations = np.zeros((options.cases, len(options.budgets))), 0.0, 0
    for case in range(options.cases):
        arguments = options.keep, entry, options.family, options.genes, condition, case
        longest, spent = kept_run(*arguments, max(options.budgets))
        seconds, evaluations = seconds + spent, evaluations + len(longest)
        for column, budget in enumerate(options.budgets):
            is_prefix = entry in ANYTIME or budget == max(options.budgets)
            errors = longest if is_prefix else kept_run(*arguments, budget)[0]
            shares[case, column] = share(errors, budget)
    return shares, seconds / evaluations


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", nargs="+", choices=ENTRIES, default=["default", "lq-CMA-ES"])
    parser.add_argument("--family", choices=FAMILIES, default="models")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--genes", type=int, default=10)
    parser.add_argument("--cases", type=int, default=24)
    parser.add_argument("--budgets", type=int, nargs="+", default=[250, 500, 1000])
    parser.add_argument("--keep", type=Path, help="a folder in which runs are kept and looked up")
    parser.add_argument("--each", action="store_true", help="also print each case")
    options = parser.parse_args()
    print("| Condition | Method |", *(f"{budget:,} |" for budget in options.budgets), "µs each |")
    print("|---|---|" + "--:|" * (len(options.budgets) + 1))
    for condition, entry in itertools.product(options.conditions, options.entries):
        shares, seconds = measure(options, entry, condition)
        cells = (f"{value:.3f} |" for value in shares.mean(axis=0))
        print(f"| {condition} | {entry} |", *cells, f"{1e6 * seconds:.0f} |", flush=True)
        for case, row in enumerate(shares if options.each else []):
            print(f"| | case {case} |", *(f"{value:.2f} |" for value in row), "|")


if __name__ == "__main__":
    main()
