"""Children on the lines between elites, after Iso+LineDD (Vassiliades and Mouret, 2018).

The elites of nearby cells tend to lie on a smooth surface. A mean of several is nearer to it than
any of them, and a step along their difference reaches new cells without leaving it.

A child is made by five choices. Each option is drawn by what it has lately gained for the archive.
"""

import math
from typing import NamedTuple

import numpy as np

from gamete.algorithms.protocol.points import PointRows
from gamete.algorithms.quality_diversity.baseline import Baseline
from gamete.algorithms.quality_diversity.elites import Elites, Offered
from gamete.core.counters import Batch
from gamete.core.feasibility import is_feasible
from gamete.core.random import Stream, batch_stream, below, uniform, word
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import inline
from gamete.jit.steps import Step, step

# The choices: how untried the parent's cell is, how near its partners are, how they are mixed,
# how much noise is added, and how many genes change.
_PARENT, _PARTNERS, _MIXTURE, _NOISE, _GENES = range(5)
_OPTIONS = (3, 4, 5, 7, 3)
_MEAN, _DIFFERENCE, _AWAY, _COPY = range(4)
_WIDEST_NOISE, _NOISE_RATIO = 0.7, 1 / 3
_MEMORY = 0.995  # For each generation.
_EXPLORATION = 0.2


class Choices(NamedTuple):
    """One row a choice, and one column an option.

    Attributes:
        made: For each candidate, its options plus one. Those of another emitter have 0.
        visits: For each slot, how often its cell has been hit or its elite picked.
    """

    gains: Floats
    trials: Floats
    chances: Floats
    made: Ints
    visits: Ints


def steps(
    context: Context,
    first: int,
    rows: PointRows,
    elites: Elites,
    offered: Offered,
    baseline: Baseline,
) -> tuple[list[Step], list[Step]]:
    """Steps that fill a batch's points from row `first` on, and steps that learn from a batch."""
    shape = len(_OPTIONS), max(_OPTIONS)
    choices = Choices(
        context.array("gains", shape),
        context.array("trials", shape),
        context.array("chances", shape),
        rows.add_column("options", len(_OPTIONS), np.int64),
        context.array("visits", len(elites.rows), np.int64),
    )
    choices.chances[:] = 1 / np.array(_OPTIONS)[:, None]
    members = elites.rows.view(np.float64)
    mix = _mix.bind(context.batch, context.key, first, elites, members, choices, rows.points)
    return [mix], [_credit.bind(offered, baseline, choices)]


@inline
def _choose(choices: Choices, choice: int, row: int, stream: Stream) -> int:
    option, left = 0, uniform(stream, choice)
    for earlier in range(_OPTIONS[choice] - 1):
        left -= choices.chances[choice, earlier]
        option += left > 0
    choices.made[row, choice] = option + 1
    return option


@inline
def _least_visited(visits: Ints, filled: int, entrants: int, stream: Stream) -> int:
    winner = below(stream, 0, filled)
    for entrant in range(1, entrants):
        rival = below(stream, entrant, filled)
        winner = rival if visits[rival] < visits[winner] else winner
    return winner


@inline
def _nearest(elites: Elites, slot: int, entrants: int, stream: Stream) -> int:
    """Of some random elites, the one whose descriptors are nearest to this one's."""
    winner, least, places = slot, math.inf, elites.places
    for entrant in range(entrants):
        rival, square = below(stream, entrant, elites.cells.filled.count), 0.0
        for axis in range(places.shape[1]):
            square += (places[np.uint64(rival), axis] - places[np.uint64(slot), axis]) ** 2
        if 0 < square < least:
            winner, least = rival, square
    return winner


@inline
def _weights(mixture: int, u: float, v: float) -> tuple[float, float]:
    """How far a child moves towards each partner."""
    if mixture == _MEAN:
        return u / 2, v / 2
    if mixture == _DIFFERENCE:
        return u, -u
    if mixture == _COPY:
        return 1.0, 0.0
    return -u * u if mixture == _AWAY else (u - v) / 4, 0.0


@step
def _mix(
    batch: Batch,
    key: int,
    first: int,
    elites: Elites,
    members: Floats,
    choices: Choices,
    points: Floats,
) -> None:
    for row in range(first):
        choices.made[row, 0] = 0
    for row in range(first, batch.size):
        stream, filled = word(batch_stream(key, batch.number), row), elites.cells.filled.count
        entrants = 1 << 2 * _choose(choices, _PARENT, row, stream)
        parent = _least_visited(choices.visits, filled, entrants, word(stream, 11))
        choices.visits[parent] += 1
        entrants = 1 << 2 * _choose(choices, _PARTNERS, row, stream)
        x = members[parent]
        y = members[_nearest(elites, parent, entrants, word(stream, 5))]
        z = members[_nearest(elites, parent, entrants, word(stream, 6))]
        mixture = _choose(choices, _MIXTURE, row, stream)
        to_y, to_z = _weights(mixture, uniform(stream, 7), uniform(stream, 8))
        width = _WIDEST_NOISE * _NOISE_RATIO ** _choose(choices, _NOISE, row, stream)
        child, noise, mask = points[row], word(stream, 9), word(stream, 10)
        share = (1.0, 0.5, 1 / len(child))[_choose(choices, _GENES, row, stream)]
        surely = below(stream, 12, len(child))
        for axis in range(len(child)):
            mixed = x[axis] + to_y * (y[axis] - x[axis]) + to_z * (z[axis] - x[axis])
            mixed = min(max(mixed + width * (uniform(noise, axis) - 0.5), 0.0), 1.0)
            child[axis] = mixed if (uniform(mask, axis) < share) | (axis == surely) else x[axis]


@inline
def _gain(scores: Floats, rival: float, baseline: Baseline) -> float:
    if not (is_feasible(scores, 1) and scores[0] < rival):
        return 0.0
    # No gain counts for more than a new cell, so that beating a huge penalty sways nothing.
    most = max(baseline.cost - scores[0], 0.0) + baseline.spread
    return float(min(rival - scores[0], most, 1e150))


@step
def _credit(offered: Offered, baseline: Baseline, choices: Choices) -> None:
    gains, trials, chances, made, visits = choices
    for row in range(offered.batch.size):
        if offered.slots[row] >= 0:
            visits[offered.slots[row]] += 1
        gain = _gain(offered.scores[row], offered.rivals[row], baseline)
        for choice in range(len(gains) if made[row, 0] else 0):
            gains[choice, made[row, choice] - 1] += gain
            trials[choice, made[row, choice] - 1] += 1
    for choice in range(len(gains)):
        count, total = _OPTIONS[choice], 0.0
        for option in range(count):
            gains[choice, option] *= _MEMORY
            trials[choice, option] *= _MEMORY
            chances[choice, option] = (gains[choice, option] / (trials[choice, option] + 1)) ** 2
            total += chances[choice, option]
        for option in range(count):
            earned = chances[choice, option] / total if total else 1 / count
            chances[choice, option] = (1 - _EXPLORATION) * earned + _EXPLORATION / count
