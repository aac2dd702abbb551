"""The CEC 2013 niching suite, from `ioh`, at its own budgets."""

import ioh
import numpy as np

import gamete as gm

GENES = [1, 1, 1, 2, 2, 2, 2, 3, 3, 2, 2, 2, 2, 3, 3, 5, 5, 10, 10, 20]
BUDGETS = [50_000] * 5 + [200_000] * 2 + [400_000] * 2 + [200_000] * 4 + [400_000] * 7
ACCURACY = 1e-4


def peak_ratio(number, seed, share=1.0):
    """The share of the global optima that `r.optima` lists, counted by the suite's own rule."""
    problem = ioh.get_problem(1100 + number, 1, GENES[number - 1], ioh.ProblemClass.CEC2013)
    r = gm.maximize(
        lambda rows: problem(rows.tolist()),
        gm.Real(problem.bounds.lb, problem.bounds.ub),
        optima=True,
        batch=True,
        max_evals=int(share * BUDGETS[number - 1]),
        seed=seed,
    )
    peaks = []
    for x, value in r.optima:
        is_apart = all(np.linalg.norm(x - peak) > problem.rho for peak in peaks)
        if value >= problem.optimum.y - ACCURACY and is_apart:
            peaks.append(x)
    return min(1, len(peaks) / len(problem.optima))
