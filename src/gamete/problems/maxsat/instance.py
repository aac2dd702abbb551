"""Checking the clauses of a MaxSAT problem."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gamete.core import checks
from gamete.evaluation.evaluators.choice import CompiledFitness
from gamete.jit.arrays import Floats, Ints
from gamete.problems.maxsat.formula import (
    MAX_LITERALS,
    MAX_TOTAL,
    MAX_VARIABLES,
    new_formula,
    weight_and_broken,
    weight_if_feasible,
)
from gamete.problems.memetic.constrained import ConstrainedBits
from gamete.problems.memetic.data import number_array
from gamete.run.settings import Keywords
from gamete.spaces.bits import Bits

Clauses = Iterable[Iterable[int]]


class MaxSatInstance(ConstrainedBits):
    """The data of `MaxSat` and its fitness. The parts of its method are built on this."""

    constraint = "broken_hard_clauses"

    def __init__(
        self,
        soft: Clauses = (),
        weights: ArrayLike | None = None,
        *,
        hard: Clauses = (),
        variables: int | None = None,
    ) -> None:
        most = MAX_VARIABLES
        if variables is not None:
            most = checks.whole("variables", variables, 1, most)
        soft, hard = _clauses("soft", soft, most), _clauses("hard", hard, most)
        given = np.ones(len(soft)) if weights is None else np.zeros(0)
        if weights is not None and (soft or np.size(weights)):
            given = number_array("weights", weights, 0)
        if given.shape != (len(soft),):
            raise ValueError(
                f"weights must have one number for each of the {len(soft):,} soft clauses,"
                f" not the shape {given.shape}"
            )
        literals = np.fromiter(itertools.chain(*soft, *hard), np.int64)
        lengths = np.fromiter(map(len, [*soft, *hard]), np.int64)
        self._set(literals, lengths, np.append(given, np.full(len(hard), np.inf)), variables or 0)

    @classmethod
    def _of_arrays(cls, literals: Ints, lengths: Ints, weights: Floats, variables: int) -> Self:
        problem = cls.__new__(cls)
        problem._set(literals, lengths, weights, variables)
        return problem

    def _set(self, literals: Ints, lengths: Ints, weights: Floats, variables: int) -> None:
        if len(literals) > MAX_LITERALS:
            raise ValueError(f"there are {len(literals):,} literals, and {MAX_LITERALS:,} may be")
        if (total := weights[np.isfinite(weights)].sum()) >= MAX_TOTAL:
            raise ValueError(f"the soft weights must add up to less than 2**53, not {total:.3g}")
        self.space = Bits(max(variables, int(np.abs(literals).max(initial=1))))
        self.formula = new_formula(literals, lengths, weights)

    def __repr__(self) -> str:
        return f"<MaxSat of {self.space.size:,} variables, {len(self.formula.weights):,} clauses>"

    def kernel(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return weight_if_feasible, (self.formula,)

    def measuring_kernel(self) -> Callable[..., Any]:
        return weight_and_broken

    def pose(self, keywords: Keywords) -> tuple[CompiledFitness, Keywords]:
        # No solution can do better than to satisfy every clause that has a literal.
        return super().pose({"target": self.formula.lost_weight, **keywords})


def _clauses(name: str, clauses: Any, most: int) -> list[list[int]]:
    try:
        lists = [list(clause) for clause in clauses]
    except TypeError:
        raise TypeError(
            f"{name} must be a list of clauses such as [[1, -3], [2]], not {checks.shown(clauses)}"
        ) from None
    for index, clause in enumerate(lists):
        for literal in clause:
            is_whole = type(literal) is int or isinstance(literal, np.integer)
            if not (is_whole and 1 <= abs(int(literal)) <= most):
                raise ValueError(
                    f"{name}[{index}] must hold variables from 1 to {most:,} or their negatives,"
                    f" not {checks.shown(literal)}"
                )
    return lists
