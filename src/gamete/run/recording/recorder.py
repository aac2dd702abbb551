"""The books of a run: what it keeps of all that it evaluated, and the result that they give."""

import math
from functools import partial

import numpy as np

from gamete.algorithms.protocol.search import Search
from gamete.core.state import Context
from gamete.evaluation import scoring
from gamete.evaluation.queue import EvaluationQueue
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.steps import Program, Step
from gamete.run.recording.best import keep_best, new_best
from gamete.run.recording.hall_of_fame import (
    clear_hall_of_fame,
    keep_hall_of_fame,
    new_hall_of_fame,
)
from gamete.run.recording.history import HistoryRecorder
from gamete.run.recording.pareto_archive import ParetoArchive
from gamete.run.recording.trace import TraceRecorder
from gamete.run.results.front import Front
from gamete.run.results.recipe import recipe
from gamete.run.results.result import Result, Violations
from gamete.run.results.view import GenerationView
from gamete.run.settings import Settings
from gamete.spaces.identity import new_identity


class Recorder:
    """Keeps the best, the leaders or the front, and the history.

    Attributes:
        settle: For generation 0 and for the rest, the steps that take in the queue's finished
            entries. Running them twice does no harm.
        close: Steps that end a generation, after the algorithm's update.
    """

    def __init__(
        self,
        context: Context,
        settings: Settings,
        search: Search,
        queue: EvaluationQueue,
        status: Ints,
    ) -> None:
        self._context, self._settings, self._search, self._queue = context, settings, search, queue
        words, goals, counters, entries = (
            queue.layout.words,
            settings.goals,
            context.counters,
            queue.entries,
        )
        # No step or holder refers to `self`: a cycle would keep a finished run's arrays in memory.
        best = self.best = new_best(context.within("best"), words, goals)
        queue.extras.holders.append(lambda: best.genes[None])
        self.close: list[Step] = []
        if goals.count > 1:
            self._archive = ParetoArchive(context.within("front"), words, goals.count)
            queue.extras.holders.append(self._archive.held)
            self.close += [self._archive.prune] if settings.has_patience else []
        else:
            self._hall_of_fame = new_hall_of_fame(context.within("leaders"), words)

        scored = scoring.new_scored_rows(
            search.candidates["genes"], search.candidates["scores"], entries.outputs
        )
        count = scoring.count_finished.bind(
            entries, goals.signs, goals.bounds, counters, status, scored, queue.log.rows
        )
        advance = scoring.pass_settled.bind(context.batch, counters, status, scored)
        self.settle = [[count, *self._keepers(scored), advance]] * 2
        if incumbents := search.incumbents or (settings.dynamic and (search.genes, search.scores)):
            self.settle[1] = [count, self._until_one_succeeds(scored), advance]
            self.close.insert(0, self._judge(*incumbents))
            queue.extras.holders.append(lambda: incumbents[0])
        self._history = HistoryRecorder(
            context.within("history"), goals, search.scores, self.best.ideal
        )
        self._trace = TraceRecorder(context.within("trace"), search, queue.layout, len(goals.names))
        self.close += [self._history.write, *self._trace.steps]
        self.recipe = recipe(settings)

    def _keepers(self, scored: scoring.ScoredRows) -> list[Step]:
        best = keep_best.bind(scored, self._context.counters, self.best)
        if self._settings.goals.count > 1:
            return [best, self._archive.adder(scored)]
        return [
            best,
            keep_hall_of_fame.bind(scored, new_identity(self._queue.layout), self._hall_of_fame),
        ]

    def _until_one_succeeds(self, scored: scoring.ScoredRows) -> Step:
        """A run that stops before its first verdict must still give what has succeeded."""
        keep, best = Program(self._keepers(scored)), self.best
        return lambda: keep() if math.isnan(best.scores[0]) else None

    def _judge(self, genes: Words, scores: Floats) -> Step:
        """A step that forgets all earlier solutions in favour of these."""
        counters, goals, best = self._context.counters, self._settings.goals, self.best
        rows = scoring.new_scored_rows(genes, scores, np.full(scores.shape, math.nan))
        keep = Program(self._keepers(rows))
        clear = (
            self._archive.clear
            if goals.count > 1
            else partial(clear_hall_of_fame, self._hall_of_fame)
        )

        def judge() -> None:
            listed = np.flatnonzero(scores[:, 0] == scores[:, 0])
            if not len(listed):
                return
            before, improved_in = counters.best, counters.improved_in
            rows.rows.used.count, rows.rows.numbers[: len(listed)] = len(listed), listed
            counters.best = best.scores[:] = best.ideal[:] = math.nan
            clear()
            keep()
            best.outputs[: goals.count] = goals.signs * best.scores[: goals.count]
            counters.improved_in = improved_in if counters.best >= before else counters.generation

        return judge

    def view(self) -> GenerationView:
        counters, goals = self._context.counters, self._settings.goals
        value = (
            goals.signs * self.best.ideal if goals.count > 1 else goals.signs * self.best.scores[0]
        )
        values = goals.signs * self._search.scores[:, : goals.count]
        return GenerationView(
            counters.generation,
            counters.evaluations,
            value if goals.count > 1 else float(value[0]),
            values if goals.count > 1 else values[:, 0],
            self._queue.layout,
            None if goals.count > 1 or math.isnan(self.best.scores[0]) else self.best.genes.copy(),
            self._search.genes.copy(),
        )

    def result(self, stop_reason: str) -> Result | None:
        """The run so far, or None if no evaluation has succeeded. It calls no fitness."""
        counters, batch, best = self._context.counters, self._context.batch, self.best
        goals, layout, extras = self._settings.goals, self._queue.layout, self._queue.extras
        if math.isnan(best.scores[0]):
            return None
        if counters.evaluated_in == counters.generation:
            generation, scores = (
                counters.generation,
                self._search.candidates["scores"][: batch.done],
            )
        else:
            generation, scores = counters.generation - 1, self._search.scores
        feasible = not math.isnan(counters.best)
        genes, cost = best.genes[None], best.scores[None, : goals.count]
        if goals.count > 1 and feasible:
            genes, cost = self._archive.front()
        solutions = list(layout.decode(genes).solutions())
        named = zip(goals.names, best.outputs.tolist(), strict=True)
        outputs = {name: value for name, value in named if not math.isnan(value)}
        horizon = counters.horizon_evaluations
        return Result(
            front=Front(
                goals.objectives, solutions, goals.signs * cost, list(map(extras.of, genes))
            ),
            feasible=feasible,
            violations=Violations(
                zip(goals.constraints, best.scores[goals.count :].tolist(), strict=True)
            ),
            evaluations=counters.evaluations + self._queue.entries.in_flight.calls,
            generations=generation,
            stop_reason=stop_reason,
            seconds=counters.seconds,
            seed=self._settings.seed,
            horizon=int(horizon) if horizon < math.inf else None,
            concurrency=self._settings.concurrency,
            cache_hits=counters.cache_hits,
            failure_count=counters.failures,
            failures=self._queue.log.failures(),
            history=self._history.history(generation, scores),
            trace=self._trace.trace(),
            algorithm=self._search.algorithm,
            layout=layout,
            _recipe=self.recipe,
            _outputs=outputs | extras.of(best.genes),
            _hall_of_fame=self._ranked_hall_of_fame(),
            _front_genes=genes.copy(),
        )

    def _ranked_hall_of_fame(self) -> tuple[Words, Floats]:
        genes, cost = self.best.genes[None], self.best.scores[:1]
        if self._settings.goals.count == 1:
            # The best goes first even among equals. Its own slot, or an equal one's, is left out.
            order = np.argsort(self._hall_of_fame.cost, kind="stable")
            order = order[~np.isnan(self._hall_of_fame.cost[order])]
            others = order[(self._hall_of_fame.genes[order] != genes).any(axis=1)][: len(order) - 1]
            genes = np.concatenate([genes, self._hall_of_fame.genes[others]])
            cost = np.concatenate([cost, self._hall_of_fame.cost[others]])
        return genes.copy(), self._context.sign * cost
