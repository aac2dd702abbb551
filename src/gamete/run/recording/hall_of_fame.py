"""The best few distinct solutions that were ever evaluated."""

import math
from typing import NamedTuple

import numpy as np

from gamete.core.feasibility import is_feasible
from gamete.core.population import copy_row
from gamete.core.ranking import better, sink
from gamete.core.state import Context
from gamete.evaluation.scoring import ScoredRows
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.steps import step
from gamete.spaces.identity import Identity, fingerprint

CAPACITY = 100


class HallOfFame(NamedTuple):
    """Feasible solutions in slots. An empty slot's cost is NaN, and heap[0] is the worst slot."""

    genes: Words
    cost: Floats
    prints: Words
    heap: Ints


def new_hall_of_fame(context: Context, words: int) -> HallOfFame:
    hall_of_fame = HallOfFame(
        context.array("genes", (CAPACITY, words), np.uint64),
        context.array("cost", CAPACITY),
        context.array("prints", CAPACITY, np.uint64),
        context.array("heap", CAPACITY, np.int64),
    )
    hall_of_fame.heap[:] = np.arange(CAPACITY)
    clear_hall_of_fame(hall_of_fame)
    return hall_of_fame


def clear_hall_of_fame(hall_of_fame: HallOfFame) -> None:
    hall_of_fame.cost[:], hall_of_fame.prints[:] = math.nan, 0


@step
def keep_hall_of_fame(scored: ScoredRows, identity: Identity, hall_of_fame: HallOfFame) -> None:
    worst = hall_of_fame.cost[hall_of_fame.heap[0]]
    for index in range(scored.rows.used.count):
        row = np.uint64(scored.rows.numbers[index])
        if not better(scored.scores[row, 0], worst) or not is_feasible(scored.scores[row], 1):
            continue
        mark, known = fingerprint(identity, scored.genes[row])[0], 0
        for slot in range(len(hall_of_fame.prints)):
            known += hall_of_fame.prints[slot] == mark
        if not known:
            slot = hall_of_fame.heap[0]
            copy_row(scored.genes[row], hall_of_fame.genes[slot])
            hall_of_fame.cost[slot], hall_of_fame.prints[slot] = scored.scores[row, 0], mark
            sink(hall_of_fame.cost, hall_of_fame.heap, len(hall_of_fame.heap), 0, slot)
            worst = hall_of_fame.cost[hall_of_fame.heap[0]]
