"""Shares of a whole."""

from typing import Any

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.jit.arrays import Array, Floats, Words
from gamete.jit.kernels import arithmetic
from gamete.jit.steps import Step, step
from gamete.spaces.numbers import Real
from gamete.spaces.space import MAX_GENES, When

_TOLERANCE = 1e-9


class Simplex(Real):
    """`n` weights, none negative, that sum to 1. The fitness receives a `float64` array."""

    sums_to_one = True

    def __init__(self, n: int, *, when: When = None) -> None:
        super().__init__(0.0, 1.0, checks.whole("n", n, 1, MAX_GENES), when=when)

    @property
    def freedom(self) -> int:
        return self.size if self.size > 1 else 0

    def own_arguments(self) -> dict[str, Any]:
        return {"n": self.size}

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        return np.minimum(rng.dirichlet(np.ones(self.size), count), 1.0)

    def pack(self, solution: Any) -> Array:
        weights = super().pack(solution)
        if abs(weights.sum() - 1) > _TOLERANCE:
            raise ValueError(f"it sums to {weights.sum()}, not 1")
        return weights

    def pack_stack(self, stack: Array) -> Words | None:
        is_whole = (np.abs(stack.sum(axis=1) - 1) <= _TOLERANCE).all()
        return super().pack_stack(stack) if is_whole else None

    def repair_steps(self, batch: Batch, genes: Genes) -> list[Step]:
        return [_project_block.bind(batch, genes)]


@arithmetic
def project(weights: Floats) -> None:
    """Move weights to the nearest point of the simplex (Michelot, 1986). Some may become 0."""
    shift, kept = -np.inf, -1
    while True:
        total, count = 0.0, 0
        for index in range(len(weights)):
            weight = weights[index]
            total += weight if weight > shift else 0.0
            count += weight > shift
        if kept < 0 and abs(total - 1) < 1e-13:
            return  # An unchanged copy must stay equal to its parent, for the cache.
        if 0 <= kept <= count:
            break
        shift, kept = (total - 1) / count, count
    for index in range(len(weights)):
        weights[index] = min(max(weights[index] - shift, 0.0), 1.0)


@step
def _project_block(batch: Batch, genes: Genes) -> None:
    for row in range(batch.start, batch.stop):
        project(genes_of(genes, row))
