"""Losses on thousands of genes: python -m benchmarks.weights

The peer is the usual evolution strategy for networks: mirrored samples, ranks and Adam. For each
problem it gets the best of twelve pairs of a radius and a learning rate. Gamete is not tuned.
"""

import argparse
import itertools

import numpy as np

import gamete as gm
from benchmarks.weights.problems import HELD_OUT, TUNED

PROBLEMS = {problem.__name__: problem for problem in (*TUNED, *HELD_OUT)}
#: In units of the guess's spread.
RADII, RATES = (0.2, 2), (0.02, 0.05, 0.15, 0.3, 0.6, 1.2)
PAIRS = 25


def with_adam(problem, budget, seed, radius, rate):
    """The loss of the mean after half of the budget, and after all of it."""
    rng, function = np.random.default_rng(seed), problem.measured or problem.loss
    x, spread, first, second, losses = problem.guess.copy(), problem.guess.std(), 0, 0, []
    for step in range(1, budget // (2 * PAIRS) + 1):
        noise = rng.standard_normal((PAIRS, len(x)), np.float32)
        values = [function(x + side * radius * spread * row) for side in (1, -1) for row in noise]
        slope = np.subtract(*np.argsort(np.argsort(values)).reshape(2, PAIRS)) @ noise
        first, second = 0.9 * first + 0.1 * slope, 0.999 * second + 0.001 * slope**2
        x -= rate * spread * first / (1 - 0.9**step) / np.sqrt(second / (1 - 0.999**step) + 1e-12)
        losses.append(problem.loss(x))
    if not problem.measured:
        losses = np.minimum.accumulate(losses)
    return losses[len(losses) // 2 - 1], losses[-1]


def with_gamete(problem, budget, seed, algorithm=None):
    space = gm.Real(-100, 100, shape=len(problem.guess))
    keywords = {"initial": [problem.guess], "noisy": bool(problem.measured), "progress": False}
    function = problem.measured or problem.loss
    r = gm.minimize(function, space, algorithm=algorithm, max_evals=budget, seed=seed, **keywords)
    return problem.loss(r.best)


def compare(make, budget, seeds):
    def median(method, *arguments):
        runs = [
            method(make(np.random.default_rng(s)), *arguments[:1], s, *arguments[1:]) for s in seeds
        ]
        return np.median(runs, axis=0)

    def trial(setting):
        return with_adam(make(np.random.default_rng(0)), budget, 0, *setting)[1]

    peer = median(with_adam, budget, *min(itertools.product(RADII, RATES), key=trial))
    return (*peer, median(with_gamete, budget // 2), median(with_gamete, budget))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--budget", type=int, default=10_000)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print("| Problem | Adam, half | Adam | Gamete, half | Gamete |\n|---|--:|--:|--:|--:|")
    for name in options.problems:
        losses = compare(PROBLEMS[name], options.budget, range(1, options.seeds + 1))
        print(f"| {name} |", *(f"{loss:.2g} |" for loss in losses), flush=True)


if __name__ == "__main__":
    main()
