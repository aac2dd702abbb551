"""The trade-off between several objectives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gamete.core import checks, pareto
from gamete.core.goals import Goals
from gamete.jit.arrays import Floats
from gamete.run.results.frames import data_frame
from gamete.spaces.rows.layout import Layout

if TYPE_CHECKING:
    import pandas

#: A number for each objective, in their order or by name.
PerObjective = Sequence[float] | Mapping[str, float] | Floats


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
    _layout: Layout = field(repr=False)

    def __len__(self) -> int:
        return len(self.solutions)

    def __getitem__(self, index: int) -> Point:
        values = dict(zip(self.objectives, self.values[index].tolist(), strict=True))
        return Point(self.solutions[index], values)

    def knee(self, weights: PerObjective | None = None) -> Point:
        """The best compromise: the least sum of objectives, each scaled to the front's range.

        With two objectives it is the point furthest beyond the line between the two ends. If none
        lies beyond, it is the point whose worst scaled objective is least.

        Args:
            weights: How much each scaled objective counts, in their order or by name. One that a
                dict leaves out has the weight 1.
        """
        factors = self._weights(weights)
        cost = self._cost(self.values)
        finite = np.isfinite(cost).all(axis=1)
        if not finite.any():
            return self[0]
        cost = cost[finite] / 2
        shares = (cost - cost.min(axis=0)) / (np.ptp(cost, axis=0) + 5e-324)
        sums = shares.sum(axis=1)
        bulges = sums.min() < sums[shares.argmin(axis=0)].min() - 0.02
        losses = (shares * factors).sum(axis=1) if bulges else (shares * factors).max(axis=1)
        return self[np.flatnonzero(finite)[np.argmin(losses)]]

    def hypervolume(self, reference: PerObjective) -> float:
        """The volume between the front and a poor point, given in the fitness's own signs."""
        corner = self._per_objective("reference", reference)
        return pareto.hypervolume(self._cost(self.values), self._cost(corner))

    def to_frame(self) -> "pandas.DataFrame":
        """One row a solution: its objectives, its genes, and its other outputs."""
        from gamete.run.tables.writing import frame_columns

        entries = [
            {"solution": self.solutions[at], "outputs": self[at].value | extras}
            for at, extras in enumerate(self.extras)
        ]
        columns = frame_columns(self._layout, self.objectives, entries)
        return data_frame(dict.fromkeys(self.objectives) | columns)

    def _weights(self, given: PerObjective | None) -> Floats:
        if given is None or isinstance(given, Mapping):
            given = dict.fromkeys(self.objectives, 1.0) | dict(given or {})
        weights = self._per_objective("weights", given)
        if (weights < 0).any() or not 0 < weights.max() < np.inf:
            raise ValueError(f"weights must be 0 or more, and not all 0: {checks.shown(given)}")
        return np.asarray(weights / weights.max())

    def _per_objective(self, name: str, given: PerObjective) -> Floats:
        listed: Any = given
        if isinstance(given, Mapping) and given.keys() == self.objectives.keys():
            listed = [given[objective] for objective in self.objectives]
        if np.shape(listed) != (len(self.objectives),):
            raise ValueError(
                f"{name} must have a number for each of {list(self.objectives)},"
                f" not {checks.shown(given)}"
            )
        return np.array([checks.number(name, number) for number in listed])

    def _cost(self, values: Floats) -> Floats:
        return values * Goals(self.objectives).signs
