"""The children replace their parents."""

from dataclasses import dataclass

import numpy as np

from gamete.core.population import Moves
from gamete.core.ranking import gather_best
from gamete.jit.arrays import Floats, Ints
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding


@dataclass(frozen=True)
class Generational:
    """All parents breed at once, and the children replace every member but the elites.

    With fewer children than places they replace the worst members; with more, the best get in.
    """

    def default_offspring(self, population: int, elites: int) -> int:
        return population - elites

    def lasting(self, population: int, offspring: int, elites: int) -> int:
        return max(elites, population - offspring)

    def bind(self, breeding: Breeding, elites: int, moves: Moves) -> list[Step]:
        size, offspring = breeding.size, breeding.offspring
        rows = np.zeros(size + offspring, np.int64)
        kept = self.lasting(size, offspring, elites)
        return [_replace.bind(breeding.cost, size, kept, rows, moves)]


@step
def _replace(cost: Floats, size: int, kept: int, rows: Ints, moves: Moves) -> None:
    for row in range(len(rows)):
        rows[row] = row
    members, children = rows[:size], rows[size:]
    gather_best(cost, members, kept)
    gather_best(cost, children, size - kept)
    leaving = members[kept:]
    for move in range(len(leaving)):
        moves.sources[move], moves.targets[move] = children[move], leaving[move]
    used = moves.used
    used.count = len(leaving)
