"""Choosing how to call a fitness."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from numba.extending import is_jitted

from gamete.core import checks
from gamete.evaluation.evaluators.compiled import CompiledEvaluator
from gamete.evaluation.evaluators.plain import BatchEvaluator, PlainEvaluator
from gamete.evaluation.queue import Evaluator
from gamete.spaces.rows.layout import Layout
from gamete.spaces.space import Space


class CompiledFitness(ABC):
    """A fitness of Gamete's own, which kernels can call as well as Python."""

    space: Space

    @abstractmethod
    def __call__(self, solution: Any) -> float:
        """The value of a solution, which is checked first."""

    @abstractmethod
    def kernel(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        """An `inline` or `routine` function of (solution, *data), and the data."""


def choose_evaluator(fitness: Any, layout: Layout, batch: bool) -> Evaluator:
    checks.function("the fitness", fitness, "solutions" if batch else "solution")
    if batch:
        return BatchEvaluator(fitness)
    # On any other space the kernel could read out of bounds, so its checked call is used.
    if isinstance(fitness, CompiledFitness) and fitness.space == layout.space:
        return CompiledEvaluator(*fitness.kernel())
    if is_jitted(fitness) and layout.is_numeric and fitness.targetoptions.get("nopython", True):
        return CompiledEvaluator(fitness)
    return PlainEvaluator(fitness)
