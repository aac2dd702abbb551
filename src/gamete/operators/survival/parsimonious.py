"""Survival that weighs a program's size against its rank."""

from dataclasses import dataclass

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Moves
from gamete.core.ranking import sort_rows
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.survival.pooled import seat_best


@dataclass(frozen=True)
class Parsimonious:
    """`Plus` for programs, in which each node costs places in the ranking. It controls bloat.

    Ranks make it the same for any scale of fitness. The elites are the best, whatever their size.

    Args:
        pressure: The places that a node costs, as a share of the population.
        halved_after: After n children the pressure is divided by 1 + n / `halved_after`, so that a
            long run can reach large programs. None keeps it as it is.
    """

    pressure: float = 0.05
    halved_after: int | None = 10_000

    def __post_init__(self) -> None:
        checks.number("pressure", self.pressure, 0)
        if self.halved_after is not None:
            checks.whole("halved_after", self.halved_after, 1)

    def default_offspring(self, population: int, elites: int) -> int:
        return max(1, population // 4)

    def bind(self, breeding: Breeding, elites: int, moves: Moves) -> list[Step]:
        trees = [part for part in breeding.layout.parts if part.space.function_makers()]
        if not trees:
            raise TypeError(f"Parsimonious cannot work on {breeding.layout.space}; it serves Tree")
        size_words = np.array([part.first + part.space.words - 1 for part in trees], np.int64)
        count = breeding.size + breeding.offspring
        rows, ranks = np.zeros(count, np.int64), np.zeros(count)
        places = float(self.pressure * breeding.size)
        fading = breeding.offspring / self.halved_after if self.halved_after else 0.0
        pool = breeding.cost, breeding.population.genes, size_words
        return [
            _rank.bind(breeding.batch, places, fading, elites, *pool, rows, ranks),
            seat_best.bind(ranks, breeding.size, rows, moves),
        ]


@step
def _rank(
    batch: Batch,
    places: float,
    fading: float,
    elites: int,
    cost: Floats,
    genes: Words,
    size_words: Ints,
    rows: Ints,
    ranks: Floats,
) -> None:
    for row in range(len(rows)):
        rows[row] = row
    sort_rows(cost, rows)
    places /= 1 + fading * (batch.number - 1)  # The first batch has no children.
    for rank in range(len(rows)):
        row, nodes = rows[rank], 0.0
        for word in size_words:
            nodes += genes[row, word] * (rank >= elites)
        ranks[row] = np.nan if np.isnan(cost[row]) else rank + places * nodes
