"""Placing facilities on sites (Koopmans and Beckmann, 1957)."""

from gamete.algorithms.ga import GA
from gamete.operators.selection import Random
from gamete.problems.assignment.crossover import KeepShared
from gamete.problems.assignment.instance import AssignmentInstance
from gamete.problems.assignment.tabu import TabuSearch
from gamete.problems.memetic.distinct import Distinct
from gamete.run.settings import Keywords


class Assignment(AssignmentInstance):
    """The quadratic assignment problem. A solution p puts facility i on site p[i].

    Its cost is the sum of `flows[i, j] * distances[p[i], p[j]]` over all i and j. The matrices are
    square and of one size. They may be asymmetric, and have diagonals and negative entries.
    """

    def algorithm(self, limits: Keywords) -> GA:
        return GA(
            30,
            selection=Random(),
            crossover=KeepShared(),
            mutation=None,
            improve=TabuSearch(self),
            survival=Distinct(radius=self.space.size // 5, renew_after=100),
            elites=0,
        )

    def default_stopping(self) -> Keywords:
        size = self.space.size  # A generation takes a time of about size ** 3.
        return {"patience": max(20, min(40 * size, 10**9 // size**3))}
