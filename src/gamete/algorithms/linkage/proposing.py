"""Making trials. The oldest individual goes first, and the others fill the batch.

An individual does not wait for one trial before it makes the next, since most fail. If several
gain, a further trial makes all their changes at once.
"""

from gamete.algorithms.linkage.climbing import begin_climb, climbs_on, next_change
from gamete.algorithms.linkage.individuals import (
    AWAITED,
    CLIMBING,
    IDLE,
    MIXING,
    OWNER,
    SERIAL,
    SIZE_CLASS,
    STARTING,
    Individual,
    Individuals,
    Known,
    SharedCounts,
    Trials,
)
from gamete.algorithms.linkage.mixing import next_mix, rise
from gamete.algorithms.linkage.pyramid import Pyramid
from gamete.algorithms.linkage.starting import draw, renew
from gamete.algorithms.linkage.tree import TreeScratch
from gamete.core.counters import Batch
from gamete.core.population import copy_row
from gamete.jit.arrays import Array, Ints
from gamete.jit.kernels import inline
from gamete.jit.steps import step

#: An individual stops waiting after this many updates without news. Its trials may be lost.
_PATIENCE = 3
#: Changes that gain separately may undo each other, so with this many out an individual gives way.
_DEPTH = 4


@inline
def _join_gains(individual: Individual, gains: Ints, row: Ints) -> bool:
    """Make all the changes that gained separately, if the row lacks any."""
    lacked = 0
    for word in range(len(row) if individual.has_gains else 0):
        change = (row[word] ^ gains[1, word]) & gains[0, word]
        row[word], gains[0, word] = row[word] ^ change, 0
        lacked |= change
    individual.has_gains = 0
    return lacked != 0


@step
def propose(
    batch: Batch,
    shared: SharedCounts,
    genome: Array,
    individuals: Individuals,
    known: Known,
    pyramid: Pyramid,
    scratch: TreeScratch,
    trials: Trials,
) -> None:
    """Go round the individuals twice: once giving way, and once not. Then make spare trials."""
    count, trial, passed = len(individuals.states), 0, 0
    while trial < batch.size:
        index, spare = (shared.head + passed) % count, passed == 2 * count
        individual, order = individuals.states[index], individuals.orders[index]
        row, tags = trials.genes[trial], trials.tags[trial]
        copy_row(individuals.genes[index], row)
        tags[SIZE_CLASS] = -1
        if batch.closed - individual.active_in > _PATIENCE:
            individual.waiting = 0
        # The first climb never gives way: on an easy problem it is the only one that is needed.
        if individual.waiting >= _DEPTH and passed < count and pyramid.levels[0].added:
            passed += 1
            continue
        if spare or (
            individual.stage == STARTING and not (individual.gained_at or individual.waiting)
        ):
            draw(individual, shared, genome, known, row)
        elif not (
            _join_gains(individual, individuals.gains[index], row)
            or (individual.stage == CLIMBING and next_change(individual, genome, order, row))
            or (
                individual.stage == MIXING
                and next_mix(individual, shared, genome, pyramid, row, tags)
            )
        ):
            if individual.waiting > 0:
                passed += 1
            elif individual.stage == IDLE:
                renew(
                    individual, shared, known, individuals.genes[index], individuals.scores[index]
                )
            elif individual.stage == STARTING:
                begin_climb(individual, shared, genome, row, known.endings, scratch.numbers, order)
            elif individual.stage == MIXING or not climbs_on(
                individual, shared, genome, row, known.endings
            ):
                rise(individual, shared, genome, pyramid, scratch, order, row)
                if individual.stage == IDLE and not passed:
                    shared.head = (index + 1) % count
            continue
        if not spare:
            individual.waiting, individual.active_in = individual.waiting + 1, batch.closed
        tags[OWNER], tags[SERIAL], tags[AWAITED] = index, individual.serial, not spare
        copy_row(individuals.genes[index], trials.parents[trial])
        copy_row(individuals.scores[index], trials.parent_scores[trial])
        trial += 1
