"""One fit by one method, under one of the conditions that users meet."""

import contextlib
import math
from dataclasses import replace

import numpy as np
from scipy import optimize

import gamete as gm
from benchmarks.yardstick import conditions
from benchmarks.yardstick.entries import Finished
from benchmarks.yardstick.problems import Problem


def rounded(fit, rng):
    """Each residual is printed with six digits."""

    def residuals(x):
        return np.array([float(f"{residual:.6g}") for residual in fit.residuals(x)])

    return replace(fit, residuals=residuals, diff_step=1e-3)


def noisy(fit, rng):
    """Each residual has noise of 1% of the residuals' size. Gamete is not told."""

    def residuals(x):
        true = fit.residuals(x)
        return true + 0.01 * np.sqrt(np.mean(true**2)) * rng.normal(size=len(true))

    return replace(fit, residuals=residuals, diff_step=0.03)


def _as_problem(fit):
    return Problem(fit.residuals, fit.low, fit.high, fit.optimum)


def failing(fit, rng):
    """Calls fail beyond a plane near the optimum. The guess is on the good side."""
    while np.isnan(
        (function := conditions.failing(_as_problem(fit), rng).function)(fit.guess)
    ).all():
        pass
    count = len(fit.residuals(fit.guess))
    return replace(fit, residuals=lambda x: function(x) + np.zeros(count))


def wide(fit, rng):
    widened = conditions.wide(_as_problem(fit), rng)
    return replace(fit, low=widened.low, high=widened.high)


def unguessed(fit, rng):
    return replace(fit, guess=None)


CONDITIONS = {f.__name__: f for f in (conditions.exact, rounded, noisy, failing, wide, unguessed)}


def with_gamete(fit, seed):
    keywords = {"initial": None if fit.guess is None else [fit.guess], "progress": False}
    try:
        gm.least_squares(fit.residuals, gm.Real(fit.low, fit.high), seed=seed, **keywords)
    except gm.EvaluationError as error:
        raise error.__cause__ from None


def with_scipy(fit, seed):
    """`least_squares`. Without a guess, again and again from random starts."""
    rng = np.random.default_rng(seed)
    while True:
        start = rng.uniform(fit.low, fit.high) if fit.guess is None else fit.guess
        with contextlib.suppress(ValueError):  # It refuses residuals that are not finite.
            bounds = fit.low, fit.high
            optimize.least_squares(fit.residuals, start, bounds=bounds, diff_step=fit.diff_step)
        if fit.guess is not None:
            return


def run(method, fit, condition, seed, budget, goal=-math.inf):
    """The least true sum of squares after each evaluation, until the budget or the goal."""
    sums = []

    def true_residuals(x):
        residuals = fit.residuals(x)
        sums[-1:] = [residuals @ residuals]
        return residuals

    met = CONDITIONS[condition](replace(fit, residuals=true_residuals), np.random.default_rng(seed))

    def residuals(x):
        sums.append(math.inf)
        values = met.residuals(x)
        if len(sums) >= budget or sums[-1] <= goal:
            raise Finished
        return values

    sums.clear()  # Of the calls that set the condition up.
    with contextlib.suppress(Finished), np.errstate(all="ignore"):
        method(replace(met, residuals=residuals), seed)
    return np.fmin.accumulate(sums)


def best_sum(fit):
    """The sum of squares of the fit next to the parameters that made the data."""
    tight = dict.fromkeys(["ftol", "xtol", "gtol"], 1e-14)
    bounds = fit.low, fit.high
    return 2 * optimize.least_squares(fit.residuals, fit.optimum, "3-point", bounds, **tight).cost
