"""Print the regret after 30, 60 and 120 evaluations, exact and with noise, beside Optuna's.

Run `python -m benchmarks.mixed.small_budgets --peers-cache peers.json` from the repository's root.
"""

import argparse
import json
import time
import warnings
from pathlib import Path

import numpy as np

from benchmarks.mixed.peers import optuna_gp, optuna_tpe, random_search
from benchmarks.mixed.regret import Experiment, Yardstick
from benchmarks.mixed.small_tasks import SMALL_HELD_OUT, SMALL_TUNED
from benchmarks.mixed.with_gamete import optimize

GROUPS = {"held-out": SMALL_HELD_OUT, "tuned": SMALL_TUNED}
PEERS = {"GPSampler": optuna_gp, "TPE": optuna_tpe, "Random": random_search}
BUDGETS, NOISE = (30, 60, 120), 0.02


def own_run(yardstick: Yardstick, noise: float, seed: int, *, noisy: bool) -> list[float]:
    """The log regret at each budget, and then the processor time of the longest run."""
    regrets = []
    for budget in BUDGETS:
        experiment, start = Experiment(yardstick, noise, seed), time.process_time()
        result = optimize(experiment, yardstick.problem, max_evals=budget, seed=seed, noisy=noisy)
        seconds = time.process_time() - start
        regrets.append(yardstick.log_regret(result.best))
    return [*regrets, seconds]


class PeerRuns:
    """No peer plans for its budget, so one run serves all three. A file can keep the results."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        lines = path.read_text().splitlines() if path and path.exists() else []
        self._runs = dict(map(json.loads, lines))

    def get(self, peer: str, yardstick: Yardstick, noise: float, seed: int) -> list[float]:
        key = f"{peer}/{yardstick.problem.name}/{noise}/{seed}"
        if key not in self._runs:
            experiment, start = Experiment(yardstick, noise, seed), time.process_time()
            PEERS[peer](yardstick.problem, experiment, max(BUDGETS), seed)
            seconds = time.process_time() - start
            regrets = [yardstick.log_regret(experiment.best_seen(budget)) for budget in BUDGETS]
            self._runs[key] = [*regrets, seconds]
            if self._path:
                with self._path.open("a") as file:
                    print(json.dumps([key, self._runs[key]]), file=file)
        return self._runs[key]


def print_table(group: str, noise: float, seeds: range, peers: PeerRuns) -> None:
    def print_row(title: str, cells: list[str]) -> None:
        print("|", " | ".join([title, *cells]), "|", flush=True)

    def regrets(figures: np.ndarray) -> list[str]:
        return [", ".join(f"{regret:.2f}" for regret in search[:-1]) for search in figures]

    own = {"Gamete": False} | ({"Gamete, `noisy=True`": True} if noise else {})
    print(f"\n{group}, noise {noise:.0%}: log10 of the regret at {BUDGETS} evaluations\n")
    print_row("Problem", [*own, *PEERS])
    print_row("---", ["--:"] * (len(own) + len(PEERS)))
    rows = []
    for problem, best in GROUPS[group]:
        yardstick = Yardstick(problem, best)
        runs = [[own_run(yardstick, noise, s, noisy=told) for s in seeds] for told in own.values()]
        runs += [[peers.get(peer, yardstick, noise, seed) for seed in seeds] for peer in PEERS]
        rows.append(np.mean(runs, axis=1))
        print_row(problem.name, regrets(rows[-1]))
    means = np.mean(rows, axis=0)
    print_row("**Mean**", regrets(means))
    print_row("Processor seconds for 120", [f"{seconds:.2f}" for seconds in means[:, -1]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-cache", type=Path, help="a file that keeps the peers' results")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=GROUPS, help="one group of problems")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # A short run may well end with nothing feasible.
    peers = PeerRuns(options.peers_cache)
    for group in [options.only] if options.only else GROUPS:
        for noise in 0, NOISE:
            print_table(group, noise, range(1, options.seeds + 1), peers)


if __name__ == "__main__":
    main()
