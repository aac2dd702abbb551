"""Local search with clause weights, as a part of a genetic algorithm."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gamete.core import checks
from gamete.core.population import copy_row
from gamete.core.random import Stream, below, word
from gamete.jit.arrays import Array, Ints, Words
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record
from gamete.jit.steps import Step
from gamete.operators.breeding import Breeding
from gamete.operators.local_search import resumable
from gamete.problems.maxsat.flips import (
    FlipState,
    add_penalty,
    flip,
    load_assignment,
    new_flip_state,
    toggle,
)
from gamete.problems.maxsat.instance import MaxSatInstance
from gamete.problems.maxsat.penalties import (
    DIVERSIFY,
    INTENSIFY,
    Penalties,
    lower_penalties,
    new_penalties,
    raise_penalties,
)
from gamete.problems.problem import require_problem, require_space

_SAMPLE = 15
_OFTEN, _AT_TIMES, _SELDOM = 4, 10, 100  # Rises of the penalties between two falls.


@dataclass(frozen=True)
class ClauseWeighting:
    """For `GA(improve=...)`: flip variables greedily, and penalise the clauses that stay broken.

    The child becomes the best assignment on the way: the one with the fewest broken hard clauses,
    and then the least unsatisfied weight. Soft clauses are ignored until the hard ones have
    all held once in the run.

    Args:
        patience: The steps without a better assignment that end the search of one child.
            Default: 2,000, and one for each variable.
    """

    problem: MaxSatInstance
    patience: int | None = None

    def __post_init__(self) -> None:
        require_problem(self.problem, MaxSatInstance)
        if self.patience is not None:
            checks.whole("patience", self.patience, 1, 10**9)

    def bind(self, breeding: Breeding) -> list[Step]:
        require_space(self, self.problem, breeding.space)
        context, formula, size = breeding.context, self.problem.formula, self.problem.space.size
        search = WeightingSearch(
            new_flip_state(context, formula, size),
            new_penalties(context, formula),
            context.record("progress", WeightingProgress()),
            context.array("flipped_at", size, np.int64),
            context.array("trail", 1 + size // 64, np.uint32),
            int(self.patience or 2_000 + size),
        )
        return [_bind_search(breeding, search)]


@record
class WeightingProgress(Record):
    best_weight: float
    best_hard: int
    best_at: int
    flips: int  # Since the best.
    rises: int
    mode: int
    period: int
    was_feasible: int


class WeightingSearch(NamedTuple):
    """`trail` has the flips since the best, as long as making them is quicker than a copy."""

    state: FlipState
    penalties: Penalties
    progress: WeightingProgress
    flipped_at: Ints
    trail: Array
    patience: int


@inline
def _prefers(gain: Ints, flipped_at: Ints, a: int, b: int) -> bool:
    """Whether to flip a before b, which may be -1 for none. A tie goes to the longer at rest."""
    return bool(
        b < 0 or gain[a] > gain[b] or (gain[a] == gain[b] and flipped_at[a] < flipped_at[b])
    )


@inline
def _promising(state: FlipState, flipped_at: Ints, draws: Stream) -> int:
    """The best of a sample of the variables with a gain, or -1 if there is none."""
    totals, best, seen, draw = state.totals, -1, 0, 1
    while seen < min(_SAMPLE, totals.listed):
        place = seen if totals.listed <= _SAMPLE else below(draws, draw, totals.listed)
        variable, draw = np.int64(state.promising[place]), draw + 1
        if state.gain[variable] > 0:
            best = int(variable) if _prefers(state.gain, flipped_at, int(variable), best) else best
            seen += 1
        else:
            totals.listed -= 1
            state.promising[place], state.is_listed[variable] = (
                state.promising[totals.listed],
                False,
            )
    return best


@inline
def _escape(search: WeightingSearch, draws: Stream) -> int:
    """Change the penalties at a local optimum. Gives a variable to flip all the same, or -1."""
    state, progress, totals, formula = (
        search.state,
        search.progress,
        search.state.totals,
        search.state.formula,
    )
    start, count = (0, totals.hard) if totals.hard else (formula.hard, totals.soft)
    raise_penalties(state, search.penalties, progress.mode, start, count)
    progress.rises += 1
    # While intensifying, hard clauses weigh too much once they leave no hope of a better solution.
    is_beaten = totals.hard == 0 or (
        progress.best_hard == 0 and totals.weight >= progress.best_weight
    )
    is_strict = progress.mode == INTENSIFY and formula.hard > 0 and is_beaten
    if is_strict or progress.rises % progress.period == 0:
        lower_penalties(state, search.penalties, progress.mode)
    best = -1
    if progress.mode == INTENSIFY and not totals.hard:
        clause = state.broken[start + below(draws, 0, count)]
        for place in range(formula.starts[clause], formula.starts[clause + 1]):
            variable = int(np.int64(formula.literals[place]) >> 1)
            best = variable if _prefers(state.gain, search.flipped_at, variable, best) else best
    return best


@inline
def _begin(search: WeightingSearch, child: Words, stream: Stream, iteration: int) -> None:
    state, progress, used = search.state, search.progress, search.penalties.used
    load_assignment(state, child)
    progress.was_feasible |= state.totals.hard == 0
    progress.mode = below(stream, -2, 2) if progress.was_feasible else DIVERSIFY
    is_mixed = progress.was_feasible and state.formula.hard
    progress.period = _SELDOM if progress.mode == INTENSIFY else _AT_TIMES if is_mixed else _OFTEN
    used.count = 0
    for clause in range(len(state.penalty) if progress.was_feasible else state.formula.hard):
        add_penalty(state, np.uint64(clause), search.penalties.units[progress.mode, clause])
    for variable in range(len(search.flipped_at)):
        search.flipped_at[variable] = 0
    progress.best_weight, progress.best_hard = state.totals.weight, state.totals.hard
    progress.best_at, progress.flips = iteration, 0


@inline
def _keep_if_best(search: WeightingSearch, child: Words, iteration: int) -> None:
    progress, totals = search.progress, search.state.totals
    # A running sum of fractions drifts, which must not pass for progress.
    is_lighter = totals.weight < progress.best_weight - min(0.5, 1e-9 * abs(progress.best_weight))
    if totals.hard < progress.best_hard or (totals.hard == progress.best_hard and is_lighter):
        if progress.flips > len(search.trail):
            copy_row(search.state.values, child)
        else:
            for place in range(progress.flips):
                toggle(child, np.uint64(search.trail[place]))
        progress.best_weight, progress.best_hard = totals.weight, totals.hard
        progress.best_at, progress.flips = iteration, 0


@inline
def _iterate(search: WeightingSearch, child: Words, stream: Stream, iteration: int) -> bool:
    progress, totals = search.progress, search.state.totals
    if iteration == 0 or not (progress.was_feasible or totals.hard):
        _begin(search, child, stream, iteration)
    if totals.hard + totals.soft == 0:
        return False
    draws = word(stream, iteration)
    variable = _promising(search.state, search.flipped_at, draws)
    if variable < 0:
        variable = _escape(search, draws)
    if variable >= 0:
        flip(search.state, np.uint64(variable))
        search.flipped_at[variable] = iteration
        search.trail[min(progress.flips, len(search.trail) - 1)] = variable
        progress.flips += 1
        _keep_if_best(search, child, iteration)
    return iteration - progress.best_at < search.patience


_bind_search = resumable(_iterate)
