"""Solutions that are drawn at random: starts, and trials for when every individual must wait."""

import math

from gamete.algorithms.linkage.genome import allele_in, put
from gamete.algorithms.linkage.individuals import (
    STARTING,
    Individual,
    Known,
    SharedCounts,
    next_stream,
)
from gamete.core.population import copy_row
from gamete.core.random import below, uniform
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import inline

_REDRAWN = 6  # Genes in a spare trial, on average. A redrawn gene may come out as it was.


@inline
def renew(
    individual: Individual, shared: SharedCounts, known: Known, genes: Ints, scores: Floats
) -> None:
    """Begin another solution, which is one of generation 0 while those last."""
    individual.stage, individual.serial, individual.gained_at = STARTING, individual.serial + 1, 0
    if shared.first_used < len(known.first_genes):
        copy_row(known.first_genes[shared.first_used], genes)
        copy_row(known.first_scores[shared.first_used], scores)
        individual.gained_at = not math.isnan(scores[0])
        shared.first_used += 1


@inline
def draw(
    individual: Individual, shared: SharedCounts, genome: Array, known: Known, row: Ints
) -> None:
    """Make a row a start, if its individual needs one, or else change a few of its genes."""
    stream, size, rate = next_stream(shared), len(genome), 1.0
    if individual.stage != STARTING:
        rate = _REDRAWN / size
    elif not math.isnan(known.best_scores[0]):
        # After each start that fails, the next is closer to the best, which did not.
        copy_row(known.best, row)
        rate = 1 / (1 << individual.failed_starts % (1 + int(math.log2(size))))
    changed = below(stream, 2 * size, size) if rate < 1 else -1
    for index in range(size):
        gene = genome[index]
        if index == changed or uniform(stream, 2 * index) < rate:
            least = int(index == changed)
            shift = least + below(stream, 2 * index + 1, gene.count - least)
            put(row, gene, gene.first + (allele_in(row, gene) - gene.first + shift) % gene.count)
