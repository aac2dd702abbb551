"""The best solution that was ever evaluated, whatever the algorithm kept."""

import math
from typing import NamedTuple

import numpy as np

from gamete.core.counters import Counters
from gamete.core.feasibility import is_feasible, violation, widen_scales
from gamete.core.goals import Goals
from gamete.core.population import copy_row
from gamete.core.ranking import better
from gamete.core.state import Context
from gamete.evaluation.scoring import ScoredRows
from gamete.jit.arrays import Floats, Words
from gamete.jit.steps import step


class Best(NamedTuple):
    """The best feasible solution by the first objective; until there is one, the least violating.

    Attributes:
        scores: NaN until an evaluation succeeds.
        ideal: Each objective's lowest feasible cost.
        scales: Each constraint's largest excess.
    """

    genes: Words
    scores: Floats
    outputs: Floats
    ideal: Floats
    scales: Floats


def new_best(context: Context, words: int, goals: Goals) -> Best:
    lengths = {"scores": len(goals.names), "outputs": len(goals.names), "ideal": goals.count}
    best = Best(
        genes=context.array("genes", words, np.uint64),
        scales=context.array("scales", len(goals.constraints)),
        **{name: context.array(name, length) for name, length in lengths.items()},
    )
    best.scores[:] = best.ideal[:] = math.nan
    return best


@step
def keep_best(scored: ScoredRows, counters: Counters, best: Best) -> None:
    objectives = len(best.ideal)
    for index in range(scored.rows.used.count):
        row = np.uint64(scored.rows.numbers[index])
        if scored.scores.shape[1] == 1 and scored.scores[row, 0] >= counters.best:
            continue  # The common case, and worth a short cut.
        scores = scored.scores[row]
        if is_feasible(scores, objectives):
            wins = better(scores[0], counters.best)
            for objective in range(objectives):
                if better(scores[objective], best.ideal[objective]):
                    best.ideal[objective] = scores[objective]
            counters.best = best.ideal[0]
        elif math.isnan(counters.best):
            widen_scales(scores, best.scales)
            own, held = violation(scores, best.scales), violation(best.scores, best.scales)
            wins = math.isnan(best.scores[0]) or (own, scores[0]) < (held, best.scores[0])
        else:
            wins = False
        if wins:
            copy_row(scored.genes[row], best.genes)
            copy_row(scores, best.scores)
            copy_row(scored.outputs[scored.entries[index]], best.outputs)
            counters.improved_in = counters.generation
