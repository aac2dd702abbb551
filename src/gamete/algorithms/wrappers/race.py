"""Two algorithms that take turns, so that the one that does better gets most of the evaluations."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gamete.algorithms.protocol.composite import CompositeSearch, start_inner
from gamete.algorithms.protocol.horizon import Pace, evaluations_left
from gamete.algorithms.protocol.search import Algorithm, Phase, Search, Task
from gamete.core import checks
from gamete.core.counters import Batch, Counters, new_counters
from gamete.core.feasibility import beats, widen_scales
from gamete.core.population import copy_row
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record
from gamete.jit.steps import Program, execute, handle_of, step

_FIRST, _SECOND = 0, 1
_GENERATION_SIZE = 100
#: The second's first turn, in evaluations a gene, and the factor by which its turns grow.
_OPENING, _GROWTH = 15, 3
#: The first's evaluations in all, over the second's latest turn: at the start, while the first
#: leads, and while it trails.
_HEAD_START, _LEADING, _TRAILING = 2.0, 6.0, 1.5
#: The most of the horizon that the first gets while it does not lead.
_TRIAL_SHARE = 0.1
#: A turn ends early after this many candidates in a row that needed no call.
_IDLE = 2000


@record
class Turn(Record):
    runner: int
    until: float  # The runner's own evaluations at which it ends. 0 before the first turn.
    length: float  # Of the second's next turn, or infinity for all that is left.
    counted: int  # The run's evaluations that have been credited.
    idle_from: int


@dataclass(frozen=True)
class Race:
    """Two algorithms take turns that grow longer, and the one with the better result gets more.

    Args:
        first: An algorithm that needs no horizon. It has a head start, and wins ties. While it
            leads it gets four fifths of the evaluations, and otherwise a tenth at most.
        second: One that plans for a horizon, such as `Annealing`. Each turn is one horizon to it.
    """

    first: Algorithm
    second: Algorithm

    def __post_init__(self) -> None:
        for name, given in (("first", self.first), ("second", self.second)):
            if isinstance(given, type) or not hasattr(given, "start"):
                raise TypeError(
                    f"{name} must be an algorithm such as gm.GA(), not {checks.shown(given)}"
                )

    def start(self, task: Task, context: Context) -> Search:
        task.require_one_objective(self)
        task.require_static(self)
        own = [context.within(name) for name in ("first", "second")]
        counters = tuple(part.record("counters", new_counters()) for part in own)
        inner = [
            start_inner(algorithm, task, replace(part, counters=count))
            for algorithm, part, count in zip((self.first, self.second), own, counters, strict=True)
        ]
        composite, batch = CompositeSearch(task, context, inner), context.batch
        turn, outputs = context.record("turn", Turn()), len(task.goals.names)
        genes = context.array("genes", (2, task.layout.words), np.uint64)
        bests, scales = context.array("bests", (2, outputs)), context.array("scales", outputs - 1)
        bests[:], batch.size = math.nan, inner[0].batch.size
        offers = (handle_of(Program([offer])) for offer in composite.offering_all())
        rows, pace = composite.rows, context.record("pace", Pace())
        sizes = task.layout.size, max(_GENERATION_SIZE, task.concurrency)
        update = [
            _keep_bests.bind(batch, composite.owner, rows.genes, rows.scores, genes, bests, scales),
            _take_turns.bind(turn, context.counters, pace, counters, bests, scales, *sizes),
            *composite.deliveries,
        ]
        phase = Phase(propose=[_offer.bind(batch, turn, *offers)], update=update)
        settings = Race(*(adapter.search.algorithm for adapter in inner))
        search = composite.search(settings, genes, bests, phase)
        return replace(search, generation_size=_GENERATION_SIZE, effort=1)


@step
def _offer(batch: Batch, turn: Turn, first: Any, second: Any) -> None:
    batch.size = 0
    execute(second if turn.runner else first)


@step
def _keep_bests(
    batch: Batch,
    owners: Ints,
    genes: Words,
    scores: Floats,
    best_genes: Words,
    bests: Floats,
    scales: Floats,
) -> None:
    for row in range(batch.size):
        widen_scales(scores[row], scales)
        if owners[row] >= 0 and beats(scores[row], bests[owners[row]], scales):
            copy_row(genes[row], best_genes[owners[row]])
            copy_row(scores[row], bests[owners[row]])


@step
def _take_turns(
    turn: Turn,
    run: Counters,
    pace: Pace,
    counters: tuple[Counters, ...],
    bests: Floats,
    scales: Floats,
    genes: int,
    generation_size: int,
) -> None:
    first, second = counters[_FIRST], counters[_SECOND]
    own, left = second if turn.runner else first, evaluations_left(pace, run, generation_size)
    own.evaluations, turn.counted = (
        own.evaluations + run.evaluations - turn.counted,
        run.evaluations,
    )
    turn.idle_from = min(turn.idle_from, run.idle_rows)
    own.idle_rows, own.generation = run.idle_rows, run.generation
    trial = _TRIAL_SHARE * (run.evaluations + left) if left > 0 else math.inf
    if not turn.until:
        turn.length = max(min(_OPENING * genes, trial / _HEAD_START), 1.0)
        # On an easy problem, one try of each gene is all that is needed.
        turn.until = max(_HEAD_START * turn.length, min(1.1 * genes, 5 * trial))
    elif turn.runner and turn.length == math.inf and left > 0:
        turn.until = second.horizon_evaluations = second.evaluations + left
    elif own.evaluations >= turn.until or run.idle_rows - turn.idle_from > _IDLE:
        if turn.runner:
            leads = beats(bests[_SECOND], bests[_FIRST], scales)
            _plan_round(turn, first.evaluations, run.evaluations, trial, leads)
        else:
            turn.until = second.horizon_evaluations = second.evaluations + (
                min(turn.length, left) if left > 0 else min(turn.length, run.evaluations)
            )
        turn.runner, turn.idle_from = 1 - turn.runner, run.idle_rows


@inline
def _plan_round(turn: Turn, by_first: int, spent: int, trial: float, second_leads: bool) -> None:
    """Set the first's next turn, and the second's after it."""
    turn.length = min(_GROWTH * turn.length, _GROWTH * float(spent))
    if not second_leads:
        turn.until = _LEADING * turn.length
    elif trial == math.inf:
        turn.until = max(by_first + 1.0, turn.length / _GROWTH)
    elif _TRAILING * turn.length <= trial:
        turn.until = _TRAILING * turn.length
    else:
        turn.until, turn.length = max(by_first, 1), math.inf
