"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983): its settings, and its wiring."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

import numpy as np

from gamete.algorithms.annealing.chain import (
    PASSED,
    VERSION,
    BestFeasible,
    Chain,
    ChainState,
    adopt,
    choose,
    note_parents,
)
from gamete.algorithms.annealing.cooling import Cooling
from gamete.algorithms.annealing.cycles import (
    GENERATION_SIZE,
    MOST_SPECULATIVE,
    CoolingCycle,
    Fixed,
    retune,
    when_due,
)
from gamete.algorithms.annealing.learned_moves import learned_moves
from gamete.algorithms.annealing.penalties import new_penalties
from gamete.algorithms.protocol.horizon import Pace
from gamete.algorithms.protocol.search import Phase, Search, Task
from gamete.core import checks
from gamete.core.counters import Batch, Counters
from gamete.core.feasibility import constrained_cost
from gamete.core.population import Moves, move_rows
from gamete.core.state import Context, Generators
from gamete.jit.arrays import Floats
from gamete.jit.records import Count
from gamete.jit.steps import Program, Step, execute, handle_of, step
from gamete.operators import slots
from gamete.operators.breeding import Breeding, block_rows
from gamete.operators.slots import VariationSlot
from gamete.spaces.rows.layout import Layout

#: After this many candidates in a row that needed no call, every other batch is random.
_LOST_AFTER = 2000
_BINARY_BREADTH = 0.01


@dataclass(frozen=True)
class Annealing:
    """Simulated annealing. One solution is changed a little at a time.

    A change that raises the cost by d is accepted with the chance exp(-d / temperature). With its
    defaults it tunes itself. With all three settings given it is the textbook's method.

    Args:
        mutation: As for `GA`. "auto" uses the moves of the space, and learns which of them pay.
        temperature: The first and the last, in the units of the cost: it falls geometrically over
            the horizon. One number keeps it constant. "auto" sets it from the changes that occur.
        penalty: The cost of a unit by which a constraint is missed. "auto" adapts a weight for each
            constraint. The result is feasible whenever any evaluated solution was.
    """

    mutation: VariationSlot = "auto"
    _: KW_ONLY
    temperature: tuple[float, float] | float | Literal["auto"] = "auto"
    penalty: float | Literal["auto"] = "auto"

    def __post_init__(self) -> None:
        if not slots.variations("mutation", self.mutation) and not self.mutation:
            raise ValueError(f"mutation must change the solution, unlike {self.mutation!r}")
        self._temperatures()
        if not _is_auto(self.penalty):
            checks.number("penalty", self.penalty, 0, above=True)

    def _temperatures(self) -> tuple[float, float]:
        given: Any = self.temperature
        if _is_auto(given):
            return 0.0, 0.0
        pair = given if isinstance(given, tuple | list) else (given, given)
        ends = [checks.number("temperature", end, 0, above=True) for end in pair]
        if len(ends) != 2 or ends[0] < ends[1]:
            raise ValueError(f"temperature must be a pair that does not rise, not {given!r}")
        return ends[0], ends[1]

    def start(self, task: Task, context: Context) -> Search:
        task.require_one_objective(self)
        task.require_static(self)
        if not _is_auto(self.penalty) and not task.goals.constraints:
            raise ValueError(f"penalty={self.penalty} needs constraints to apply to")
        layout, batch, outputs = task.layout, context.batch, len(task.goals.names)
        learns, batch.size = _is_auto(self.mutation), task.concurrency
        capacity = max(task.concurrency, MOST_SPECULATIVE) if learns else task.concurrency
        breeding = Breeding.create(context, layout, 1, capacity, block_rows(layout), outputs)
        rows = breeding.population
        rows.scores[0] = math.nan
        mutation = (
            self.mutation if learns else slots.with_defaults("mutation", self.mutation, layout)
        )
        vary, review = ([], []) if learns else _mutating(mutation, breeding)
        moves = Moves(Count(1), np.zeros(1, np.int64), np.zeros(1, np.int64))
        added = [c for name, c in rows.columns.items() if name not in ("genes", "scores")]
        move_rest = Program(move_rows.bind(moves, column.view(np.uint64)) for column in added)

        state, cooling = context.record("chain", ChainState()), context.record("cooling", Cooling())
        carried = rows.add_column("parent_scores", outputs), rows.add_column("tags", PASSED + 1)
        chain = Chain(state, rows.genes, rows.scores, carried[0][1:], carried[1][1:])
        propose = [*breeding.before, note_parents.bind(batch, chain)]
        if learns:
            fill, review = learned_moves(layout, context.within("moves"), rows, chain, cooling)
            propose = [fill]
        penalties = new_penalties(context, outputs, 0.0 if _is_auto(self.penalty) else self.penalty)
        best = BestFeasible(
            context.array("best", layout.words, np.uint64), context.array("best_scores", outputs)
        )
        fixed = Fixed(
            layout.size, _breadth(layout), task.concurrency, capacity, *self._temperatures()
        )
        cycle, pace = context.record("cycle", CoolingCycle()), context.record("pace", Pace())
        tuned = cycle, pace, fixed, cooling, penalties, chain, best
        tuning = Program([retune.bind(batch, context.counters, *tuned)])
        tune = when_due.bind(cycle, state, handle_of(tuning))
        context.watch("restarts", cycle.as_array()["restarts"])
        context.watch("temperature", cooling.as_array()["temperature"])
        test = choose.bind(batch, context.key, chain, cooling, penalties)
        take = adopt.bind(batch, chain, best, moves, handle_of(move_rest))
        scatter = _scattering(task, context.within("sample"), rows.genes[1:], chain)
        when_lost = _when_lost.bind(
            batch, context.counters, rows.scores, handle_of(Program([scatter]))
        )
        return Search(
            algorithm=replace(self, mutation=mutation),
            candidates={name: column[1:] for name, column in rows.columns.items()},
            genes=rows.genes[:1],
            scores=rows.scores[:1],
            block=breeding.block,
            opening=Phase(vary=[scatter], update=[test, take, tune]),
            later=Phase(propose, [*vary, when_lost], update=[test, *review, take, tune]),
            generation_size=GENERATION_SIZE,
        )


def _breadth(layout: Layout) -> float:
    spaces = [part.space for part in layout.parts]
    binary = sum(list(own.counts).count(2) for space in spaces if (own := space.alleles()))
    return layout.size - binary * (1 - _BINARY_BREADTH)


def _is_auto(setting: object) -> bool:
    return isinstance(setting, str) and setting == "auto"


def _mutating(mutation: VariationSlot, breeding: Breeding) -> tuple[list[Step], list[Step]]:
    """The steps that make candidates by a mutation, and those that tell it their results."""
    mutate, rows = slots.bind_variations("mutation", mutation, breeding), breeding.population
    scores = rows.scores[: 1 + breeding.offspring]
    scales = np.zeros(scores.shape[1] - 1)
    rank = [constrained_cost.bind(scores, scales, breeding.cost)] if len(scales) else []
    return [breeding.inherit(rows.genes), *breeding.births, *mutate], [*rank, *breeding.after]


def _scattering(task: Task, context: Context, candidates: Any, chain: Chain) -> Step:
    """A step that makes a block's candidates random solutions, which have no parent."""
    batch, generators = context.batch, Generators(context)

    def scatter() -> None:
        block = slice(batch.start, batch.stop)
        task.layout.draw(generators.for_row(batch.start), candidates[block])
        chain.parent_scores[block], chain.tags[block] = math.nan, 0
        chain.tags[block, VERSION] = -1

    return scatter


@step
def _when_lost(batch: Batch, counters: Counters, scores: Floats, program: Any) -> None:
    """Run a program while nothing has succeeded, or if moves have long found nothing new."""
    if math.isnan(scores[0, 0]) or (counters.idle_rows > _LOST_AFTER and batch.number % 2):
        execute(program)
