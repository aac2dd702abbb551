"""Gamete's default, with one worker and with many."""

from typing import Any

import numpy as np

import gamete as gm
from benchmarks.mixed.problem import Problem, Recorder, Standing, Trace


def optimize(fitness: Any, problem: Problem, **keywords: Any) -> gm.Result:
    limits = {f"excess{index}": gm.AtMost(0) for index in range(problem.constraints)}
    goals = {"objectives": {"value": "min"}} | ({"constraints": limits} if limits else {})
    return gm.optimize(fitness, problem.space, progress=False, **goals, **keywords)


def alone(problem: Problem, budget: int, seed: int) -> Trace:
    evaluate = Recorder(problem)
    optimize(evaluate, problem, max_evals=budget, seed=seed)
    return evaluate.trace


def together(
    problem: Problem, workers: int, budget: int, goal: Standing, seed: int
) -> tuple[Trace, float]:
    """The trace in rounds of `workers` evaluations, and the share of their places that was used."""
    evaluate = Recorder(problem)
    round_of = [0]  # By evaluation, from 1.

    def evaluate_batch(columns: dict[str, Any]) -> Any:
        rows = list(zip(*columns.values(), strict=True))
        first = round_of[-1] + 1
        round_of.extend(first + place // workers for place in range(len(rows)))
        solutions = ({n: v for n, v in zip(columns, r, strict=True) if v is not None} for r in rows)
        outputs = np.array([evaluate(solution) for solution in solutions])
        return outputs if problem.constraints else outputs[:, 0]

    def arrived(view: object) -> bool:
        return bool(evaluate.trace) and evaluate.trace[-1][1:] <= goal

    # The cache is on, as it is for a plain function that workers evaluate.
    settings = {"batch": True, "cache": True, "concurrency": workers, "callback": arrived}
    optimize(evaluate_batch, problem, max_evals=budget, seed=seed, **settings)
    trace = [(round_of[when], infeasible, figure) for when, infeasible, figure in evaluate.trace]
    return trace, evaluate.evaluations / (workers * round_of[-1])
