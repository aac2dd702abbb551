"""Formulas as the rows of a typed Tree, and the length of their description.

    sum:   plus(term, sum) | end()
    term:  times(exponent, base, term) | coefficient(number)
    base:  a column | brackets(sum) | exp(sum) | ...

`times` and `coefficient` each have a second symbol, which says that their number is fitted.
"""

import math
import operator
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from gamete.jit.arrays import Array, Floats, Ints, Words
from gamete.problems.formulas.expression import (
    BRACKETS,
    COLUMN,
    NAMES,
    UFUNCS,
    Base,
    Factor,
    Fitted,
    Sum,
    Term,
)
from gamete.spaces.numbers import Real
from gamete.spaces.tree.primitives import Primitive
from gamete.spaces.tree.space import Tree

# A function's symbol is its kind plus CALL.
PLUS, END, TIMES, TIMES_FITTED, COEFFICIENT, COEFFICIENT_FITTED = range(6)
CALL = COEFFICIENT_FITTED
FIRST_COLUMN = CALL + len(NAMES)
MAX_NODES = 256

# Lengths are in nats, the unit of a log-likelihood.
FITTED_LENGTH, TERM_LENGTH, BRACKETS_LENGTH, FUNCTION_LENGTH = 5.0, 1.0, 1.5, 3.5
# There are few linear terms to choose from, so they seldom fit by chance, and cost less.
LINEAR_FITTED_LENGTH = 0.7
_FORBIDDEN = 1e4


class Lengths(NamedTuple):
    """What each part adds to the length of a formula's description.

    Attributes:
        of_symbols: For each symbol of the Tree.
        exponents, of_exponents: The exact exponents that are allowed, in order, and their lengths.
    """

    of_symbols: Floats
    exponents: Floats
    of_exponents: Floats


class FormulaSpace(Tree):
    """The formulas of some columns. A solution is a `Sum`, and a batch is the rows themselves."""

    def __init__(self, columns: int, functions: Collection[str]) -> None:
        times = Primitive(_times, ["number", "base", "term"], "term")
        coefficient = Primitive(operator.pos, ["number"], "term")
        primitives = {
            "plus": Primitive(operator.add, ["term", "sum"], "sum"),
            "end": Primitive(_zero, [], "sum"),
            "times": times,
            "times_fitted": times,
            "coefficient": coefficient,
            "coefficient_fitted": coefficient,
        } | {NAMES[kind]: Primitive(UFUNCS[kind], ["sum"], "base") for kind in sorted(UFUNCS)}
        variables = {f"x{column}": "base" for column in range(columns)}
        numbers = {"number": [Real(-1e300, 1e300)]}
        super().__init__(primitives, variables, numbers, returns="sum", max_size=MAX_NODES)
        self.functions = frozenset(functions)
        self.part_lengths = _lengths(columns, self.functions)
        self._number = FIRST_COLUMN + columns

    def pack(self, solution: Any) -> Array:
        row = np.zeros(self.words, np.uint64)
        if not self.write(solution, row):
            raise ValueError(f"a formula may have at most {MAX_NODES} nodes")
        return row

    def solutions(self, buffer: Array) -> Any:
        return map(self.read, buffer)

    def stacked(self, buffer: Array) -> Any:
        return buffer

    def write(self, formula: Sum, row: Words) -> bool:
        """Put a formula in a row, unless it is too long."""
        symbols: list[int] = []
        numbers: list[float] = []
        self._append(formula, symbols, numbers)
        end = 2 * len(symbols)
        if len(symbols) > MAX_NODES:
            return False
        row[:end:2], row.view(np.float64)[1:end:2] = symbols, numbers
        row[end:], row[-1] = 0, len(symbols)
        return True

    def _append(self, terms: Sum, symbols: list[int], numbers: list[float]) -> None:
        for factors, coefficient in terms:
            symbols.append(PLUS)
            numbers.append(0.0)
            for (kind, column, inner), exponent in factors:
                base = CALL + kind if kind else FIRST_COLUMN + column
                symbols += TIMES + (type(exponent) is Fitted), self._number, base
                numbers += 0.0, exponent, 0.0
                if kind:
                    self._append(inner, symbols, numbers)
            symbols += COEFFICIENT + (type(coefficient) is Fitted), self._number
            numbers += 0.0, coefficient
        symbols.append(END)
        numbers.append(0.0)

    def rows_of(self, formulas: Collection[Sum]) -> Words:
        """A row for each formula that fits in one."""
        rows = np.zeros((len(formulas), self.words), np.uint64)
        return rows[[self.write(*pair) for pair in zip(formulas, rows, strict=True)]]

    def read(self, row: Words) -> Sum:
        end = 2 * int(row[-1])
        nodes = zip(row[:end:2].tolist(), row.view(np.float64)[1:end:2].tolist(), strict=True)
        return _read_sum(nodes)

    def symbols(self, rows: Words) -> Ints:
        """[row, node], with END after the last node, and only as wide as the longest row."""
        sizes = rows[:, -1:].view(np.int64)
        width = int(sizes.max(initial=1))
        return np.where(np.arange(width) < sizes, rows.view(np.int64)[:, : 2 * width : 2], END)

    def complexity(self, rows: Words) -> Floats:
        """The length of each formula's description, or NaN if it uses what is not allowed."""
        of_symbols, exponents, of_exponents = self.part_lengths
        symbols = self.symbols(rows)
        row, node = np.nonzero(symbols == TIMES)
        used = rows.view(np.float64)[row, 2 * node + 3]
        at = np.minimum(np.searchsorted(exponents, used), len(exponents) - 1)
        exact = np.where(exponents[at] == used, of_exponents[at], of_symbols[TIMES_FITTED])
        total = of_symbols[symbols].sum(axis=1) + np.bincount(row, exact, len(rows))
        total -= np.bincount(row, _linear_savings(symbols, row, node) * (used == 1), len(rows))
        total *= (symbols >= FIRST_COLUMN).sum(axis=1) > 1  # A lone constant is the baseline.
        return np.where(total < _FORBIDDEN, total, math.nan)


def _linear_savings(symbols: Ints, row: Ints, node: Ints) -> Floats:
    """What each of these factors saves if it is a column, alone in an outer term."""
    depths = np.cumsum(((symbols > CALL) & (symbols < FIRST_COLUMN)) * 1 - (symbols == END), axis=1)
    is_first = (symbols[row, node - 1] == PLUS) & (depths[row, node + 2] == 0)
    after = symbols[row, node + 3]
    fitted = (after == COEFFICIENT_FITTED) * (FITTED_LENGTH - LINEAR_FITTED_LENGTH)
    savings: Floats = is_first * ((after >= COEFFICIENT) * TERM_LENGTH + fitted)
    return savings


def _times(exponent: float, base: Any, rest: Any) -> Any:
    return base**exponent * rest


def _zero() -> float:
    return 0.0


def _read_sum(nodes: Iterator[tuple[int, float]]) -> Sum:
    terms = []
    while next(nodes)[0] == PLUS:
        factors = []
        while (symbol := next(nodes)[0]) < COEFFICIENT:
            exponent, base = next(nodes)[1], next(nodes)[0]
            if base < FIRST_COLUMN:
                inner = Base(base - CALL, 0, _read_sum(nodes))
            else:
                inner = Base(COLUMN, base - FIRST_COLUMN)
            factors.append(Factor(inner, exponent if symbol == TIMES else Fitted(exponent)))
        number = next(nodes)[1]
        terms.append(Term(tuple(factors), number if symbol == COEFFICIENT else Fitted(number)))
    return tuple(terms)


def _lengths(columns: int, functions: Collection[str]) -> Lengths:
    of_symbols = np.zeros(FIRST_COLUMN + columns + 1)
    of_symbols[[PLUS, COEFFICIENT_FITTED]] = TERM_LENGTH, FITTED_LENGTH
    of_symbols[TIMES_FITTED] = FITTED_LENGTH + 2 if "pow" in functions else _FORBIDDEN
    for kind in UFUNCS:
        of_symbols[CALL + kind] = FUNCTION_LENGTH if NAMES[kind] in functions else _FORBIDDEN
    of_symbols[CALL + BRACKETS] = BRACKETS_LENGTH
    of_symbols[FIRST_COLUMN:-1] = 1 + math.log(columns)

    exact = {float(power): 1.5 * math.log(power) for power in range(1, 9)}
    if "sqrt" in functions:
        exact |= {0.5: 1.5, 1.5: 2.8, 2.5: 3.5}
    if "pow" in functions:
        exact |= {1 / 3: 3.8, 2 / 3: 4.2, 0.25: 4.2, 0.75: 4.5}
    if "div" in functions:
        exact |= {-power: length + 0.3 for power, length in exact.items()}
    exponents, of_exponents = np.array(sorted((exact | {0.0: 0.0}).items())).T.copy()
    return Lengths(of_symbols, exponents, of_exponents)
