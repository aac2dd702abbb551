"""The scores that a run has kept, in the order of time."""

from typing import NamedTuple

import numpy as np

from gamete.evaluation.log import KNOWN
from gamete.evaluation.scoring import score_rows
from gamete.jit.arrays import Bools, Floats, Ints, Words
from gamete.run.results.importances import recorded
from gamete.run.results.result import Result

_MOST_RECORDED, _MOST_WORDS = 50_000, 2**22


class Timeline(NamedTuple):
    """The first recorded evaluations, and after them the members that the trace has.

    Attributes:
        evaluations: How many had been made by each row's time.
        costs: The objectives, signed so that lower is better.
        violations: By how much each constraint fails, or 0.
        is_whole: Whether every evaluation that succeeded is here.
    """

    evaluations: Ints
    genes: Words
    costs: Floats
    violations: Floats
    is_whole: bool

    @property
    def is_feasible(self) -> Bools:
        return np.asarray(~self.violations.any(axis=1))


def timeline(result: Result) -> Timeline:
    if "_timeline" not in vars(result):  # A report needs it for several pictures.
        vars(result)["_timeline"] = _gathered(result)
    found: Timeline = vars(result)["_timeline"]
    return found


def _gathered(result: Result) -> Timeline:
    goals, trace, most = result._goals, result.trace, _MOST_WORDS // result.layout.words
    results, genes, outputs = recorded(
        result.layout, goals, result._evaluations, min(_MOST_RECORDED, most)
    )
    made = np.cumsum([each.origin != KNOWN for each in results], dtype=np.int64)
    scores, last = score_rows(goals, outputs), made[-1] if len(made) else 0
    later = trace.evaluations > last
    members = trace.scores.shape[1]
    made = np.append(made, trace.evaluations[later].repeat(members))
    genes = np.concatenate([genes, trace.genes[later].reshape(-1, result.layout.words)])
    scores = np.concatenate([scores, trace.scores[later].reshape(-1, len(goals.names))])
    kept = ~np.isnan(scores[:, 0])
    costs, excesses = np.hsplit(scores[kept], [goals.count])
    return Timeline(made[kept], genes[kept], costs, excesses.clip(0), last >= result.evaluations)
