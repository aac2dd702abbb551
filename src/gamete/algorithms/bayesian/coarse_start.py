"""Starting from another search's results, without the crowd that it left round its best."""

import numpy as np

from gamete.algorithms.modelling.encoding import Encoding
from gamete.algorithms.modelling.observations import Observations
from gamete.algorithms.protocol.costs import best_rows
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Bools, Floats, Words
from gamete.jit.records import Record, record

#: A result is crowded if a better one is within this share of every range.
_GAP = 0.07
#: The steps that are tried without the crowd, and the gain that shows them right, as a share of
#: the way from the best value to the median.
_TRIES, _GAIN = 3, 1e-3
_LEAST_CROWD, _MOST_CROWD, _MOST_CENTRES = 10, 150, 300


@record
class Crowd(Record):
    size: int
    tries: int
    target: float


class CoarseStart:
    """Sets a crowd of results aside, and brings it back only if long steps gain nothing.

    A crowd makes the trust region tiny. That is right at an optimum, and wrong at a bound or a
    limit that has since moved.
    """

    def __init__(self, task: Task, context: Context, observations: Observations) -> None:
        self._task, self._observations = task, observations
        self._crowd = context.record("crowd", Crowd())
        self._genes = context.array("genes", (_MOST_CROWD, task.layout.words), np.uint64)
        self._scores = context.array("scores", (_MOST_CROWD, len(task.goals.names)))

    def learn(self, genes: Words, scores: Floats) -> None:
        """Give results from outside to the observations."""
        task, crowd = self._task, self._crowd
        if len(genes) > _LEAST_CROWD and task.goals.count == 1 and not (task.noisy or crowd.size):
            order = best_rows(scores, 1, len(scores), np.random.default_rng(0))
            is_crowded = _crowded(Encoding(task.layout), genes[order])
            if len(rows := order[is_crowded][:_MOST_CROWD]) >= _LEAST_CROWD:
                self._genes[: len(rows)], self._scores[: len(rows)] = genes[rows], scores[rows]
                kept = np.delete(np.arange(len(genes)), order[is_crowded])
                crowd.size, crowd.tries = len(rows), 0
                crowd.target = _target(scores[order[0]], scores[kept])
                genes, scores = genes[kept], scores[kept]
        self._observations.add(genes, scores)

    def judge(self, scores: Floats) -> None:
        """Take the scores of the search's own steps."""
        crowd = self._crowd
        crowd.tries += len(scores)
        if ((scores[:, 0] < crowd.target) & (scores[:, 1:] <= 0).all(axis=1)).any():
            crowd.size = 0
        elif crowd.size and crowd.tries >= _TRIES:
            self._observations.add(self._genes[: crowd.size], self._scores[: crowd.size])
            crowd.size = 0


def _target(best: Floats, scores: Floats) -> float:
    """What a feasible result must beat."""
    if not (np.isfinite(best[0]) and (best[1:] <= 0).all()):
        return np.inf
    return float(best[0] - _GAIN * np.nanmedian(np.abs(scores[:, 0] - best[0])))


def _crowded(encoding: Encoding, ranked: Words) -> Bools:
    points = encoding.points(ranked)
    is_crowded, left = np.zeros(len(points), np.bool_), np.arange(len(points))
    for _ in range(_MOST_CENTRES):
        if len(left) > 1:
            is_near = encoding.gaps(points[left[1:]], points[left[:1]]) < _GAP
            is_crowded[left[1:][is_near]], left = True, left[1:][~is_near]
    return is_crowded
