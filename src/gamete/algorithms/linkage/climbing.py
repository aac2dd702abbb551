"""Hill climbing, a gene at a time, that learns from earlier climbs."""

from gamete.algorithms.linkage.genome import allele_in, put
from gamete.algorithms.linkage.lanes import CLIMBING, Lane, Team, next_stream
from gamete.core.random import uniform
from gamete.core.ranking import sort_rows
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import inline


@inline
def begin_climb(
    lane: Lane, team: Team, genome: Array, row: Ints, endings: Ints, keys: Floats, order: Ints
) -> None:
    """Choose between one pass and a thorough climb, and put the genes in order.

    Checking that a climb is over doubles its cost, so it is done about as often as it has helped.
    Where it helps, the landscape is rugged, and the changes that climbs usually keep come first.
    Where it does not, climbs tend to repeat each other. Then the unusual changes come first, before
    the usual ones close them off.
    """
    stream = next_stream(team)
    chance = (2 * team.useful_rechecks + 1) / (team.rechecks + 1)
    lane.thorough = uniform(stream, len(genome)) < chance
    for gene in range(len(genome)):
        usual = endings[allele_in(row, genome[gene])]
        keys[gene], order[gene] = uniform(stream, gene) + (usual if lane.thorough else -usual), gene
    sort_rows(keys, order)
    lane.stage, lane.limit, lane.passes = CLIMBING, len(genome), 1
    lane.cursor = lane.tried = lane.gained_at = 0


@inline
def next_change(lane: Lane, genome: Array, order: Ints, row: Ints) -> bool:
    """Give one gene of a row its next value, unless the climb is at its limit."""
    while lane.cursor < lane.limit:
        gene = genome[order[lane.cursor % len(order)]]
        if lane.tried == 0:
            lane.held = allele_in(row, gene)
        lane.tried += 1
        if lane.tried < gene.count:
            put(row, gene, gene.first + (lane.held - gene.first + lane.tried) % gene.count)
            return True
        lane.cursor, lane.tried = lane.cursor + 1, 0
    return False


@inline
def climbs_on(lane: Lane, team: Team, genome: Array, row: Ints, endings: Ints) -> bool:
    """At its limit, extend a thorough climb to all genes since the last gain, or note its end."""
    limit = lane.gained_at + len(genome) - 1
    if lane.thorough and limit > lane.limit:
        team.rechecks += lane.passes == 1
        team.useful_rechecks += lane.passes == 2
        lane.limit, lane.passes = limit, lane.passes + 1
        return True
    for gene in range(len(genome)):
        endings[allele_in(row, genome[gene])] += 1
    return False
