"""MOEA/D and SMS-EMOA beside pymoo's, on pymoo's own problems and with each one's defaults."""

import time

import moocore
import numpy as np
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions

import gamete as gm

PROBLEMS = ("zdt1", "zdt3", "dtlz2", "dtlz4")
EVALUATIONS = 20_000


def hypervolume(values):
    return float(moocore.hypervolume(values, ref=np.full(values.shape[1], 1.1)))


def with_pymoo(method, name, seed):
    """The hypervolume of the last population, and the processor's seconds."""
    problem = get_problem(name)
    partitions = 99 if problem.n_obj == 2 else 12
    directions = get_reference_directions("das-dennis", problem.n_obj, n_partitions=partitions)
    algorithm = MOEAD(directions) if method == "MOEAD" else SMSEMOA(100)
    began = time.process_time()
    result = minimize(problem, algorithm, ("n_eval", EVALUATIONS), seed=seed)
    return hypervolume(result.F), time.process_time() - began


def with_gamete(method, name, seed, population=100):
    """The same, and then the hypervolume of `r.front`."""
    problem, last = get_problem(name), {}
    began = time.process_time()
    r = gm.optimize(
        problem.evaluate,
        gm.Real(problem.xl, problem.xu),
        objectives={f"f{index}": "min" for index in range(problem.n_obj)},
        algorithm=getattr(gm, method)(population),
        batch=True,
        max_evals=EVALUATIONS,
        seed=seed,
        callback=lambda view: last.update(values=view.values),
    )
    seconds = time.process_time() - began
    return hypervolume(last["values"]), seconds, hypervolume(r.front.values)
