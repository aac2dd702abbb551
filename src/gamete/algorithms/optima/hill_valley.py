"""Finding every optimum, after HillVallEA (Maree, Alderliesten, Thierens and Bosman, 2018).

A round samples the space, and climbs from each sample that may be on a hill of its own.
The hill-valley test stops a climb of a known hill, and decides whether a summit is new.
"""

import math
from dataclasses import dataclass

import numpy as np

from gamete.algorithms.cma.distribution import default_size
from gamete.algorithms.optima.climber import CLIMBING, FINISHED, Climb, Climber
from gamete.algorithms.optima.cma_climber import MOST_GROWTH, CMAClimber
from gamete.algorithms.optima.found import Found
from gamete.algorithms.optima.mutation_climber import MutationClimber
from gamete.algorithms.optima.starts import ClimbStarts
from gamete.algorithms.optima.valleys import PROBES, RIVALS, ValleyTest
from gamete.algorithms.protocol.search import Phase, Search, Task
from gamete.core.population import Population
from gamete.core.state import Context, Generators
from gamete.jit.records import Record, record
from gamete.operators.breeding import block_rows
from gamete.spaces.rows.box import new_box

_SAMPLE, _TEST, _CLIMB = range(3)
_SAMPLES_A_BATCH = 512
#: Once so many optima are known, lesser ones are climbed to the top with this share of the run.
_EXACT, _LESSER_SHARE = 10, 0.1


@dataclass(frozen=True)
class HillValley:
    """What `optima=True` runs, on any space. It needs no radius, and no number of optima."""

    def start(self, task: Task, context: Context) -> Search:
        task.require_one_objective(self)
        task.require_static(self)
        rounds = _Rounds(task, context)
        rows, phase = rounds.rows, Phase(propose=[rounds.propose], update=[rounds.update])
        rows.genes[:], rows.scores[:] = task.layout.any_row, math.nan
        size = max(4, task.concurrency)
        return Search(
            *(self, rows.columns, rows.genes[:size], rows.scores[:size]),
            block=block_rows(task.layout),
            opening=phase,
            later=phase,
            generation_size=max(100, task.concurrency),
            learn=rounds.starts.add,
            optima=(lambda: (rounds.found.genes, rounds.found.scores)),
        )


@record
class ClusteringStage(Record):
    kind: int
    number: int  # Candidates carry it, so that a late result does not count for a later stage.
    allowance: float  # The candidates that may be spent on finishing climbs to lesser optima.
    is_finishing: int
    unrewarded: int  # Candidates since the round began, or last found one of the best optima.


class _Rounds:
    def __init__(self, task: Task, context: Context) -> None:
        layout, self._batch, self._least = task.layout, context.batch, task.concurrency
        self._generators, self._stage = (
            Generators(context),
            context.record("stage", ClusteringStage()),
        )
        room = _SAMPLES_A_BATCH if layout.words < 200 else RIVALS * PROBES
        capacity = max(room, MOST_GROWTH * default_size(layout.size), task.concurrency)
        rows = self.rows = Population(context, capacity, layout.words, len(task.goals.names))
        self._numbers, self._rivals = rows.add_column("stage", 2, np.int64).T
        self.found, self._climb = Found(task, context.within("found")), Climb(task, context)
        self._climber = _climber_for(task, context.within("climber"), rows, self._climb)
        first = max(min(16 * (layout.size + 1), self._climber.largest_sample), 8)
        self.starts = ClimbStarts(task, context.within("starts"), self._climber, first)
        self._test = ValleyTest(
            task, context.within("test"), self.found, self._climb, self._climber
        )
        self._set_size()

    def propose(self) -> None:
        stage, size, rng = self._stage, self._batch.size, self._generators.for_row(0)
        self._numbers[:size] = stage.number if stage.kind != _SAMPLE else -1
        if stage.kind == _SAMPLE:
            self._climber.draw(rng, self.found.genes, self.rows.genes[:size])
        elif stage.kind == _TEST:
            self._rivals[:size] = self._test.offer(size)
        else:
            self._climber.offer(rng)

    def update(self) -> None:
        stage, rows, numbers = self._stage, self.rows, self._numbers[: self._batch.size]
        stage.unrewarded += len(numbers)
        stage.allowance += _LESSER_SHARE * len(numbers)
        if len(sampled := np.flatnonzero(numbers < 0)):
            self.starts.add(rows.genes[sampled], rows.scores[sampled])
        own = np.flatnonzero(numbers == stage.number)
        if stage.kind == _CLIMB:
            self._climber.learn(own)
            progress = self._climb.progress
            if progress.is_lesser and stage.allowance < 0 and not stage.is_finishing:
                self._next_start()
            else:
                stage.is_finishing = progress.is_lesser
                stage.allowance -= len(own) * progress.is_lesser
                if progress.state != CLIMBING:
                    self._begin_test()
        elif stage.kind == _TEST:
            self._test.learn(self._rivals[own], rows.scores[own])
        elif not self.starts.missing:
            self.starts.choose(self.found, self._climb)
            stage.unrewarded = 0
            self._next_start()
        while stage.kind == _TEST and not self._test.missing:
            self._end_test()
        self._set_size()

    def _set_size(self) -> None:
        kind, size = self._stage.kind, self._climb.progress.size
        if kind != _CLIMB:
            size = min((self.starts if kind == _SAMPLE else self._test).missing, self.rows.rows)
        self._batch.size = max(size, self._least)

    def _enter(self, kind: int) -> None:
        self._stage.kind, self._stage.number = kind, self._stage.number + 1

    def _next_start(self) -> None:
        climb, costs, sampling = self._climb, self.found.scores[:, 0], self.starts.sampling
        # The later starts are the worse, so after a while a new sample is the better bet.
        is_spent = self._stage.unrewarded > sampling.wanted / 2 + 1000
        if is_spent or (reach := self.starts.take(climb)) is None:
            self._enter(_SAMPLE)
            return
        climb.progress.rival = costs[0] if len(costs) >= _EXACT else math.inf
        climb.progress.is_lesser = self._stage.is_finishing = 0
        self._climber.begin(reach, sampling.rounds - 1, self._generators.for_row(sampling.taken))
        if climb.progress.state == CLIMBING:
            self._enter(_CLIMB)
        else:
            self._begin_test()

    def _begin_test(self) -> None:
        self._enter(_TEST)
        self._test.begin()

    def _end_test(self) -> None:
        climb, found, same = self._climb, self.found, self._test.same_hill
        if climb.progress.state != FINISHED and not len(same):
            climb.progress.state = CLIMBING
            self._enter(_CLIMB)
            return
        cost = climb.scores[0]
        is_summit = climb.progress.state == FINISHED and cost < math.inf
        if is_summit and (climb.scores[1:] <= 0).all() and (cost < found.scores[same, 0]).all():
            found.add(climb.genes, climb.scores, same)
            if not len(same) and cost <= found.scores[0, 0] + 1e-3 * climb.progress.scale:
                self._stage.unrewarded = 0
        self._next_start()


def _climber_for(task: Task, context: Context, rows: Population, climb: Climb) -> Climber:
    spaces = [part.space for part in task.layout.parts]
    if all(space.scale and not space.scale.whole and not space.when for space in spaces):
        box = new_box(task.layout)
        if len(box.columns):
            return CMAClimber(task, context, box, rows, climb)
    return MutationClimber(task, context, rows, climb)
