"""Where GradientES should take over: python -m benchmarks.weights.handover"""

import numpy as np

import gamete as gm
from benchmarks.weights import problems

MAKERS = (
    *(problems.ellipsoid, problems.spectrum, problems.turned_ellipsoid),
    *(problems.rosenbrock, problems.rastrigin),
)
CASES = (
    *((100, budget, gm.Portfolio()) for budget in (2000, 4000, 10_000)),
    *((110, budget, gm.CMAES()) for budget in (10_000, 120_000)),
    *((genes, 30 * genes, gm.CMAES(diagonal=True)) for genes in (300, 1000)),
)


def loss(make, genes, budget, algorithm):
    problem = make(np.random.default_rng(1), genes)
    keywords = {"initial": [problem.guess], "max_evals": budget, "seed": 1, "progress": False}
    return gm.minimize(problem.loss, gm.Real(-6, 6, genes), algorithm=algorithm, **keywords).value


def main():
    print("| Genes | Evaluations | Other |", *(f"{make.__name__} |" for make in MAKERS))
    print("|--:|--:|---|" + "--:|" * len(MAKERS))
    for genes, budget, other in CASES:
        pairs = [[loss(m, genes, budget, a) for a in (gm.GradientES(), other)] for m in MAKERS]
        cells = (f"{np.log10(own / others):+.1f} |" for own, others in pairs)
        print(f"| {genes:,} | {budget:,} | `{type(other).__name__}` |", *cells, flush=True)


if __name__ == "__main__":
    main()
