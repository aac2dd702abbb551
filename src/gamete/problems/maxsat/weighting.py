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
from gamete.problems.maxsat.flips import Board, add_penalty, flip, lay_out, new_board, toggle
from gamete.problems.maxsat.maxsat import MaxSat
from gamete.problems.maxsat.penalties import (
    CALM,
    RESTLESS,
    Penalties,
    lower_penalties,
    new_penalties,
    raise_penalties,
)
from gamete.problems.memetic.turns import in_turns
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

    problem: MaxSat
    patience: int | None = None

    def __post_init__(self) -> None:
        require_problem(self.problem, MaxSat)
        if self.patience is not None:
            checks.whole("patience", self.patience, 1, 10**9)

    def bind(self, breeding: Breeding) -> list[Step]:
        require_space(self, self.problem, breeding.space)
        context, formula, size = breeding.context, self.problem.formula, self.problem.space.size
        walk = Walk(
            new_board(context, formula, size),
            new_penalties(context, formula),
            context.record("progress", Progress()),
            context.array("flipped_at", size, np.int64),
            context.array("trail", 1 + size // 64, np.uint32),
            int(self.patience or 2_000 + size),
        )
        return [_bind_search(breeding, walk)]


@record
class Progress(Record):
    best_weight: float
    best_hard: int
    best_at: int
    flips: int  # Since the best.
    rises: int
    mood: int
    period: int
    was_feasible: int


class Walk(NamedTuple):
    """`trail` has the flips since the best, as long as making them is quicker than a copy."""

    board: Board
    penalties: Penalties
    progress: Progress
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
def _promising(board: Board, flipped_at: Ints, draws: Stream) -> int:
    """The best of a sample of the variables with a gain, or -1 if there is none."""
    tally, best, seen, draw = board.tally, -1, 0, 1
    while seen < min(_SAMPLE, tally.listed):
        place = seen if tally.listed <= _SAMPLE else below(draws, draw, tally.listed)
        variable, draw = np.int64(board.promising[place]), draw + 1
        if board.gain[variable] > 0:
            best = int(variable) if _prefers(board.gain, flipped_at, int(variable), best) else best
            seen += 1
        else:
            tally.listed -= 1
            board.promising[place], board.is_listed[variable] = board.promising[tally.listed], False
    return best


@inline
def _escape(walk: Walk, draws: Stream) -> int:
    """Change the penalties at a local optimum. Gives a variable to flip all the same, or -1."""
    board, progress, tally, formula = (
        walk.board,
        walk.progress,
        walk.board.tally,
        walk.board.formula,
    )
    start, count = (0, tally.hard) if tally.hard else (formula.hard, tally.soft)
    raise_penalties(board, walk.penalties, progress.mood, start, count)
    progress.rises += 1
    # In a calm search, hard clauses weigh too much once they leave no hope of a better solution.
    is_beaten = tally.hard == 0 or (
        progress.best_hard == 0 and tally.weight >= progress.best_weight
    )
    is_strict = progress.mood == CALM and formula.hard > 0 and is_beaten
    if is_strict or progress.rises % progress.period == 0:
        lower_penalties(board, walk.penalties, progress.mood)
    best = -1
    if progress.mood == CALM and not tally.hard:
        clause = board.broken[start + below(draws, 0, count)]
        for place in range(formula.starts[clause], formula.starts[clause + 1]):
            variable = int(np.int64(formula.literals[place]) >> 1)
            best = variable if _prefers(board.gain, walk.flipped_at, variable, best) else best
    return best


@inline
def _begin(walk: Walk, child: Words, stream: Stream, turn: int) -> None:
    board, progress, used = walk.board, walk.progress, walk.penalties.used
    lay_out(board, child)
    progress.was_feasible |= board.tally.hard == 0
    progress.mood = below(stream, -2, 2) if progress.was_feasible else RESTLESS
    is_mixed = progress.was_feasible and board.formula.hard
    progress.period = _SELDOM if progress.mood == CALM else _AT_TIMES if is_mixed else _OFTEN
    used.count = 0
    for clause in range(len(board.penalty) if progress.was_feasible else board.formula.hard):
        add_penalty(board, np.uint64(clause), walk.penalties.units[progress.mood, clause])
    for variable in range(len(walk.flipped_at)):
        walk.flipped_at[variable] = 0
    progress.best_weight, progress.best_hard = board.tally.weight, board.tally.hard
    progress.best_at, progress.flips = turn, 0


@inline
def _keep_if_best(walk: Walk, child: Words, turn: int) -> None:
    progress, tally = walk.progress, walk.board.tally
    # A running sum of fractions drifts, which must not pass for progress.
    is_lighter = tally.weight < progress.best_weight - min(0.5, 1e-9 * abs(progress.best_weight))
    if tally.hard < progress.best_hard or (tally.hard == progress.best_hard and is_lighter):
        if progress.flips > len(walk.trail):
            copy_row(walk.board.values, child)
        else:
            for place in range(progress.flips):
                toggle(child, np.uint64(walk.trail[place]))
        progress.best_weight, progress.best_hard = tally.weight, tally.hard
        progress.best_at, progress.flips = turn, 0


@inline
def _take_turn(walk: Walk, child: Words, stream: Stream, turn: int) -> bool:
    progress, tally = walk.progress, walk.board.tally
    if turn == 0 or not (progress.was_feasible or tally.hard):
        _begin(walk, child, stream, turn)
    if tally.hard + tally.soft == 0:
        return False
    draws = word(stream, turn)
    variable = _promising(walk.board, walk.flipped_at, draws)
    if variable < 0:
        variable = _escape(walk, draws)
    if variable >= 0:
        flip(walk.board, np.uint64(variable))
        walk.flipped_at[variable] = turn
        walk.trail[min(progress.flips, len(walk.trail) - 1)] = variable
        progress.flips += 1
        _keep_if_best(walk, child, turn)
    return turn - progress.best_at < walk.patience


_bind_search = in_turns(_take_turn)
