"""Problems over bits in which not every solution is allowed."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamete.core.goals import AtMost
from gamete.evaluation.evaluators.choice import CompiledFitness
from gamete.problems.problem import Problem, compiled
from gamete.run.settings import Keywords


class ConstrainedBits(Problem):
    """As a fitness, it gives an infeasible solution the worst value, an infinity.

    `solve` works on `measure` instead, so that its result says what is feasible.
    """

    constraint: str  # The name of the second output of `measure`.

    @abstractmethod
    def measuring_kernel(self) -> Callable[..., Any]:
        """The kernel of `measure`, which takes the same data as the other."""

    def measure(self, solution: Any) -> tuple[float, float]:
        """A solution's value, and its violation, which is 0 if it is feasible."""
        value, violation = compiled(self.measuring_kernel())(
            self.checked(solution), *self.kernel()[1]
        )
        return value, violation

    def pose(self, keywords: Keywords) -> tuple[CompiledFitness, Keywords]:
        return _Measured(self), {"constraints": {self.constraint: AtMost(0)}, **keywords}

    def report(self, solution: Any) -> dict[str, Any]:
        violation = self.measure(solution)[1]
        facts = {"solution": np.flatnonzero(solution).tolist(), "feasible": not violation}
        if violation:
            facts[self.constraint] = int(violation) if violation.is_integer() else violation
        return facts


@dataclass
class _Measured(CompiledFitness):
    problem: ConstrainedBits

    def __post_init__(self) -> None:
        self.space = self.problem.space

    def __call__(self, solution: Any) -> Any:
        return self.problem.measure(solution)

    def kernel(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return self.problem.measuring_kernel(), self.problem.kernel()[1]
