"""An assignment, with what each flip would gain under clause weights that change."""

from typing import NamedTuple

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Array, Bools, Ints, Words
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record
from gamete.problems.maxsat.formula import Clauses, starts_of

_ONE = np.uint64(1)


@record
class BrokenTotals(Record):
    weight: float  # Of the broken soft clauses, as the formula gives it.
    hard: int  # Broken clauses of each kind.
    soft: int
    listed: int


class FlipState(NamedTuple):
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

    formula: Clauses
    clauses: Array
    first: Array
    totals: BrokenTotals
    values: Words
    penalty: Ints
    holders: Array
    broken: Array
    place: Array
    gain: Ints
    promising: Array
    is_listed: Bools


def new_flip_state(context: Context, formula: Clauses, variables: int) -> FlipState:
    count = len(formula.weights)
    keys = formula.literals.astype(np.int64) << 32
    keys += np.repeat(np.arange(count), np.diff(formula.starts))
    keys.sort()
    return FlipState(
        formula,
        keys.astype(np.uint32),
        starts_of(np.bincount(formula.literals, minlength=2 * variables)),
        context.record("totals", BrokenTotals()),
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
def _credit(state: FlipState, variable: np.uint64, amount: int) -> None:
    totals = state.totals
    state.gain[variable] += amount
    if (state.gain[variable] > 0) & (not state.is_listed[variable]):
        state.promising[totals.listed], state.is_listed[variable] = variable, True
        totals.listed += 1


@inline
def _credit_all(state: FlipState, clause: np.uint64, amount: int) -> None:
    formula = state.formula
    for place in range(formula.starts[clause], formula.starts[clause + _ONE]):
        _credit(state, formula.literals[place] >> _ONE, amount)


@inline
def _note_broken(state: FlipState, clause: np.uint64) -> None:
    totals, hard = state.totals, state.formula.hard
    is_hard = int(np.int64(clause)) < hard
    end = totals.hard if is_hard else hard + totals.soft
    state.broken[end], state.place[clause] = clause, end
    totals.hard += is_hard
    totals.soft += not is_hard
    totals.weight += state.formula.weights[clause]


@inline
def _note_mended(state: FlipState, clause: np.uint64) -> None:
    totals, hard = state.totals, state.formula.hard
    is_hard = int(np.int64(clause)) < hard
    totals.hard -= is_hard
    totals.soft -= not is_hard
    totals.weight -= state.formula.weights[clause]
    last = state.broken[totals.hard if is_hard else hard + totals.soft]
    state.broken[state.place[clause]], state.place[last] = last, state.place[clause]


@inline
def add_penalty(state: FlipState, clause: np.uint64, amount: int) -> None:
    state.penalty[clause] += amount
    if state.holders[clause, 0] == 0:
        _credit_all(state, clause, amount)
    elif state.holders[clause, 0] == 1:
        _credit(state, np.uint64(state.holders[clause, 1]), -amount)


@inline
def load_assignment(state: FlipState, values: Words) -> None:
    """Take up an assignment, with no penalty on any clause."""
    formula, totals = state.formula, state.totals
    totals.weight, totals.hard, totals.soft, totals.listed = 0.0, 0, 0, 0
    for index in range(len(values)):
        state.values[index] = values[index]
    for variable in range(len(state.gain)):
        state.gain[variable], state.is_listed[variable] = 0, False
    for index in range(len(formula.weights)):
        clause, count, mixed = np.uint64(index), np.uint64(0), np.uint64(0)
        for place in range(formula.starts[clause], formula.starts[clause + _ONE]):
            literal = np.uint64(formula.literals[place])
            holds = np.uint64(bit(values, literal >> _ONE) == literal & _ONE)
            count, mixed = count + holds, mixed ^ holds * (literal >> _ONE)
        state.holders[clause, 0], state.holders[clause, 1], state.penalty[clause] = count, mixed, 0
        if count == 0:
            _note_broken(state, clause)


@inline
def flip(state: FlipState, variable: np.uint64) -> None:
    holders, gain = state.holders, state.gain[variable]
    toggle(state.values, variable)
    literal = variable + variable + bit(state.values, variable)
    for place in range(state.first[literal], state.first[literal + _ONE]):
        clause = np.uint64(state.clauses[place])
        if holders[clause, 0] == 0:
            _note_mended(state, clause)
            _credit_all(state, clause, -state.penalty[clause])
        elif holders[clause, 0] == 1:
            _credit(state, np.uint64(holders[clause, 1]), state.penalty[clause])
        holders[clause, 0] += 1
        holders[clause, 1] ^= variable
    literal ^= _ONE
    for place in range(state.first[literal], state.first[literal + _ONE]):
        clause = np.uint64(state.clauses[place])
        holders[clause, 0] -= 1
        holders[clause, 1] ^= variable
        if holders[clause, 0] == 0:
            _note_broken(state, clause)
            _credit_all(state, clause, state.penalty[clause])
        elif holders[clause, 0] == 1:
            state.gain[holders[clause, 1]] -= state.penalty[clause]
    _credit(state, variable, -gain - state.gain[variable])  # Flipping back would undo this flip.
