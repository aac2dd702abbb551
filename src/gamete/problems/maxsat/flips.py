"""An assignment, with what each flip would gain under clause weights that change."""

from typing import NamedTuple

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Array, Bools, Ints, Words
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record
from gamete.problems.maxsat.formula import Formula, starts_of

_ONE = np.uint64(1)


@record
class Tally(Record):
    weight: float  # Of the broken soft clauses, as the formula gives it.
    hard: int  # Broken clauses of each kind.
    soft: int
    listed: int


class Board(NamedTuple):
    """Indices are unsigned, which spares each a test for a negative.

    Attributes:
        clauses, first: Literal l is in clauses[first[l] : first[l + 1]].
        values: The assignment, packed.
        penalty: Each clause's weight in the search.
        holders: For each clause, how many of its literals hold, and the XOR of their variables.
        broken: The hard clauses that fail, from 0, and the soft ones, from `formula.hard`.
        place: Where each of those is in `broken`.
        gain: The penalty that flipping a variable would remove.
        promising, is_listed: Every variable with a gain above 0, and some that once had one.
    """

    formula: Formula
    clauses: Array
    first: Array
    tally: Tally
    values: Words
    penalty: Ints
    holders: Array
    broken: Array
    place: Array
    gain: Ints
    promising: Array
    is_listed: Bools


def new_board(context: Context, formula: Formula, variables: int) -> Board:
    count = len(formula.weights)
    keys = formula.literals.astype(np.int64) << 32
    keys += np.repeat(np.arange(count), np.diff(formula.starts))
    keys.sort()
    return Board(
        formula,
        keys.astype(np.uint32),
        starts_of(np.bincount(formula.literals, minlength=2 * variables)),
        context.record("tally", Tally()),
        context.array("values", -(-variables // 64), np.uint64),
        context.array("penalty", count, np.int64),
        context.array("holders", (count, 2), np.uint32),
        context.array("broken", count, np.uint32),
        context.array("place", count, np.uint32),
        context.array("gain", variables, np.int64),
        context.array("promising", variables, np.uint32),
        context.array("is_listed", variables, np.bool_),
    )


@inline
def bit(values: Words, variable: np.uint64) -> np.uint64:
    return np.uint64(values[variable >> np.uint64(6)] >> (variable & np.uint64(63)) & _ONE)


@inline
def toggle(values: Words, variable: np.uint64) -> None:
    values[variable >> np.uint64(6)] ^= _ONE << (variable & np.uint64(63))


@inline
def _credit(board: Board, variable: np.uint64, amount: int) -> None:
    tally = board.tally
    board.gain[variable] += amount
    if (board.gain[variable] > 0) & (not board.is_listed[variable]):
        board.promising[tally.listed], board.is_listed[variable] = variable, True
        tally.listed += 1


@inline
def _credit_all(board: Board, clause: np.uint64, amount: int) -> None:
    formula = board.formula
    for place in range(formula.starts[clause], formula.starts[clause + _ONE]):
        _credit(board, formula.literals[place] >> _ONE, amount)


@inline
def _note_broken(board: Board, clause: np.uint64) -> None:
    tally, hard = board.tally, board.formula.hard
    is_hard = int(np.int64(clause)) < hard
    end = tally.hard if is_hard else hard + tally.soft
    board.broken[end], board.place[clause] = clause, end
    tally.hard += is_hard
    tally.soft += not is_hard
    tally.weight += board.formula.weights[clause]


@inline
def _note_mended(board: Board, clause: np.uint64) -> None:
    tally, hard = board.tally, board.formula.hard
    is_hard = int(np.int64(clause)) < hard
    tally.hard -= is_hard
    tally.soft -= not is_hard
    tally.weight -= board.formula.weights[clause]
    last = board.broken[tally.hard if is_hard else hard + tally.soft]
    board.broken[board.place[clause]], board.place[last] = last, board.place[clause]


@inline
def add_penalty(board: Board, clause: np.uint64, amount: int) -> None:
    board.penalty[clause] += amount
    if board.holders[clause, 0] == 0:
        _credit_all(board, clause, amount)
    elif board.holders[clause, 0] == 1:
        _credit(board, np.uint64(board.holders[clause, 1]), -amount)


@inline
def lay_out(board: Board, values: Words) -> None:
    """Take up an assignment, with no penalty on any clause."""
    formula, tally = board.formula, board.tally
    tally.weight, tally.hard, tally.soft, tally.listed = 0.0, 0, 0, 0
    for index in range(len(values)):
        board.values[index] = values[index]
    for variable in range(len(board.gain)):
        board.gain[variable], board.is_listed[variable] = 0, False
    for index in range(len(formula.weights)):
        clause, count, mixed = np.uint64(index), np.uint64(0), np.uint64(0)
        for place in range(formula.starts[clause], formula.starts[clause + _ONE]):
            literal = np.uint64(formula.literals[place])
            holds = np.uint64(bit(values, literal >> _ONE) == literal & _ONE)
            count, mixed = count + holds, mixed ^ holds * (literal >> _ONE)
        board.holders[clause, 0], board.holders[clause, 1], board.penalty[clause] = count, mixed, 0
        if count == 0:
            _note_broken(board, clause)


@inline
def flip(board: Board, variable: np.uint64) -> None:
    holders, gain = board.holders, board.gain[variable]
    toggle(board.values, variable)
    literal = variable + variable + bit(board.values, variable)
    for place in range(board.first[literal], board.first[literal + _ONE]):
        clause = np.uint64(board.clauses[place])
        if holders[clause, 0] == 0:
            _note_mended(board, clause)
            _credit_all(board, clause, -board.penalty[clause])
        elif holders[clause, 0] == 1:
            _credit(board, np.uint64(holders[clause, 1]), board.penalty[clause])
        holders[clause, 0] += 1
        holders[clause, 1] ^= variable
    literal ^= _ONE
    for place in range(board.first[literal], board.first[literal + _ONE]):
        clause = np.uint64(board.clauses[place])
        holders[clause, 0] -= 1
        holders[clause, 1] ^= variable
        if holders[clause, 0] == 0:
            _note_broken(board, clause)
            _credit_all(board, clause, board.penalty[clause])
        elif holders[clause, 0] == 1:
            board.gain[holders[clause, 1]] -= board.penalty[clause]
    _credit(board, variable, -gain - board.gain[variable])  # Flipping back would undo this flip.
