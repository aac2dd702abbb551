"""Hill climbing, a gene at a time, that learns from earlier climbs."""

from gamete.algorithms.linkage.genome import allele_in, put
from gamete.algorithms.linkage.individuals import CLIMBING, Individual, SharedCounts, next_stream
from gamete.core.random import uniform
from gamete.core.ranking import sort_rows
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import inline


@inline
def begin_climb(
    individual: Individual,
    shared: SharedCounts,
    genome: Array,
    row: Ints,
    endings: Ints,
    keys: Floats,
    order: Ints,
) -> None:
    """Choose between one pass and a thorough climb, and put the genes in order.

    Checking that a climb is over doubles its cost, so it is done about as often as it has helped.
    Where it helps, the landscape is rugged, and the changes that climbs usually keep come first.
    Where it does not, climbs tend to repeat each other. Then the unusual changes come first, before
    the usual ones close them off.
    """
    stream = next_stream(shared)
    chance = (2 * shared.useful_rechecks + 1) / (shared.rechecks + 1)
    individual.thorough = uniform(stream, len(genome)) < chance
    for gene in range(len(genome)):
        usual = endings[allele_in(row, genome[gene])]
        keys[gene], order[gene] = (
            uniform(stream, gene) + (usual if individual.thorough else -usual),
            gene,
        )
    sort_rows(keys, order)
    individual.stage, individual.limit, individual.passes = CLIMBING, len(genome), 1
    individual.cursor = individual.tried = individual.gained_at = 0


@inline
def next_change(individual: Individual, genome: Array, order: Ints, row: Ints) -> bool:
    """Give one gene of a row its next value, unless the climb is at its limit."""
    while individual.cursor < individual.limit:
        gene = genome[order[individual.cursor % len(order)]]
        if individual.tried == 0:
            individual.held = allele_in(row, gene)
        individual.tried += 1
        if individual.tried < gene.count:
            put(
                row,
                gene,
                gene.first + (individual.held - gene.first + individual.tried) % gene.count,
            )
            return True
        individual.cursor, individual.tried = individual.cursor + 1, 0
    return False


@inline
def climbs_on(
    individual: Individual, shared: SharedCounts, genome: Array, row: Ints, endings: Ints
) -> bool:
    """At its limit, extend a thorough climb to all genes since the last gain, or note its end."""
    limit = individual.gained_at + len(genome) - 1
    if individual.thorough and limit > individual.limit:
        shared.rechecks += individual.passes == 1
        shared.useful_rechecks += individual.passes == 2
        individual.limit, individual.passes = limit, individual.passes + 1
        return True
    for gene in range(len(genome)):
        endings[allele_in(row, genome[gene])] += 1
    return False
