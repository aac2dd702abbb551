"""Taking in scored trials, in any order. The genes that were scored are the ones that count."""

import math

from gamete.algorithms.linkage.lanes import (
    AWAITED,
    LANE,
    LEVEL,
    MIXING,
    SERIAL,
    SIZE_CLASS,
    STARTING,
    Known,
    Lanes,
    Trials,
    beats,
)
from gamete.core.counters import Batch
from gamete.core.feasibility import widen_scales
from gamete.core.population import copy_row
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import inline
from gamete.jit.steps import step


@inline
def _note_gain(parent: Ints, row: Ints, solid: Ints, gains: Ints) -> None:
    for word in range(len(row)):
        if row[word] != parent[word]:
            changed = row[word] ^ parent[word] | solid[word]
            gains[0, word] |= changed
            gains[1, word] ^= (gains[1, word] ^ row[word]) & changed


@step
def judge(
    batch: Batch, lanes: Lanes, known: Known, solid: Ints, trials: Trials, tallies: Floats
) -> None:
    """`solid` is -1 for each word that is one gene, and 0 for a word of bits."""
    scales = known.scales
    for trial in range(batch.size):
        row, scores, tags = trials.genes[trial], trials.scores[trial], trials.tags[trial]
        index = tags[LANE]
        lane, own_scores = lanes.states[index], lanes.scores[index]
        widen_scales(scores, scales)
        is_record = beats(scores, known.best_scores, scales)
        if is_record:
            copy_row(row, known.best)
            copy_row(scores, known.best_scores)
        if tags[SIZE_CLASS] >= 0 and not beats(trials.parent_scores[trial], scores, scales):
            tallies[tags[LEVEL], tags[SIZE_CLASS], 1] += 1
        if tags[SERIAL] != lane.serial and not is_record:
            continue  # The lane has gone on to another solution.
        if tags[SERIAL] == lane.serial and tags[AWAITED]:
            lane.waiting, lane.active_in = max(0, lane.waiting - 1), batch.closed
        if math.isnan(scores[0]):
            lane.failed_starts += lane.stage == STARTING
            continue
        if beats(scores, own_scores, scales) or (lane.stage == STARTING and not lane.gained_at):
            lane.gained_at, lane.failed_starts, adopted = lane.cursor + 1, 0, True
        else:
            # Mixing also drifts across plateaus.
            adopted = lane.stage == MIXING and not beats(own_scores, scores, scales)
        if adopted:
            copy_row(row, lanes.genes[index])
            copy_row(scores, own_scores)
        if lane.stage != STARTING and beats(scores, trials.parent_scores[trial], scales):
            _note_gain(trials.parents[trial], row, solid, lanes.gains[index])
            lane.has_gains = 1
