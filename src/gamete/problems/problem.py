"""What every ready-made problem provides."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from gamete.algorithms.protocol.search import Algorithm
from gamete.core import checks
from gamete.evaluation.evaluators.choice import CompiledFitness
from gamete.jit.kernels import kernel
from gamete.run.settings import Keywords


class Problem(CompiledFitness):
    """A fitness function that knows its space, its direction and the best way to search it.

    A subclass sets `space` and writes `kernel`. The other methods have defaults.
    """

    direction: Literal["min", "max"] = "min"
    dynamic = False  # Whether the fitness changes over time.
    unit: str | None = None  # Of its value, such as "km".

    def __call__(self, solution: Any) -> float:
        """The value of a solution. Raises ValueError if it is not in the space."""
        function, data = self.kernel()
        return float(compiled(function)(self.checked(solution), *data))

    def checked(self, solution: Any) -> Any:
        """A solution as kernels receive it. Raises ValueError if it is not in the space."""
        try:
            self.space.pack(solution)
        except ValueError as error:
            raise ValueError(f"this is not a solution of {self.space}: {error}") from None
        return np.array(solution, self.space.received_as, order="C")

    def algorithm(self, limits: Keywords) -> Algorithm | None:
        """The best method for a run with these keywords, or None for Gamete's default."""
        return None

    def pose(self, keywords: Keywords) -> tuple[CompiledFitness, Keywords]:
        """The fitness that `solve` runs, and its keywords with any constraints or bound added."""
        return self, keywords

    def default_stopping(self) -> Keywords:
        """When `solve` stops if it is given no budget."""
        return {"patience": 200}

    def report(self, solution: Any) -> dict[str, Any]:
        """What `gamete solve` prints of a solution, as plain data. It includes "solution"."""
        return {"solution": np.asarray(solution).tolist()}

    def describe(self, solution: Any) -> str:
        """The same for a person to read."""
        return "\n".join(f"{name}: {value}" for name, value in self.report(solution).items())

    def writer(self, path: Path) -> Callable[[Any], None]:
        """A function that saves a solution in this file. Raises ValueError if there is none."""
        raise ValueError("only a tour can be saved as a file: use --json")


def require_problem(problem: object, kind: type[Problem], argument: str = "problem") -> None:
    """Refuse to build a part, such as a local search, on another kind of problem."""
    if not isinstance(problem, kind):
        name = kind.__name__.removesuffix("Instance")
        raise TypeError(f"{argument} must be a gm.problems.{name}, not {checks.shown(problem)}")


def require_space(part: object, problem: Problem, space: object) -> None:
    """Refuse to let a part that is built on a problem work on another space."""
    if space != problem.space:
        raise TypeError(f"{type(part).__name__} serves its problem's {problem.space}, not {space}")


@cache
def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """A problem's kernel, for Python to call."""
    return kernel(function)
