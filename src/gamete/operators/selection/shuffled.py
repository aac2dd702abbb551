"""Selection without replacement."""

from dataclasses import dataclass

import numpy as np

from gamete.core.state import Generators
from gamete.jit.arrays import Floats, Ints
from gamete.jit.steps import Step
from gamete.operators.breeding import Breeding


@dataclass(frozen=True)
class Shuffled:
    """Everyone in random order, whatever the fitness: all are picked once before any is twice."""

    def bind(self, breeding: Breeding, cost: Floats, picks: Ints) -> list[Step]:
        generators = Generators(breeding.context)
        rounds = np.tile(np.arange(len(cost)), (-(-len(picks) // len(cost)), 1))

        def shuffle() -> None:
            picks[:] = generators.for_row(0).permuted(rounds, axis=1).ravel()[: len(picks)]

        return [shuffle]
