"""Judging formulas by the length of a description of both the formula and the data."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gamete.jit.arrays import Floats
from gamete.problems.formulas.expression import Fitted, Sum, Term, values_of, with_numbers
from gamete.problems.formulas.fitting import Fitter
from gamete.problems.formulas.least_squares import EXACT
from gamete.problems.formulas.parts import FormulaParts
from gamete.problems.formulas.sample import Sample
from gamete.problems.formulas.simplification import simplified, without_inner_fractions
from gamete.problems.formulas.space import COEFFICIENT_FITTED, TIMES_FITTED

_WEIGHTS_LENGTH = 10.0  # What unequal weights must save.
_WILD_LENGTH = 20.0  # What a formula must save to be chosen though it is wild between the rows.
_PROBES = 1024


class Judged(NamedTuple):
    """Attributes: length: Of formula and data together, in nats, less a constant."""

    complexity: float
    length: float
    error: float
    formula: Sum


def judged(
    formulas: Sequence[Sum], fitter: Fitter, parts: FormulaParts, sample: Sample
) -> list[Judged]:
    """A constant and the formulas that do not fail, fitted and simplified, from the simplest."""
    space = fitter.space
    cleared = (tidied(without_inner_fractions(f, parts.nonnegative), parts) for f in formulas)
    formulas = list(dict.fromkeys([*(tidied(f, parts) for f in formulas), *cleared]))
    for _ in range(2):  # Exact constants can allow more simplifying, and that more of them.
        rows = space.rows_of(formulas)
        fitter.fit(rows, sample, sample.size)
        formulas = [tidied(space.read(row), parts) for row in rows]
    mean = np.average(sample.targets, weights=sample.weights**2)
    constant = (Term((), Fitted(mean)),)
    formulas = [constant, *(f for f in formulas if any(term.factors for term in f))]
    rows = space.rows_of(list(dict.fromkeys(formulas)))
    errors, complexities = fitter.errors(rows, sample), space.complexity(rows)
    fitted = np.isin(space.symbols(rows), (TIMES_FITTED, COEFFICIENT_FITTED)).sum(axis=1)
    # Each constant can take up one row's residual, and must then be written as precisely.
    spare = np.maximum(sample.size - complexities / 4 - fitted / 2, 0) + 1e-9
    lengths = complexities + spare / 2 * np.log(errors * sample.size / spare)
    found = zip(complexities, lengths, errors, map(space.read, rows), strict=True)
    return sorted(Judged(*entry) for entry in found if math.isfinite(entry[1]))


def tidied(formula: Sum, parts: FormulaParts) -> Sum:
    with suppress(ArithmeticError, ValueError):
        return simplified(formula, parts.nonnegative)
    return formula


def best_of(candidates: Sequence[Judged], table: Floats, targets: Floats) -> Judged:
    """The shortest description. A pole or a gap between the rows counts against a formula."""
    rng = np.random.default_rng(0)
    first, second = table[rng.integers(len(table), size=(2, _PROBES))]
    probes = first + (second - first) * rng.uniform(0, 1, (_PROBES, 1)) ** 3
    middle, reach = (targets.max() + targets.min()) / 2, 1.5 * np.ptp(targets)

    def length(entry: Judged) -> float:
        is_tame = (np.abs(values_of(entry.formula, probes) - middle) <= reach).all()
        return entry.length + _WILD_LENGTH * (not is_tame)

    least = min(entry.length for entry in candidates)
    return min((e for e in candidates if e.length <= least + _WILD_LENGTH), key=length)


def weights_for(predicted: Floats, targets: Floats) -> Floats:
    """Equal weights, unless the residuals clearly grow with the size of the prediction."""
    sizes = np.abs(predicted)
    options = [np.ones(len(targets))]
    if np.isfinite(sizes).all() and (typical := np.median(sizes)) > 0:
        options += [1 / np.hypot(sizes / typical, floor) for floor in (0.03, 0.3, 1, 3, 10)]

    def length(weights: Floats) -> float:
        error = float(np.linalg.norm(weights * (targets - predicted))) or 1e-300
        own = _WEIGHTS_LENGTH * (weights is not options[0])
        return float(len(targets) * math.log(error) - np.log(weights).sum() + own)

    return min(options, key=length)


def rounded(entry: Judged, table: Floats, weights: Floats, spread: float) -> Sum:
    """The formula with the fewest digits that move it by far less than its own uncertainty."""
    rows = slice(None, None, -(-len(table) // _PROBES))
    exact = values_of(entry.formula, table[rows])
    allowed = spread**2 / len(table) * max(0.03 * entry.error / len(table), EXACT / 100)
    for digits in range(3, 17):

        def shortened(number: float, digits: int = digits) -> float:
            return Fitted(f"{number:.{digits}g}") if type(number) is Fitted else number

        formula = with_numbers(entry.formula, shortened)
        with np.errstate(all="ignore"):
            if np.mean((weights[rows] * (values_of(formula, table[rows]) - exact)) ** 2) <= allowed:
                return formula
    return entry.formula
