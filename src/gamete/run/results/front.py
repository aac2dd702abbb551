"""The trade-off between several objectives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gamete.core import checks, pareto
from gamete.core.goals import Goals
from gamete.jit.arrays import Floats
from gamete.run.results.frames import data_frame, flatten

if TYPE_CHECKING:
    import pandas


class Point(NamedTuple):
    """A solution and its value; with several objectives, a dict of their values."""

    solution: Any
    value: Any


@dataclass(frozen=True, eq=False)
class Front:
    """The feasible solutions that no other evaluated one beats on every objective.

    It has one solution for each point, from the best first objective to the worst, and is thinned
    evenly past 10,000, or sooner for a very long genome. If nothing was feasible, it has only the
    least violating solution.

    Attributes:
        objectives: Each objective's name and direction.
        values: One row a solution and one column an objective, in the fitness's own signs.
        extras: For each solution, the named outputs other than the objectives: constraints' too.
    """

    objectives: dict[str, str]
    solutions: list[Any] = field(repr=False)
    values: Floats
    extras: list[dict[str, Any]] = field(repr=False)

    def __len__(self) -> int:
        return len(self.solutions)

    def __getitem__(self, index: int) -> Point:
        values = dict(zip(self.objectives, self.values[index].tolist(), strict=True))
        return Point(self.solutions[index], values)

    def knee(self) -> Point:
        """The best compromise: the least sum of objectives, each scaled to the front's range.

        With two objectives it is the point furthest beyond the line between the two ends. If none
        lies beyond, it is the point whose worst scaled objective is least.
        """
        cost = self._cost(self.values)
        finite = np.isfinite(cost).all(axis=1)
        if not finite.any():
            return self[0]
        cost = cost[finite] / 2
        shares = (cost - cost.min(axis=0)) / (np.ptp(cost, axis=0) + 5e-324)
        sums = shares.sum(axis=1)
        bulges = sums.min() < sums[shares.argmin(axis=0)].min() - 0.02
        return self[np.flatnonzero(finite)[np.argmin(sums if bulges else shares.max(axis=1))]]

    def hypervolume(self, reference: Sequence[float] | Mapping[str, float] | Floats) -> float:
        """The volume between the front and a poor point, given in the fitness's own signs."""
        given: Any = reference
        if isinstance(reference, Mapping) and reference.keys() == self.objectives.keys():
            given = [reference[name] for name in self.objectives]
        if np.shape(given) != (len(self.objectives),):
            raise ValueError(
                f"reference must have a number for each of {list(self.objectives)},"
                f" not {checks.shown(reference)}"
            )
        corner = np.array([checks.number("reference", number) for number in given])
        return pareto.hypervolume(self._cost(self.values), self._cost(corner))

    def to_frame(self) -> "pandas.DataFrame":
        """One row a solution: its objectives, its genes, and its other outputs."""
        rows = []
        for index, extras in enumerate(self.extras):
            solution, values = self[index]
            outputs = values | extras
            genes = {f"gene.{k}" if k in outputs else k: v for k, v in flatten(solution).items()}
            rows.append(values | genes | extras)
        return data_frame(rows)

    def _cost(self, values: Floats) -> Floats:
        return values * Goals(self.objectives).signs
