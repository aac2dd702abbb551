"""Optimal mixing (Thierens and Bosman, 2011): a solution tries one group of genes at a time."""

import math

from gamete.algorithms.linkage.lanes import (
    CLIMBING,
    IDLE,
    LEVEL,
    MIXING,
    SIZE_CLASS,
    Lane,
    Team,
    next_stream,
)
from gamete.algorithms.linkage.pyramid import LEVELS, Pyramid, admit, donate
from gamete.algorithms.linkage.tree import Workshop, cluster, measure
from gamete.core.random import uniform
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import inline

_MEMORY = 1024  # A tally of more trials than this is halved, so that it follows the search.


@inline
def rise(
    lane: Lane, team: Team, genome: Array, pyramid: Pyramid, shop: Workshop, every: Ints, row: Ints
) -> None:
    """Go to the next level, and join it after a climb or a gain. Past the top, the lane is idle."""
    joins = lane.stage == CLIMBING or lane.gained_at > 0
    lane.level = 0 if lane.stage == CLIMBING else lane.level + 1
    lane.stage, lane.cursor, lane.gained_at = MIXING, 0, 0
    index = min(lane.level, LEVELS - 1)
    level, holders = pyramid.levels[index], pyramid.holders[index]
    if joins:
        admit(level, holders, genome, every, row)
    if lane.level == LEVELS or not level.added:
        lane.stage = IDLE
    elif level.added - level.learned_from > min(level.learned_from // 16, 64):
        measure(holders, level.added, genome, shop)
        level.groups = cluster(shop, next_stream(team), pyramid.trees[index])
        level.learned_from = level.added


@inline
def _is_worth_a_trial(tallies: Floats, size_class: int, draw: float) -> bool:
    """Skip some groups of a size that, at this level, does harm far more often than another."""
    best = 0.0
    for other in range(len(tallies)):
        best = max(best, tallies[other, 1] / (tallies[other, 0] + 8))
    # The best size is judged with caution and this one with hope, so each is given a fair trial.
    return bool(draw * best <= 2 * (tallies[size_class, 1] + 1) / (tallies[size_class, 0] + 1))


@inline
def next_mix(
    lane: Lane, team: Team, genome: Array, pyramid: Pyramid, row: Ints, tags: Ints
) -> bool:
    """Change the next group of a row, unless the level has none left."""
    index = lane.level
    level, tree, tallies = pyramid.levels[index], pyramid.trees[index], pyramid.tallies[index]
    while lane.cursor < level.groups:
        start, size = tree[1, lane.cursor], tree[2, lane.cursor]
        size_class, stream = int(math.log2(size + 0.5)), next_stream(team)
        lane.cursor += 1
        if _is_worth_a_trial(tallies, size_class, uniform(stream, 2)) and donate(
            level, pyramid.holders[index], genome, tree[0, start : start + size], stream, row
        ):
            tags[LEVEL], tags[SIZE_CLASS] = index, size_class
            tallies[size_class, 0] += 1
            if tallies[size_class, 0] > _MEMORY:
                tallies[size_class, 0] /= 2
                tallies[size_class, 1] /= 2
            return True
    return False
