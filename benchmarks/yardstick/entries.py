"""The methods that are compared. Each calls a problem's function until that raises `Finished`."""

import math
from functools import partial

import numpy as np
from scipy import optimize

import gamete as gm


class Finished(Exception):
    """The budget is spent, or the last target is reached."""


def with_gamete(algorithm, problem, budget, seed):
    space = gm.Real(problem.low, problem.high)
    keywords = {"initial": None if problem.guess is None else [problem.guess], "progress": False}
    try:
        gm.minimize(
            problem.function, space, algorithm=algorithm, max_evals=budget, seed=seed, **keywords
        )
    except gm.EvaluationError as error:
        raise error.__cause__ from None


class Scaled:
    """A problem for a peer: in units of a tenth of each range, with the worst value for a failure.

    With wide bounds the units stay those of the narrow ones, which Gamete is not told.
    """

    def __init__(self, problem, seed):
        self._problem, self._rng, self._worst = problem, np.random.default_rng(seed), 0.0
        self._unit = (problem.high - problem.low) / 10 if problem.unit is None else problem.unit
        self.low, self.high = problem.low / self._unit, problem.high / self._unit
        self.step = 2 if problem.guess is None else 1

    def start(self):
        if self._problem.guess is None:
            return self._rng.uniform(self.low + 1, self.high - 1)
        return self._problem.guess / self._unit

    def __call__(self, x):
        value = self._problem.function(np.asarray(x) * self._unit)
        if not math.isfinite(value):
            return self._worst
        self._worst = max(self._worst, value)
        return value


def with_pycma(surrogate, problem, budget, seed):
    import cma

    scaled = Scaled(problem, seed)
    # BBOB's functions are defined everywhere, and pycma is run on them as its authors run it.
    is_bbob = (scaled.low == -5).all() and (scaled.high == 5).all()
    options = {"seed": seed, "verbose": -9} | (
        {} if is_bbob else {"bounds": [scaled.low, scaled.high]}
    )
    if surrogate:
        cma.fmin_lq_surr2(scaled, scaled.start, scaled.step, options, restarts=9)
    else:
        cma.fmin2(scaled, scaled.start, scaled.step, options, restarts=9, bipop=True)


def with_scipy(problem, budget, seed):
    """L-BFGS-B, again and again: from the start, and then from a step away from a new one."""
    scaled, rng = Scaled(problem, seed), np.random.default_rng([seed, 1])
    start, bounds = scaled.start(), optimize.Bounds(scaled.low, scaled.high)
    while True:
        optimize.minimize(scaled, start, method="L-BFGS-B", bounds=bounds, tol=1e-14)
        start = (scaled.start() + rng.normal(size=len(start))).clip(scaled.low, scaled.high)


ENTRIES = {
    "default": partial(with_gamete, None),
    "CMAES": partial(with_gamete, gm.CMAES()),
    "DE": partial(with_gamete, gm.DE()),
    "lq-CMA-ES": partial(with_pycma, True),
    "BIPOP-CMA-ES": partial(with_pycma, False),
    "L-BFGS-B": with_scipy,
}
#: These do not plan for their budget, so the start of a long run is a short run.
ANYTIME = {"CMAES", "lq-CMA-ES", "BIPOP-CMA-ES", "L-BFGS-B"}
