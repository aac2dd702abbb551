"""A sample of the space, and the starts for climbs that are chosen from it."""

import math

import numpy as np

from gamete.algorithms.optima.climber import MOST_STARTS, Climb, Climber
from gamete.algorithms.optima.found import Found
from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.search import Task
from gamete.core.population import Population
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Words
from gamete.jit.records import Record, record


@record
class Sampling(Record):
    rounds: int
    wanted: int
    drawn: int  # Failures too.
    kept: int
    starts: int
    taken: int


class ClimbStarts:
    """Each round has a new and larger sample. It grows faster if the last one's starts ran out."""

    def __init__(self, task: Task, context: Context, climber: Climber, first_size: int) -> None:
        self._climber, width = climber, len(task.goals.names)
        self.sampling = context.record("sampling", Sampling(wanted=first_size))
        capacity, words = max(first_size, climber.largest_sample), task.layout.words
        self._sample = Population(context.within("sample"), capacity, words, width)
        self._starts = Population(
            context.within("starts"), min(capacity, MOST_STARTS), words, width
        )
        self._reaches = self._starts.add_column("reach")[:, 0]

    @property
    def missing(self) -> int:
        """How many more solutions the sample needs."""
        return max(0, self.sampling.wanted - self.sampling.drawn)

    def add(self, genes: Words, scores: Floats) -> None:
        """Add solutions to the sample. If it has no room for all, it keeps the best."""
        sampling, sample, rows = self.sampling, self._sample, ~np.isnan(scores[:, 0])
        sampling.drawn += len(genes)
        genes, scores = genes[rows], scores[rows]
        if sampling.kept + len(genes) > sample.rows:
            genes = np.vstack([sample.genes[: sampling.kept], genes])
            scores = np.vstack([sample.scores[: sampling.kept], scores])
            best = np.argsort(single_cost(scores), kind="stable")[: sample.rows]
            genes, scores, sampling.kept = genes[best], scores[best], 0
        places = slice(sampling.kept, sampling.kept + len(genes))
        sample.genes[places], sample.scores[places], sampling.kept = genes, scores, places.stop

    def choose(self, found: Found, climb: Climb) -> None:
        """Turn the sample into starts, and begin the next one."""
        sampling, known = self.sampling, len(found.genes)
        genes = np.vstack([found.genes, self._sample.genes[: sampling.kept]])
        scores = np.vstack([found.scores, self._sample.scores[: sampling.kept]])
        sampling.starts = sampling.taken = 0
        if sampling.kept:
            order = np.argsort(single_cost(scores), kind="stable")
            rows, reaches = self._climber.starts(genes[order])
            new = np.flatnonzero(order[rows] >= known)[: self._starts.rows]
            rows, count = order[rows[new]], len(new)
            self._starts.genes[:count], self._starts.scores[:count] = genes[rows], scores[rows]
            self._reaches[:count], sampling.starts = reaches[new], count
            costs = np.sort(scores[scores[:, 0] < math.inf, 0])
            climb.progress.scale = costs[len(costs) // 2] - costs[0] if len(costs) else 0.0
        sampling.rounds, sampling.drawn, sampling.kept = sampling.rounds + 1, 0, 0
        self._grow(1.3)

    def take(self, climb: Climb) -> float | None:
        """Put the climb at the next start, and give its reach; or None if there is none."""
        row = self.sampling.taken
        if row == self.sampling.starts:
            self._grow(1.5)
            return None
        self.sampling.taken += 1
        climb.genes[:], climb.scores[:] = self._starts.genes[row], self._starts.scores[row]
        return float(self._reaches[row])

    def _grow(self, factor: float) -> None:
        self.sampling.wanted = min(int(factor * self.sampling.wanted), self._sample.rows)
