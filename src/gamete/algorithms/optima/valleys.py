"""The hill-valley test (Ursem, 1999): two solutions share a hill if none between them is worse."""

import numpy as np

from gamete.algorithms.optima.climber import FINISHED, Climb, Climber
from gamete.algorithms.optima.found import Found
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints
from gamete.jit.records import Record, record
from gamete.spaces.rows.distances import distances

RIVALS, PROBES = 3, 5
_TOUCHING = 1e-5  # So near, two summits are one, however rough the ground between them.
_GOLDEN = (5**0.5 - 1) / 2


@record
class Testing(Record):
    rivals: int
    offered: int


class ValleyTest:
    """Tests a climb against the nearest optima, its rivals."""

    def __init__(
        self, task: Task, context: Context, found: Found, climb: Climb, climber: Climber
    ) -> None:
        self._layout, self._found, self._climb, self._climber = task.layout, found, climb, climber
        self._testing = context.record("testing", Testing())
        self._rivals = context.array("rivals", RIVALS, np.int64)
        #: For each rival, the probes that were no worse than both ends; or -1 once one was.
        self._passed = context.array("passed", RIVALS, np.int64)

    def begin(self) -> None:
        climb, found, testing = self._climb, self._found, self._testing
        rivals = np.arange(len(found.genes))
        if climb.progress.state != FINISHED:  # A worse optimum is not where it is going.
            rivals = rivals[found.scores[:, 0] <= climb.scores[0]]
        gaps = distances(self._layout, found.genes[rivals], climb.genes[None])
        nearest = np.argsort(gaps, kind="stable")[:RIVALS]
        testing.rivals, testing.offered = len(nearest), 0
        self._rivals[: len(nearest)] = rivals[nearest]
        self._passed[: len(nearest)] = np.where(gaps[nearest] < _TOUCHING, PROBES, 0)

    @property
    def missing(self) -> int:
        """How many more probes it may need."""
        passed = self._passed[: self._testing.rivals]
        return 0 if (passed >= PROBES).any() else int((PROBES - passed[passed >= 0]).sum())

    @property
    def same_hill(self) -> Ints:
        """Once it needs no more probes: the optima that are on the climb's hill."""
        count = self._testing.rivals
        return self._rivals[:count][self._passed[:count] >= PROBES]

    def offer(self, count: int) -> Ints:
        """Offer probes, and give the rival of each."""
        testing, climb = self._testing, self._climb
        undecided = np.flatnonzero(self._passed[: testing.rivals] >= 0)
        turns, places = np.divmod(testing.offered + np.arange(count), len(undecided))
        testing.offered += count
        rivals = self._rivals[undecided[places]]
        # Even steps could land on a row of peaks. A valley is likeliest near the worse end.
        shares = ((turns + 1) * _GOLDEN % 1) ** 2
        shares = np.where(self._found.scores[rivals, 0] > climb.scores[0], 1 - shares, shares)
        self._climber.between(np.tile(climb.genes, (count, 1)), self._found.genes[rivals], shares)
        return undecided[places]

    def learn(self, rivals: Ints, scores: Floats) -> None:
        """Take the scores of probes. One that failed, or is infeasible, is a valley."""
        climb, passed = self._climb, self._passed
        worse = np.maximum(self._found.scores[self._rivals[rivals], 0], climb.scores[0])
        slack = 2 * climb.progress.spread if climb.progress.state == FINISHED else 0.0
        is_level = scores[:, 0] <= worse + slack + 1e-12 * np.abs(worse)
        is_level &= (scores[:, 1:] <= 0).all(axis=1)
        passed += (passed >= 0) * np.bincount(rivals[is_level], minlength=RIVALS)
        passed[rivals[~is_level]] = -1
