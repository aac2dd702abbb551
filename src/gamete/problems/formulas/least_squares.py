"""Fitting a formula's constants, in its row, by the method of Levenberg and Marquardt."""

from typing import NamedTuple

import numpy as np

from gamete.jit.arrays import Floats, Ints, Words, aligned_zeros
from gamete.jit.kernels import arithmetic, routine
from gamete.problems.formulas.evaluation import MAX_FITTED, Tape, linearise
from gamete.problems.formulas.sample import Sample
from gamete.problems.formulas.space import COEFFICIENT_FITTED, PLUS, TIMES_FITTED
from gamete.spaces.tree.rows import constant_at, set_constant, size_of, symbol_at

EXACT = 1e-24  # Errors below this are rounding.
_LONGEST_STEP = 1.5  # Of an exponent.
_CONVERGED, _SLOW, _PATIENCE = 1e-3, 0.05, 4


class Equations(NamedTuple):
    """The normal equations of the constants that are being fitted, for one thread.

    Attributes:
        nodes: The node above each constant.
        owners: For an exponent, the place of its term's coefficient, if that is fitted. Or -1.
        centres: For such an exponent, the weighted mean of its base's logarithm.
        values, step: The constants at which `normal` holds, and a change to them.
        normal, trial: As `linearise` gives them, here and at the end of a step.
        inverse: Of the damped J'J.
    """

    nodes: Ints
    owners: Ints
    centres: Floats
    values: Floats
    step: Floats
    normal: Floats
    trial: Floats
    inverse: Floats


def new_equations() -> Equations:
    nodes, owners = np.zeros((2, MAX_FITTED), np.int64)
    width = 8 * (MAX_FITTED // 8 + 1)
    return Equations(nodes, owners, *aligned_zeros((3, width)), *aligned_zeros((3, width, width)))


@routine
def list_constants(row: Words, tape: Tape, equations: Equations, only_linear: bool) -> int:
    """Choose the fitted constants, or only the outer coefficients and those at 0. Count them."""
    count, outer = 0, 0
    for plus in range(size_of(row)):
        if symbol_at(row, plus) == PLUS:
            node, last, owner = plus + 1, plus + tape.sizes[plus + 1] - 1, -1
            is_chosen = not only_linear or plus == outer or constant_at(row, last + 1) == 0
            outer = last + 2 if plus == outer else outer
            if is_chosen and symbol_at(row, last) == COEFFICIENT_FITTED:
                owner, equations.nodes[count], equations.owners[count] = count, last, -1
                count += 1
            tape.places[last] = owner
            while node < last:
                tape.places[node] = -1
                if not only_linear and symbol_at(row, node) == TIMES_FITTED:
                    tape.places[node] = count
                    equations.nodes[count], equations.owners[count] = node, owner
                    count += 1
                node += 2 + tape.sizes[node + 2]
    return count


@routine
def _accept(row: Words, equations: Equations, count: int) -> None:
    """Take up the trial, with each exponent turning its term about the middle of the data.

    Otherwise c * x**p has a narrow, curved valley in c and p wherever x is far from 1.
    """
    normal = equations.normal
    for a in range(count + 1):
        for b in range(count + 1):
            normal[a, b] = equations.trial[a, b]
    for a in range(count):
        equations.values[a], equations.centres[a] = constant_at(row, equations.nodes[a] + 1), 0.0
        owner = equations.owners[a]
        if owner >= 0 and normal[owner, owner] > 0 and equations.values[owner] != 0:
            share = normal[a, owner] / normal[owner, owner]
            equations.centres[a] = share / equations.values[owner]
            for b in range(count + 1):
                normal[a, b] -= share * normal[owner, b]
            for b in range(count + 1):
                normal[b, a] -= share * normal[b, owner]


@arithmetic
def _invert(matrix: Floats, count: int) -> None:
    """Gauss-Jordan elimination in place, for a positive definite matrix."""
    width = (count + 7) // 8 * 8  # Whole vectors.
    for pivot in range(count):
        own, scale = matrix[pivot], 1 / matrix[pivot, pivot]
        own[pivot] = 1.0
        for b in range(width):
            own[b] *= scale
        for a in range(count):
            if a != pivot:
                other, share = matrix[a], matrix[a, pivot]
                for b in range(width):
                    other[b] = (0.0 if b == pivot else other[b]) - share * own[b]


@routine
def solve(row: Words, equations: Equations, count: int, damping: float, caution: float) -> None:
    """Find the step. `caution` is the error that it costs to move an exponent by 1."""
    normal, inverse = equations.normal, equations.inverse
    for a in range(count):
        for b in range((count + 7) // 8 * 8):
            inverse[a, b] = normal[a, b] if b < count else 0.0
        inverse[a, a] += damping * abs(normal[a, a]) + 1e-200
        inverse[a, a] += caution * (symbol_at(row, equations.nodes[a]) == TIMES_FITTED)
    _invert(inverse, count)
    for a in range(count):
        total = 0.0
        for b in range(count):
            total += inverse[a, b] * normal[b, count]
        equations.step[a] = total


@routine
def move(row: Words, equations: Equations, count: int, share: float) -> None:
    """Put the constants in the row, after this share of the step."""
    nodes, step = equations.nodes, equations.step
    for a in range(count):
        value, turn, b = equations.values[a] + share * step[a], 0.0, a + 1
        while b < count and equations.owners[b] == a:
            turn += share * step[b] * equations.centres[b]
            b += 1
        set_constant(row, nodes[a] + 1, value * np.exp(-turn) if turn else value)


@routine
def descend(
    row: Words, sample: Sample, tape: Tape, equations: Equations, count: int, steps: int, bar: float
) -> float:
    """Fit the listed constants, and give the error. A slow fit above `bar` is given up."""
    error, damping, slow = np.inf, 1e-3 if steps > 1 else 1e-9, 0
    for attempt in range(steps + 1):
        new = linearise(row, sample, tape, count, equations.trial)
        if new < error:
            gain, error, damping = 1 - new / error, new, max(damping / 8, 1e-14)
            _accept(row, equations, count)
            slow += gain < _SLOW
            if gain * sample.size < _CONVERGED * 128 * min(1.0, 1e-3 / damping):
                break
        elif attempt == 0:
            return np.inf
        else:
            damping, slow = max(damping * 10, 1e-7), slow + (attempt & 1)
            if new - error < 1e-6 * error:
                break
        is_hopeless = slow >= (_PATIENCE if error > bar else 3 * _PATIENCE)
        if attempt == steps or count == 0 or error < EXACT / 1e4 or is_hopeless or damping > 1e3:
            break
        solve(row, equations, count, damping, 10 * damping * error)
        longest = _LONGEST_STEP
        for a in range(count):
            if symbol_at(row, equations.nodes[a]) == TIMES_FITTED:
                longest = max(longest, abs(equations.step[a]))
        move(row, equations, count, _LONGEST_STEP / longest)
    for a in range(count):
        set_constant(row, equations.nodes[a] + 1, equations.values[a])
    return float(error)
