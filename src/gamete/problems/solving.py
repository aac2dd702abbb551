"""Running the best method for a problem."""

from typing import Any, Unpack

from gamete.core import checks
from gamete.problems.problem import Problem
from gamete.run.optimize import maximize, minimize
from gamete.run.results.result import Result
from gamete.run.settings import Keywords
from gamete.run.stopping import new_limits

_BUDGETS = ("max_evals", "max_generations", "max_time", "patience")


def solve(problem: Problem, **keywords: Unpack[Keywords]) -> Result:
    """Solve a problem from `gm.problems` with the method that suits it.

    The keywords are those of `minimize`. Without a budget the run stops when it no longer
    improves, even if a `target` is still unmet.
    """
    if not isinstance(problem, Problem):
        raise TypeError(
            f"problem must be a problem such as gm.problems.load(path), not {checks.shown(problem)}"
        )
    given: Any = {name: value for name, value in keywords.items() if value is not None}
    if not any(name in given for name in _BUDGETS):
        given = {**problem.default_stopping(), **given}
    if problem.dynamic:
        given.setdefault("dynamic", True)
    if "algorithm" not in given:
        limits: Any = {name: given[name] for name in (*_BUDGETS, "target") if name in given}
        new_limits(1.0, **limits)  # A bad budget is refused before a method is planned for it.
        given["algorithm"] = problem.algorithm(given)
    search = minimize if problem.direction == "min" else maximize
    fitness, given = problem.pose(given)
    return search(fitness, problem.space, **given)
