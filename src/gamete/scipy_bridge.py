"""Gamete as a method of `scipy.optimize.minimize`."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, OptimizeResult, OptimizeWarning

from gamete.core import checks
from gamete.core.goals import AtLeast, AtMost, Between, Constraint, Equal
from gamete.jit.arrays import Floats
from gamete.run.optimize import minimize
from gamete.run.results.view import GenerationView
from gamete.run.settings import Keywords
from gamete.run.unknown_names import refuse_unknown
from gamete.spaces.numbers import Real

_RENAMED = {
    "maxfev": "max_evals",
    "maxfun": "max_evals",
    "maxiter": "max_generations",
    "disp": "progress",
}
#: What SciPy's own methods take for their derivatives, tolerances, first steps and printing.
_UNUSED = (
    *("jac", "hess", "hessp", "eps", "finite_diff_rel_step", "maxcor", "maxls", "norm"),
    *("tol", "ftol", "xtol", "gtol", "fatol", "xatol", "xrtol", "catol", "barrier_tol"),
    *("adaptive", "direc", "initial_simplex", "rhobeg", "iprint", "verbose", "return_all"),
)
_KEPT = [name for name in Keywords.__annotations__ if name not in ("batch", "initial")]
_EQUALITY = 1e-6


def scipy_method(
    fun: Callable[..., Any],
    x0: Floats,
    args: tuple[Any, ...] = (),
    *,
    bounds: Any = None,
    constraints: Any = (),
    callback: Callable[..., Any] | None = None,
    **options: Any,
) -> OptimizeResult:
    """A global search: `scipy.optimize.minimize(f, x0, method=gm.scipy_method, bounds=...)`.

    Args:
        bounds: As for SciPy. Where one is missing, the search goes out from `x0` by its size.
        constraints: In any of SciPy's forms. An equality holds within 1e-6.
        callback: Called after each generation, as SciPy calls it. `StopIteration` ends the run.
        **options: `maxfev`, `maxiter`, `disp`, and the keywords of `gm.minimize` but for `batch`
            and `initial`. Derivatives, tolerances and the other options of SciPy's own methods are
            not used, and give a warning.

    Returns:
        `x`, `fun`, `nfev`, `nit`, `maxcv`, `success`, `status` and `message`, with Gamete's own
            result as `gamete`. It is a success unless it is infeasible or the callback ended it.
    """
    keywords = _keywords(options)
    space = _box(bounds, len(x0))
    start = np.clip(x0, space.low, space.high)
    if (start != x0).any():
        warnings.warn("x0 is outside the bounds, and was moved in", OptimizeWarning, stacklevel=3)
    measures, limits = _constraints(constraints, start)

    def fitness(x: Floats) -> Any:
        measured = [value for measure in measures for value in np.ravel(measure(x.copy()))]
        value = np.asarray(fun(x, *args)).item()
        return [value, *measured] if measured else value

    watcher = _watcher(callback) if callback else None
    r = minimize(fitness, space, initial=[start], constraints=limits, callback=watcher, **keywords)
    status = 2 if not r.feasible else 99 if r.stop_reason == "callback" else 0
    return OptimizeResult(
        x=r.best,
        fun=r.value,
        nfev=r.evaluations,
        nit=r.generations,
        maxcv=max(r.violations.values(), default=0.0),
        success=status == 0,
        status=status,
        message=f"Stopped by {r.stop_reason}" + ("" if r.feasible else ", with nothing feasible"),
        gamete=r,
    )


def _keywords(options: dict[str, Any]) -> dict[str, Any]:
    refuse_unknown([name for name in options if name not in _UNUSED], [*_RENAMED, *_KEPT], "option")
    keywords: dict[str, Any] = {}
    given_as: dict[str, str] = {}
    for name, value in options.items():
        if value is None or (name in _RENAMED and value == math.inf):
            continue
        if name in _UNUSED:
            warnings.warn(f"gm.scipy_method does not use {name}", OptimizeWarning, stacklevel=4)
            continue
        ours = _RENAMED.get(name, name)
        if given_as.setdefault(ours, name) != name:
            raise TypeError(
                f"the options {given_as[ours]!r} and {name!r} are one setting: give only one"
            )
        if name == "disp":
            value = bool(value)
        elif name in _RENAMED:
            value = int(checks.number(name, value, 0))  # Often written as 1e3.
        keywords[ours] = value
    return keywords


def _box(bounds: Any, size: int) -> Real:
    bounds = Bounds() if bounds is None else bounds
    try:
        pairs = np.c_[bounds.lb, bounds.ub] if isinstance(bounds, Bounds) else bounds
        ends = np.broadcast_to(np.array(list(pairs), np.float64), (size, 2))
    except (TypeError, ValueError):
        wanted = f"bounds must be a (low, high) for each of the {size} variables"
        raise ValueError(f"{wanted}, not {checks.shown(bounds)}") from None
    return Real(*np.where(np.isnan(ends), [-np.inf, np.inf], ends).T)  # None has become NaN.


def _constraints(given: Any, x: Floats) -> tuple[list[Any], dict[str, Constraint]]:
    """Functions of a solution, and a limit for each number that they return."""
    measures: list[Any] = []
    limits: dict[str, Constraint] = {}
    is_list = isinstance(given, Iterable) and not isinstance(given, Mapping)
    for index, one in enumerate([] if given is None else given if is_list else [given]):
        measure, lows, highs = _standard(one)
        measures.append(measure)
        _, lows, highs = np.broadcast_arrays(np.ravel(measure(x.copy())), lows, highs)
        for row, (low, high) in enumerate(zip(lows, highs, strict=True)):
            limits[f"constraints[{index}][{row}]"] = _limit(float(low), float(high))
    return measures, limits


def _standard(given: Any) -> tuple[Callable[[Floats], Any], Any, Any]:
    if isinstance(given, Mapping):
        kind = checks.one_of("a constraint's type", str(given.get("type")).lower(), ("eq", "ineq"))
        return lambda x: given["fun"](x, *given.get("args", ())), 0, 0 if kind == "eq" else np.inf
    if np.any(given.keep_feasible):
        raise ValueError("keep_feasible=True is not supported: give a test as the option 'valid'")
    return given.A.dot if isinstance(given, LinearConstraint) else given.fun, given.lb, given.ub


def _limit(low: float, high: float) -> Constraint:
    if low == high:
        return Equal(low, _EQUALITY)
    if low == -np.inf:
        return AtMost(min(high, np.finfo(float).max))
    return AtLeast(low) if high == np.inf else Between(low, high)


def _watcher(callback: Callable[..., Any]) -> Callable[[GenerationView], bool]:
    takes_result = set(inspect.signature(callback).parameters) == {"intermediate_result"}

    def watch(view: GenerationView) -> bool:
        try:
            if view.best is not None and takes_result:
                so_far = {"nfev": view.evaluations, "nit": view.generation}
                callback(intermediate_result=OptimizeResult(x=view.best, fun=view.value, **so_far))
            elif view.best is not None:
                callback(view.best)
        except StopIteration:
            return True
        return False

    return watch
