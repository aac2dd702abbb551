"""The relative regret of a search's answer: 1 for a typical random solution, and 0 for the best."""

import math
import statistics
from functools import cached_property
from typing import Any

import numpy as np

from benchmarks.mixed.peers import random_search
from benchmarks.mixed.problem import Problem

FLOOR = 1e-6  # Further digits on one smooth problem must not outweigh the other problems.


class Yardstick:
    """A problem with its best known value."""

    def __init__(self, problem: Problem, best: float) -> None:
        self.problem, self.best = problem, best

    @cached_property
    def span(self) -> float:
        """How far the median of feasible random solutions is above the best."""
        outputs = []

        def evaluate(solution: dict[str, Any]) -> None:
            outputs.append(self.problem.function(solution))

        random_search(self.problem, evaluate, 2000, seed=0)
        feasible = [value for value, *excesses in outputs if max(excesses, default=0) <= 0]
        return statistics.median(feasible) - self.best

    def log_regret(self, solution: dict[str, Any]) -> float:
        """Judged without noise. An infeasible or worse than typical solution counts as typical."""
        value, *excesses = self.problem.function(solution)
        regret = (value - self.best) / self.span if max(excesses, default=0) <= 0 else 1
        return math.log10(min(max(regret, FLOOR), 1))


class Experiment:
    """Evaluates with normal noise on the objective, whose deviation is a share of the span."""

    def __init__(self, yardstick: Yardstick, noise: float, seed: int) -> None:
        self._yardstick, self._deviation = yardstick, noise * yardstick.span
        self._rng = np.random.default_rng([seed, 2])
        self._seen: list[tuple[bool, float, dict[str, Any]]] = []

    def __call__(self, solution: dict[str, Any]) -> tuple[float, ...]:
        value, *excesses = map(float, self._yardstick.problem.function(solution))
        value += self._deviation * self._rng.normal()
        self._seen.append((max(excesses, default=0) > 0, value, solution))
        return value, *excesses

    def best_seen(self, budget: int) -> dict[str, Any]:
        """The answer of a search that takes its best feasible trial, as the peers do."""
        return min(self._seen[:budget], key=lambda seen: seen[:2])[2]
