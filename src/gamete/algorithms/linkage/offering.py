"""Making trials. The lane with the oldest solution goes first, and the others fill the batch.

A lane does not wait for one trial before it makes the next, since most fail. If several gain, a
further trial makes all their changes at once.
"""

from gamete.algorithms.linkage.climbing import begin_climb, climbs_on, next_change
from gamete.algorithms.linkage.lanes import (
    AWAITED,
    CLIMBING,
    IDLE,
    LANE,
    MIXING,
    SERIAL,
    SIZE_CLASS,
    STARTING,
    Known,
    Lane,
    Lanes,
    Team,
    Trials,
)
from gamete.algorithms.linkage.mixing import next_mix, rise
from gamete.algorithms.linkage.pyramid import Pyramid
from gamete.algorithms.linkage.starting import draw, renew
from gamete.algorithms.linkage.tree import Workshop
from gamete.core.counters import Batch
from gamete.core.population import copy_row
from gamete.jit.arrays import Array, Ints
from gamete.jit.kernels import inline
from gamete.jit.steps import step

#: A lane stops waiting for its trials after this many updates without news. They may be lost.
_PATIENCE = 3
#: Changes that gain separately may undo each other, so with this many out a lane gives way.
_DEPTH = 4


@inline
def _join_gains(lane: Lane, gains: Ints, row: Ints) -> bool:
    """Make all the changes that gained separately, if the row lacks any."""
    lacked = 0
    for word in range(len(row) if lane.has_gains else 0):
        change = (row[word] ^ gains[1, word]) & gains[0, word]
        row[word], gains[0, word] = row[word] ^ change, 0
        lacked |= change
    lane.has_gains = 0
    return lacked != 0


@step
def offer(
    batch: Batch,
    team: Team,
    genome: Array,
    lanes: Lanes,
    known: Known,
    pyramid: Pyramid,
    shop: Workshop,
    trials: Trials,
) -> None:
    """Go round the lanes twice: once giving way, and once not. Then make spare trials."""
    count, trial, passed = len(lanes.states), 0, 0
    while trial < batch.size:
        index, spare = (team.head + passed) % count, passed == 2 * count
        lane, order = lanes.states[index], lanes.orders[index]
        row, tags = trials.genes[trial], trials.tags[trial]
        copy_row(lanes.genes[index], row)
        tags[SIZE_CLASS] = -1
        if batch.closed - lane.active_in > _PATIENCE:
            lane.waiting = 0
        # The first climb never gives way: on an easy problem it is the only one that is needed.
        if lane.waiting >= _DEPTH and passed < count and pyramid.levels[0].added:
            passed += 1
            continue
        if spare or (lane.stage == STARTING and not (lane.gained_at or lane.waiting)):
            draw(lane, team, genome, known, row)
        elif not (
            _join_gains(lane, lanes.gains[index], row)
            or (lane.stage == CLIMBING and next_change(lane, genome, order, row))
            or (lane.stage == MIXING and next_mix(lane, team, genome, pyramid, row, tags))
        ):
            if lane.waiting > 0:
                passed += 1
            elif lane.stage == IDLE:
                renew(lane, team, known, lanes.genes[index], lanes.scores[index])
            elif lane.stage == STARTING:
                begin_climb(lane, team, genome, row, known.endings, shop.numbers, order)
            elif lane.stage == MIXING or not climbs_on(lane, team, genome, row, known.endings):
                rise(lane, team, genome, pyramid, shop, order, row)
                if lane.stage == IDLE and not passed:
                    team.head = (index + 1) % count
            continue
        if not spare:
            lane.waiting, lane.active_in = lane.waiting + 1, batch.closed
        tags[LANE], tags[SERIAL], tags[AWAITED] = index, lane.serial, not spare
        copy_row(lanes.genes[index], trials.parents[trial])
        copy_row(lanes.scores[index], trials.parent_scores[trial])
        trial += 1
