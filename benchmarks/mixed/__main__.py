"""Print the ranks at some budgets, and with --rounds the rounds that 16 workers need.

Run `python -m benchmarks.mixed --peers-cache peers.json` from the repository's root.
"""

import argparse
import statistics
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.mixed.design_tasks import DESIGN_TASKS
from benchmarks.mixed.peers import PEERS
from benchmarks.mixed.problem import Problem, Trace, standing_at, time_to
from benchmarks.mixed.traces import PeerTraces
from benchmarks.mixed.tuned import TUNED
from benchmarks.mixed.tuning_tasks import TUNING_TASKS
from benchmarks.mixed.with_gamete import alone, together

GROUPS = {"held-out": [*TUNING_TASKS, *DESIGN_TASKS], "tuned": TUNED}
MIDDLE, WORKERS = 200, 16


class Contest:
    def __init__(self, seeds: int, peers: PeerTraces) -> None:
        self._seeds, self._peers = range(1, seeds + 1), peers
        self._own: dict[tuple[str, int], list[Trace]] = {}

    def _traces(self, problem: Problem, budget: int) -> list[Trace]:
        if (problem.name, budget) not in self._own:
            self._own[problem.name, budget] = [alone(problem, budget, s) for s in self._seeds]
        return self._own[problem.name, budget]

    def ranks(self, problem: Problem, budget: int) -> list[float]:
        """Each search's rank among the four, averaged over the seeds. Ties share their ranks."""
        ranks = []
        for seed, own in zip(self._seeds, self._traces(problem, budget), strict=True):
            traces = [own, *(self._peers.get(peer, problem, seed) for peer in PEERS)]
            ends = [standing_at(trace, budget) for trace in traces]
            ranks.append([sorted(ends).index(end) + (ends.count(end) + 1) / 2 for end in ends])
        return np.mean(ranks, axis=0).tolist()

    def rounds(self, problem: Problem) -> list[float]:
        """Median rounds to one worker's median result, alone and together; their ratio; the use."""
        traces = self._traces(problem, MIDDLE)
        goal = statistics.median_high(standing_at(trace, MIDDLE) for trace in traces)
        runs = [together(problem, WORKERS, WORKERS * MIDDLE, goal, seed) for seed in self._seeds]
        one = statistics.median(time_to(trace, goal) for trace in traces)
        many = statistics.median(time_to(trace, goal) for trace, _ in runs)
        return [one, many, many / one, statistics.mean(full for _, full in runs)]


def print_table(
    title: str,
    columns: Sequence[str],
    groups: Sequence[str],
    measure: Callable[[Problem], list[float]],
    average: Callable[..., np.ndarray],
) -> None:
    def print_row(*cells: object) -> None:
        texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
        print("|", " | ".join(texts), "|", flush=True)

    print(f"\n{title}\n")
    print_row("Problem", *columns)
    print_row(*["---"] * (1 + len(columns)))
    for group in filter(GROUPS.get, groups):
        rows = []
        for problem in GROUPS[group]:
            rows.append(measure(problem))
            print_row(f"{problem.name} ({group})", *rows[-1])
        print_row(f"**{average.__name__.title()}, {group}**", *average(rows, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-cache", type=Path, help="a file that keeps the peers' traces")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", choices=GROUPS, help="one group of problems")
    parser.add_argument("--budgets", type=int, nargs="+", default=[50, 300])
    parser.add_argument("--rounds", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # A short run may well end with nothing feasible.
    contest = Contest(options.seeds, PeerTraces(options.peers_cache, max(options.budgets)))
    groups, names = [options.only] if options.only else list(GROUPS), ["Gamete", *PEERS]
    print_table(
        "Mean rank (1 is best)",
        [f"{name}, {budget}" for budget in options.budgets for name in names],
        groups,
        lambda problem: [r for budget in options.budgets for r in contest.ranks(problem, budget)],
        np.mean,
    )
    if not options.rounds:
        return
    title = f"Rounds to the median result of one worker in {MIDDLE} evaluations"
    columns = ["1 worker", f"{WORKERS} workers", "Ratio", "Share of places used"]
    print_table(title, columns, groups, contest.rounds, np.median)


if __name__ == "__main__":
    main()
