"""Descents side by side, as one search. Spare workers try new starts."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gamete.algorithms.gauss_newton.descent import Descent
from gamete.algorithms.gauss_newton.parameters import Parameters
from gamete.algorithms.gauss_newton.starts import BestFit, Starts, promise
from gamete.algorithms.protocol.search import Phase, Search, Task
from gamete.core.blas import on_one_thread
from gamete.core.population import Population
from gamete.core.state import Context, Generators
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.records import Record, record
from gamete.operators.breeding import block_rows

MAX_AXES = 500
_MOST_DESCENTS = 32
_CANDIDATES = 2  # For a start, for each axis.
_START = -3  # The purpose of a candidate from which a descent may start.


@dataclass(frozen=True)
class GaussNewton:
    """For `least_squares`: Gauss-Newton steps on a model of each residual, with restarts.

    It needs no derivatives, and most steps cost one evaluation. Genes that are not numbers change
    only at a restart. A generation is twice as many evaluations as there are numbers, and 10 more.
    """

    vector: ClassVar[str] = "residuals"

    def start(self, task: Task, context: Context) -> Search:
        task.require_one_objective(self)
        task.require_static(self)
        parameters = Parameters(task.layout)
        if not 0 < len(parameters) <= MAX_AXES:
            raise ValueError(
                f"GaussNewton takes 1 to {MAX_AXES} numbers that can vary, not {len(parameters)}:"
                " name no algorithm"
            )
        fits = _Fits(task, context, parameters)
        phase = Phase([on_one_thread(fits.propose)], update=[on_one_thread(fits.update)])
        context.batch.size = 1
        return Search(
            *(self, fits.rows.columns, fits.best.genes, fits.best.scores, block_rows(task.layout)),
            opening=phase,
            later=phase,
            keeps_offers=True,
            generation_size=2 * len(parameters) + 10,
            offers_initial=True,
            learn=fits.learn,
            recommend=fits.recommend,
        )


@record
class AwaitedRound(Record):
    """The candidates that one descent waits for."""

    number: int
    missing: int
    overtaken: int  # Other results that have come in meanwhile.
    is_descending: int
    is_thorough: int
    has_favourite: int
    promise: float  # Of the start that leads.


@record
class Restarts(Record):
    count: int
    guesses: int  # How many of `initial` have had a descent.
    is_polished: int  # A descent has converged at the best fit.
    has_outside_best: int
    favourite_merit: float


class _Slot:
    """A descent, and the search for its next start."""

    def __init__(self, task: Task, context: Context, parameters: Parameters) -> None:
        self.descent = Descent(task, context.within("descent"), parameters)
        self.start = BestFit(task, context.within("start"))
        self.round = context.record("round", AwaitedRound())


class _Fits:
    def __init__(self, task: Task, context: Context, parameters: Parameters) -> None:
        self._task, self._parameters, self._batch = task, parameters, context.batch
        self._generators, axes = Generators(context), len(parameters)
        self.best, self._spare = (BestFit(task, context.within(name)) for name in ("best", "spare"))
        self._starts = Starts(task, context, parameters, self.best)
        self._restarts = context.record("restarts", Restarts(favourite_merit=math.inf))
        self._favourite = context.array("favourite", task.layout.words, np.uint64)
        count = min(max(task.concurrency // (axes + 1), 1), _MOST_DESCENTS)
        self._slots = [_Slot(task, context.within(str(n)), parameters) for n in range(count)]
        self._width = task.concurrency // count
        capacity = (
            count * max(_CANDIDATES * axes + 1, self._width) + task.concurrency + len(task.initial)
        )
        self.rows = Population(context, capacity, task.layout.words, len(task.goals.names))
        #: A candidate's descent or else -1, its round, and its purpose.
        self._tickets = self.rows.add_column("ticket", 3, np.int64)

    def propose(self) -> None:
        size, width = 0, self._task.concurrency
        with np.errstate(all="ignore"):
            for index, slot in enumerate(self._slots):
                if not slot.round.missing:
                    genes, purposes = self._next_round(slot)
                    current, rows = slot.round, slice(size, size + len(genes))
                    current.number, current.missing = current.number + 1, len(genes)
                    current.overtaken, size = 0, rows.stop
                    self.rows.genes[rows], self._tickets[rows, 2] = genes, purposes
                    self._tickets[rows, :2] = index, current.number
            self._batch.size = max(1, math.ceil(size / width)) * width
            if (spare := slice(size, self._batch.size)).stop > size:
                rng = self._generators.for_row(0)
                self.rows.genes[spare] = self._starts.draw(rng, spare.stop - size)
                self._tickets[spare] = -1

    def _next_round(self, slot: _Slot) -> tuple[Words, Ints | int]:
        descent, current, restarts = slot.descent, slot.round, self._restarts
        if restarts.has_outside_best and (restarts.count or not len(self._task.initial)):
            slot.start.clear()
            slot.start.add(self.best.genes, self.best.scores)
            restarts.guesses *= restarts.count > 2
            restarts.has_outside_best, current.is_descending, current.is_thorough = 0, 0, 1
        if not current.is_descending:
            if not slot.start:
                return self._candidates_for_start(current), _START
            [outputs] = self._outputs(slot.start.genes, slot.start.scores)
            slot.start.clear()
            if outputs is None:
                return self._nudged(slot.start.genes), _START
            rival = math.inf if current.is_thorough else self.best.value
            descent.begin(slot.start.genes[0], outputs, rival, bool(current.is_thorough))
            current.is_descending, current.has_favourite = 1, 0
        offer = descent.offer(self._width - 1)
        if self._task.noisy:
            self._weigh_favourite(slot, is_over=offer is None)
        if offer is not None:
            return offer
        current.is_descending = 0
        if descent.progress.merit <= self.best.value * (1 + 1e-6):
            restarts.is_polished |= descent.progress.is_converged
            self._starts.effects[:] = descent.effects
        return self._candidates_for_start(current), _START

    def _weigh_favourite(self, slot: _Slot, *, is_over: bool) -> None:
        """Under noise, the best fit is the centre that a model rates best, not a lucky draw."""
        descent, restarts = slot.descent, self._restarts
        margin = 0 if is_over and slot.round.is_thorough else descent.resolution
        if slot.round.has_favourite or descent.progress.merit + margin < restarts.favourite_merit:
            for other in self._slots:
                other.round.has_favourite = other is slot
            self._favourite[:], restarts.favourite_merit = descent.genes[0], descent.progress.merit

    def recommend(self) -> Words | None:
        return self._favourite if self._restarts.favourite_merit < math.inf else None

    def _candidates_for_start(self, current: AwaitedRound) -> Words:
        restarts, initial = self._restarts, self._task.initial
        restarts.count, current.is_thorough = restarts.count + 1, 1
        if restarts.count == 1 and len(initial):
            restarts.guesses = len(initial) == 1
            return initial
        if restarts.count % 2 == 0 and restarts.guesses < len(initial):
            restarts.guesses += 1
            return initial[restarts.guesses - 1 : restarts.guesses]
        if restarts.count % 4 == 3 and self.best and not restarts.is_polished:
            return self.best.genes.copy()
        current.is_thorough = 0
        if restarts.count % 3 == 0 and self._spare:
            self._spare.clear()
            return self._spare.genes.copy()
        count = max(self._width, _CANDIDATES * len(self._parameters) if self.best else 1)
        return self._starts.draw(self._generators.for_row(restarts.count), count)

    def _nudged(self, genes: Words) -> Words:
        """A solution next to one whose residuals are unknown, so that no cache has it."""
        parameters, point = self._parameters, self._parameters.locate(genes)
        moves = np.maximum(1e-9 * parameters.sizes(point[0]), parameters.grain(point[0]))
        moves[point[0] + moves > parameters.high] *= -1
        return parameters.place(point + moves * self._generators.for_row(0).random(), genes)

    def _outputs(self, genes: Words, scores: Floats) -> list[Floats | None]:
        """Each solution's residuals and constraint outputs, or None if it has none."""
        goals, measures = self._task.goals, self._task.measures
        assert measures
        outputs = measures(genes)[:, len(goals.descriptors) :]
        is_known = np.isfinite(scores[:, 0]) & bool(outputs.shape[1])
        if goals.constraints:
            outputs = np.hstack([outputs, goals.outputs_of(scores)[:, 1:]])
        is_known &= np.isfinite(outputs).all(axis=1)
        return [row if known else None for row, known in zip(outputs, is_known, strict=True)]

    def update(self) -> None:
        batch, before = slice(self._batch.size), self.best.value
        genes, scores = self.rows.genes[batch], self.rows.scores[batch]
        owners, rounds, purposes = self._tickets[batch].T
        with np.errstate(all="ignore"):
            if self.best.add(genes, scores) and not self.best.value > before * (1 - 1e-6):
                self._restarts.is_polished = self._restarts.has_outside_best = 0
            for index, slot in enumerate(self._slots):
                if slot.round.missing:
                    rows = (owners == index) & (rounds == slot.round.number)
                    self._deliver(slot, genes[rows], scores[rows], purposes[rows])
            if (is_spare := owners < 0).any():
                self._spare.add(genes[is_spare], scores[is_spare])
        self._batch.size = 1

    def _deliver(self, slot: _Slot, genes: Words, scores: Floats, purposes: Ints) -> None:
        current = slot.round
        current.missing -= len(genes)
        current.overtaken += self._batch.size - len(genes)
        # A trial that is never told must not hold its descent up for ever.
        if current.overtaken > 10 * self.rows.rows:
            current.missing = 0
        if not current.is_descending:
            self._choose_start(slot, genes, scores)
            return
        results = self._parameters.locate(genes), self._outputs(genes, scores)
        for purpose, point, outputs in zip(purposes.tolist(), *results, strict=True):
            slot.descent.add(purpose, point, outputs)
        if not current.missing:
            slot.descent.close()

    def _choose_start(self, slot: _Slot, genes: Words, scores: Floats) -> None:
        assert self._task.measures
        residuals = self._task.measures(np.concatenate([self.best.genes, genes]))
        merits = promise(residuals[0], residuals[1:])
        for row in np.flatnonzero(np.isfinite(scores[:, 0])):
            if not slot.start or merits[row] > slot.round.promise:
                slot.start.genes[0], slot.start.scores[0] = genes[row], scores[row]
                slot.round.promise = merits[row]

    def learn(self, genes: Words, scores: Floats) -> None:
        """A result from outside that beats the best fit is the start of the next descent."""
        if self.best.add(genes, scores):
            self._restarts.has_outside_best, self._restarts.is_polished = 1, 0
        else:
            self._spare.add(genes, scores)
