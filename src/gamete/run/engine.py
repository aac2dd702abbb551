"""Wiring an algorithm, an evaluator and the books of a run into the plans that the loop runs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gamete.algorithms.default.choice import default_algorithm
from gamete.algorithms.protocol.generation import Plan, new_plan
from gamete.algorithms.protocol.search import Phase
from gamete.algorithms.wrappers.noisy import start_noisy
from gamete.core.state import Context
from gamete.evaluation import scoring
from gamete.evaluation.cache import Cache
from gamete.evaluation.evaluators.plain import BatchEvaluator
from gamete.evaluation.evaluators.pooled import PooledEvaluator
from gamete.evaluation.queue import REJECTED, EvaluationQueue, Evaluator
from gamete.jit.steps import Program, Step
from gamete.operators.custom import rewrite_each
from gamete.run.loop import bind_loop
from gamete.run.recording.recorder import Recorder
from gamete.run.settings import Settings
from gamete.run.stopping import IDLE_ROWS, REASONS, Limits, stop_reason
from gamete.spaces.layout import Decoder, Layout

_QUEUE_BYTES = 2**16  # Decoded solutions are still in the processor's cache when they are scored.


class Engine:
    """One run's state and steps. Without an evaluator, the caller supplies the outputs."""

    def __init__(self, layout: Layout, settings: Settings, evaluator: Evaluator | None) -> None:
        self.layout, self.settings, self._evaluator = layout, settings, evaluator
        self.caches = (
            (not evaluator or evaluator.caches) if settings.cache is None else settings.cache
        )
        sign = float(settings.goals.signs[0])
        context = self.context = Context(settings.seed, sign, counters=settings.new_counters())
        counters = context.record("clock", context.counters)
        batch = context.record("batch", context.batch)
        context.control.max_evals = settings.limits.max_evals

        task = settings.task(self.caches)
        algorithm = settings.algorithm or default_algorithm(
            task, counters.horizon_evaluations, settings.counts_generations
        )
        start = partial(start_noisy, algorithm) if task.noisy else algorithm.start
        self.search = start(task, context.within("algorithm"))
        settings.limits.idle_rows = IDLE_ROWS // self.search.effort
        genes = self.search.candidates["genes"]

        whole_batch = evaluator is None or evaluator.whole_batch
        capacity = len(genes) if whole_batch else 1 + _QUEUE_BYTES // layout.solution_bytes
        skip_errors = settings.on_error == "skip"
        self.queue = EvaluationQueue(
            context, layout, genes, capacity, settings.goals.names, skip_errors
        )
        self.status = context.array("status", len(genes), np.int64)
        self.recorder = Recorder(context, settings, self.search, self.queue, self.status)
        self._settle = [Program(steps) for steps in self.recorder.settle]

        self._prepare: list[Step] = [scoring.mark_waiting.bind(batch, self.status)]
        self._remember: list[Step] = []
        self._score: list[Step] = []
        if repair := settings.repair:
            rewrite = partial(rewrite_each, batch, layout, genes, self.search.block)
            self._prepare.append(rewrite("repair", lambda solution, _: repair(solution)))
        if settings.valid and evaluator is not None:
            self._prepare.append(self._rejecter(settings.valid))
        if evaluator is not None:
            self._add_evaluator(evaluator)
        phases = self.search.opening, self.search.later
        self.plans = list(map(self._plan, phases, self.recorder.settle))
        arguments = (
            batch,
            counters,
            settings.limits,
            context.control,
            self.search.block,
            whole_batch,
        )
        self._loops = [bind_loop(plan, *arguments) for plan in self.plans]

    def _rejecter(self, valid: Callable[[Any], Any]) -> Step:
        batch, candidates, status = self.context.batch, self.search.candidates, self.status
        decoder = Decoder(self.layout, candidates["genes"], self.search.block)

        def reject_invalid() -> None:
            decoder.decode(batch.start, batch.stop)
            for row, solution in enumerate(decoder.solutions(), batch.start):
                if not valid(solution):
                    status[row], candidates["scores"][row] = REJECTED, np.nan

        return reject_invalid

    def _add_evaluator(self, evaluator: Evaluator) -> None:
        context, status, entries = self.context, self.status, self.queue.entries
        genes, scores = self.search.candidates["genes"], self.search.candidates["scores"]
        if self.caches:
            cache = Cache(context.within("cache"), self.layout, genes, scores, status)
            self._prepare.append(cache.recall)
            self._remember.append(cache.remember)
        decoder, is_batch = self.queue.decoder, isinstance(evaluator, BatchEvaluator)
        self._score = [
            scoring.claim.bind(context.batch, context.counters, context.control, status, entries),
            *([] if is_batch and decoder.stacks_directly else decoder.steps),
            evaluator.bind(self.queue),
        ]

    def _plan(self, phase: Phase, settle: list[Step]) -> Plan:
        update = [*self._remember, *phase.update, *self.recorder.close]
        if self.settings.callback:
            update.append(
                partial(_call_back, self.settings.callback, self.recorder, self.settings.limits)
            )
        update.append(scoring.end_generation.bind(self.context.counters))
        score = [*self._score, *settle]
        return new_plan(phase.propose, phase.vary, phase.improve, self._prepare, score, update)

    def advance(self) -> None:
        """Run the loop until it pauses."""
        self._loops[self.context.batch.closed > 0]()

    def settle(self) -> None:
        """Count the queue's finished entries."""
        self._settle[self.context.batch.closed > 0]()

    def wind_down(self, seconds: float) -> None:
        """Start no more calls, and count those in flight that finish within this time."""
        if isinstance(self._evaluator, PooledEvaluator) and self._evaluator.wind_down(seconds):
            try:
                self.plans[self.context.batch.closed > 0].score()
            finally:
                self.settle()

    def stop_reason(self) -> str:
        """Why the run must stop, or "" if it may go on."""
        counters, batch, control = self.context.counters, self.context.batch, self.context.control
        if batch.is_open and batch.done == batch.size:
            return ""
        return REASONS[stop_reason(counters, self.settings.limits, control, bool(batch.is_open))]


def _call_back(callback: Callable[[Any], Any], recorder: Recorder, limits: Limits) -> None:
    answer = callback(recorder.view())
    # Only True stops: a callback that ends with file.write(...) returns a count.
    if isinstance(answer, bool | np.bool_) and answer:
        limits.asked_to_stop = 1
