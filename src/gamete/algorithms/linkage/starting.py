"""Solutions that are drawn at random: starts, and trials for when every lane must wait."""

import math

from gamete.algorithms.linkage.genome import allele_in, put
from gamete.algorithms.linkage.lanes import STARTING, Known, Lane, Team, next_stream
from gamete.core.population import copy_row
from gamete.core.random import below, uniform
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import inline

_REDRAWN = 6  # Genes in a spare trial, on average. A redrawn gene may come out as it was.


@inline
def renew(lane: Lane, team: Team, known: Known, genes: Ints, scores: Floats) -> None:
    """Begin another solution, which is one of generation 0 while those last."""
    lane.stage, lane.serial, lane.gained_at = STARTING, lane.serial + 1, 0
    if team.founders_used < len(known.founders):
        copy_row(known.founders[team.founders_used], genes)
        copy_row(known.founder_scores[team.founders_used], scores)
        lane.gained_at = not math.isnan(scores[0])
        team.founders_used += 1


@inline
def draw(lane: Lane, team: Team, genome: Array, known: Known, row: Ints) -> None:
    """Make a row a start, if its lane needs one, or else change a few of its genes."""
    stream, size, rate = next_stream(team), len(genome), 1.0
    if lane.stage != STARTING:
        rate = _REDRAWN / size
    elif not math.isnan(known.best_scores[0]):
        # After each start that fails, the next is closer to the best, which did not.
        copy_row(known.best, row)
        rate = 1 / (1 << lane.failed_starts % (1 + int(math.log2(size))))
    changed = below(stream, 2 * size, size) if rate < 1 else -1
    for index in range(size):
        gene = genome[index]
        if index == changed or uniform(stream, 2 * index) < rate:
            least = int(index == changed)
            shift = least + below(stream, 2 * index + 1, gene.count - least)
            put(row, gene, gene.first + (allele_in(row, gene) - gene.first + shift) % gene.count)
