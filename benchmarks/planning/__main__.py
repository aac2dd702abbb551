"""Print the default's results beside a tuned annealer's, at 20,000 and 200,000 evaluations.

Run `python -m benchmarks.planning` from the repository's root. The annealer's results are kept in
the file that `--cache` names, since its grid search takes minutes.
"""

import argparse
import json
import math
import statistics
import tempfile
import warnings
from pathlib import Path

import gamete as gm
from benchmarks.planning import held_out_kinds, tuning_kinds
from benchmarks.planning.tuned_annealer import Annealer

BUDGETS, ANNEALER_SEEDS = (20_000, 200_000), 11
SETS = {"held-out": held_out_kinds.KINDS, "tuning": tuning_kinds.KINDS}


def annealer_results(kind, cache):
    """For each budget, the tuned setting and its costs on fresh seeds."""
    known = json.loads(cache.read_text()) if cache.exists() else {}
    if kind.name not in known:
        annealer = Annealer(kind)
        known[kind.name] = [
            (setting, [annealer.run(setting, budget, seed) for seed in range(ANNEALER_SEEDS)])
            for budget, setting in zip(BUDGETS, annealer.tune(BUDGETS), strict=True)
        ]
        cache.write_text(json.dumps(known))
    return known[kind.name]


def default_cost(kind, budget, seed, **keywords):
    # With the cache on, as it is for a plain function, the run is that of a plain function.
    settings = {"constraints": kind.constraints, "cache": True, "progress": False} | keywords
    with warnings.catch_warnings(action="ignore"):
        result = gm.minimize(kind.fitness, kind.space, max_evals=budget, seed=seed, **settings)
    return result.value if result.feasible else math.inf


def share_of_wins(own, others):
    """Of all pairs of runs, with a tie as half."""
    return statistics.mean((a < b) + (a == b) / 2 for a in own for b in others)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--seeds", type=int, default=11)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "annealer.json"))
    options = parser.parse_args()
    print("| Problem | Evaluations | Annealer | Default | Wins | With half | Wins |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for kind in (kind for name in options.sets for kind in SETS[name]):
        for budget, (_, theirs) in zip(BUDGETS, annealer_results(kind, options.cache), strict=True):
            cells = [kind.name, f"{budget:,}", f"{statistics.median(theirs):,.6g}"]
            for given in (budget, budget // 2):
                own = [default_cost(kind, given, seed) for seed in range(options.seeds)]
                cells += f"{statistics.median(own):,.6g}", f"{share_of_wins(own, theirs):.0%}"
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
