"""The batch kernel of the crossovers for orders that work from one random segment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from gamete.core.counters import Batch
from gamete.core.population import Genes, copy_row, genes_of
from gamete.core.random import batch_stream, two_below, word
from gamete.jit.arrays import Floats, Words
from gamete.jit.steps import Step, StepKernel, step_around
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.spaces.orders import Permutation


def segment_kernel(
    make: Callable[[Words, Words, int, int, Words], None], *, makes_both: bool = False
) -> StepKernel[Any]:
    """A kernel that calls `make(child, other_parent, start, stop, scratch)` for each child.

    The child starts as its own parent. The ends are two distinct points of 0 .. n. With
    `makes_both`, one call turns the other parent into the second child as well.
    """

    def cross(batch: Batch, key: int, rates: Floats, words: Genes, scratch: Words) -> None:
        stream = batch_stream(key, batch.number)
        for row in range(batch.start, batch.stop, 2):
            pair = word(stream, row)
            if happens(pair, rates, row):
                a, b, old_a = genes_of(words, row), genes_of(words, row + 1), scratch[0]
                start, stop = two_below(pair, 1, len(a) + 1)
                if not makes_both:
                    copy_row(a, old_a)
                make(a, b, start, stop, scratch[1])
                if not makes_both:
                    make(b, old_a, start, stop, scratch[1])

    return step_around(cross, make)


@dataclass(frozen=True)
class SegmentCrossover:
    rate: Rate = 0.9
    kernel: ClassVar[StepKernel[Any]]

    def __post_init__(self) -> None:
        check_rate("rate", self.rate)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Permutation)
        rates = bind_rate(breeding, "rate", self.rate)
        scratch = np.zeros((2, breeding.space.size), np.uint64)
        return [self.kernel.bind(breeding.batch, breeding.key, rates, breeding.words, scratch)]
