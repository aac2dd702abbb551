"""The other searches, each with its default settings. All know which genes are logarithmic."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import gamete as gm
from benchmarks.mixed.problem import Problem, Recorder


def _solution(problem: Problem, pick: Callable[[str, Any], Any]) -> dict[str, Any]:
    """Ask `pick` for each gene that applies, given those before it."""
    solution: dict[str, Any] = {}
    for name, gene in problem.space.items():
        needs = {on: v if isinstance(v, list | tuple) else [v] for on, v in gene.when.items()}
        if all(on in solution and solution[on] in values for on, values in needs.items()):
            solution[name] = pick(name, gene)
    return solution


def _axis(gene: Any) -> tuple[float, float, Callable[[Any], Any]]:
    """The range to search evenly, whose ends are ints if it is discrete, and a point's value."""
    if isinstance(gene, gm.Choice):
        return 0, gene.count - 1, lambda index: gene.items.values[index]
    low, high = gene.low.item(), gene.high.item()
    kind = round if isinstance(gene, gm.Integer) else float
    if step := getattr(gene, "step", None):
        return 0, int((high - low) / step + 1e-9), lambda index: round(low + index * step, 12)
    if gene.log:
        return math.log(low), math.log(high), lambda at: kind(min(high, max(low, math.exp(at))))
    return low, high, kind


def random_search(problem: Problem, evaluate: Recorder, budget: int, seed: int) -> None:
    rng = np.random.default_rng(seed)

    def pick(name: str, gene: Any) -> Any:
        low, high, value = _axis(gene)
        whole = isinstance(low, int)
        return value(int(rng.integers(low, high + 1)) if whole else rng.uniform(low, high))

    for _ in range(budget):
        evaluate(_solution(problem, pick))


def optuna_tpe(problem: Problem, evaluate: Recorder, budget: int, seed: int) -> None:
    _with_optuna("TPESampler", problem, evaluate, budget, seed)


def optuna_gp(problem: Problem, evaluate: Recorder, budget: int, seed: int) -> None:
    _with_optuna("GPSampler", problem, evaluate, budget, seed)


def _with_optuna(name: str, problem: Problem, evaluate: Recorder, budget: int, seed: int) -> None:
    import optuna

    def objective(trial: optuna.Trial) -> float:
        def pick(name: str, gene: Any) -> Any:
            if isinstance(gene, gm.Choice):
                return trial.suggest_categorical(name, gene.items.values)
            bounds = gene.low.item(), gene.high.item()
            if isinstance(gene, gm.Integer):
                return trial.suggest_int(name, *bounds, log=gene.log)
            return trial.suggest_float(name, *bounds, log=gene.log, step=gene.step)

        value, *excesses = evaluate(_solution(problem, pick))
        for index, excess in enumerate(excesses):
            trial.set_constraint(f"excess{index}", excess)
        return value

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = getattr(optuna.samplers, name)(seed=seed)
    optuna.create_study(sampler=sampler).optimize(objective, n_trials=budget)


def pymoo_mixed(problem: Problem, evaluate: Recorder, budget: int, seed: int) -> None:
    from pymoo.core import variable
    from pymoo.core.mixed import MixedVariableGA
    from pymoo.core.problem import ElementwiseProblem
    from pymoo.optimize import minimize

    variables, values = {}, {}
    for name, gene in problem.space.items():
        low, high, values[name] = _axis(gene)
        if isinstance(gene, gm.Choice):
            variables[name] = variable.Choice(options=list(range(gene.count)))
        else:
            kind = variable.Integer if isinstance(low, int) else variable.Real
            variables[name] = kind(bounds=(low, high))

    class Mixed(ElementwiseProblem):
        def _evaluate(self, x, out, *args, **keywords):
            solution = _solution(problem, lambda name, _: values[name](x[name]))
            out["F"], *excesses = evaluate(solution)
            if excesses:
                out["G"] = excesses

    mixed = Mixed(vars=variables, n_ieq_constr=problem.constraints)
    minimize(mixed, MixedVariableGA(), ("n_evals", budget), seed=seed)


PEERS = {"Optuna TPE": optuna_tpe, "pymoo GA": pymoo_mixed, "Random": random_search}
