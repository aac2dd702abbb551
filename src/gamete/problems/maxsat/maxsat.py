"""Satisfying every hard clause, and soft ones of as much weight as possible."""

from gamete.algorithms.ga import GA
from gamete.operators.crossover import Uniform
from gamete.operators.selection import Random
from gamete.problems.maxsat.instance import MaxSatInstance
from gamete.problems.maxsat.weighting import ClauseWeighting
from gamete.problems.memetic.distinct import Distinct
from gamete.run.settings import Keywords


class MaxSat(MaxSatInstance):
    """Weighted partial MaxSAT. A solution has the truth value of variable v at position v - 1.

    Its value is the weight of the soft clauses that it leaves unsatisfied, or infinity if it breaks
    a hard one. A clause is a list of literals: `[1, -3]` is "variable 1, or not variable 3".

    Args:
        soft: Clauses that should hold.
        weights: One for each of those. Default: 1.
        hard: Clauses that must hold.
        variables: Their number. Default: the highest in any clause.
    """

    def algorithm(self, limits: Keywords) -> GA:
        return GA(
            10,
            selection=Random(),
            crossover=Uniform(rate=1.0),
            mutation=None,
            improve=ClauseWeighting(self),
            survival=Distinct(radius=self.space.size // 50, renew_after=100),
            elites=0,
        )

    def default_stopping(self) -> Keywords:
        size = self.space.size
        return {"patience": max(5, min(5 * size, 1_000, 2 * 10**6 // size))}
