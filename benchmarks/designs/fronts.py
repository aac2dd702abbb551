"""The hypervolume of all feasible evaluations, on both sides, on pymoo's own test problems."""

from statistics import median

import moocore
import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions

import gamete as gm

BUDGET = 10_000
#: pymoo's name, its arguments, and the reference point.
CASES = [
    ("zdt1", {}, [1.1] * 2),
    ("zdt3", {}, [1.1] * 2),
    ("dtlz2", {"n_var": 12, "n_obj": 3}, [1.1] * 3),
    ("dtlz4", {"n_var": 12, "n_obj": 3}, [1.1] * 3),
    ("bnh", {}, [140, 55]),
    ("osy", {}, [0, 80]),
    ("tnk", {}, [1.2] * 2),
    ("dtlz2", {"n_var": 14, "n_obj": 5}, [1.1] * 5),
]


def with_gamete(problem, seed):
    def fitness(rows):
        return np.hstack(problem.evaluate(rows, return_values_of=["F", "G"]))

    gm.optimize(
        fitness,
        gm.Real(problem.xl, problem.xu),
        objectives={f"f{index}": "min" for index in range(problem.n_obj)},
        constraints={f"g{index}": gm.AtMost(0) for index in range(problem.n_ieq_constr)},
        batch=True,
        cache=True,  # As for a plain function; pymoo drops duplicates too.
        max_evals=BUDGET,
        seed=seed,
        progress=False,
    )


def with_pymoo(problem, seed):
    if problem.n_obj <= 3:
        minimize(problem, NSGA2(), ("n_eval", 2 * BUDGET), seed=seed)
    else:
        directions = get_reference_directions("das-dennis", problem.n_obj, n_partitions=6)
        minimize(problem, NSGA3(directions), ("n_eval", BUDGET), seed=seed)


def hypervolume(run, name, arguments, reference, seed):
    problem, seen = get_problem(name, **arguments), []

    def keep_feasible(_, out):
        seen.append(out["F"][(out["G"] <= 0).all(axis=1)] if problem.n_ieq_constr else out["F"])

    problem.callback = keep_feasible
    run(problem, seed)
    return moocore.hypervolume(moocore.filter_dominated(np.concatenate(seen)), ref=reference)


def rows(seeds):
    yield "Problem", "Objectives", f"Gamete, {BUDGET:,}", "pymoo", "pymoo's run"
    for case in CASES:
        objectives = len(case[2])
        volumes = (
            median(hypervolume(run, *case, s) for s in seeds) for run in (with_gamete, with_pymoo)
        )
        peer = f"NSGA-II, {2 * BUDGET:,}" if objectives <= 3 else f"NSGA-III, {BUDGET:,}"
        yield case[0].upper(), str(objectives), *volumes, peer
