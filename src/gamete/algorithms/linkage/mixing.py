"""Optimal mixing (Thierens and Bosman, 2011): a solution tries one group of genes at a time."""

import math

from gamete.algorithms.linkage.individuals import (
    CLIMBING,
    IDLE,
    LEVEL,
    MIXING,
    SIZE_CLASS,
    Individual,
    SharedCounts,
    next_stream,
)
from gamete.algorithms.linkage.pyramid import LEVELS, Pyramid, admit, donate
from gamete.algorithms.linkage.tree import TreeScratch, cluster, measure
from gamete.core.random import uniform
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import inline

_MEMORY = 1024  # A count of more trials than this is halved, so that it follows the search.


@inline
def rise(
    individual: Individual,
    shared: SharedCounts,
    genome: Array,
    pyramid: Pyramid,
    scratch: TreeScratch,
    every: Ints,
    row: Ints,
) -> None:
    """Go to the next level, and join it after a climb or a gain. Past the top, fall idle."""
    joins = individual.stage == CLIMBING or individual.gained_at > 0
    individual.level = 0 if individual.stage == CLIMBING else individual.level + 1
    individual.stage, individual.cursor, individual.gained_at = MIXING, 0, 0
    index = min(individual.level, LEVELS - 1)
    level, holders = pyramid.levels[index], pyramid.holders[index]
    if joins:
        admit(level, holders, genome, every, row)
    if individual.level == LEVELS or not level.added:
        individual.stage = IDLE
    elif level.added - level.learned_from > min(level.learned_from // 16, 64):
        measure(holders, level.added, genome, scratch)
        level.groups = cluster(scratch, next_stream(shared), pyramid.trees[index])
        level.learned_from = level.added


@inline
def _is_worth_a_trial(successes: Floats, size_class: int, draw: float) -> bool:
    """Skip some groups of a size that, at this level, does harm far more often than another."""
    best = 0.0
    for other in range(len(successes)):
        best = max(best, successes[other, 1] / (successes[other, 0] + 8))
    # The best size is judged with caution and this one with hope, so each is given a fair trial.
    return bool(draw * best <= 2 * (successes[size_class, 1] + 1) / (successes[size_class, 0] + 1))


@inline
def next_mix(
    individual: Individual,
    shared: SharedCounts,
    genome: Array,
    pyramid: Pyramid,
    row: Ints,
    tags: Ints,
) -> bool:
    """Change the next group of a row, unless the level has none left."""
    index = individual.level
    level, tree, successes = pyramid.levels[index], pyramid.trees[index], pyramid.successes[index]
    while individual.cursor < level.groups:
        start, size = tree[1, individual.cursor], tree[2, individual.cursor]
        size_class, stream = int(math.log2(size + 0.5)), next_stream(shared)
        individual.cursor += 1
        if _is_worth_a_trial(successes, size_class, uniform(stream, 2)) and donate(
            level, pyramid.holders[index], genome, tree[0, start : start + size], stream, row
        ):
            tags[LEVEL], tags[SIZE_CLASS] = index, size_class
            successes[size_class, 0] += 1
            if successes[size_class, 0] > _MEMORY:
                successes[size_class, 0] /= 2
                successes[size_class, 1] /= 2
            return True
    return False
