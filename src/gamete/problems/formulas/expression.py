"""A formula as a sum of terms, each a coefficient times a product of powers.

The base of a power is a column, a sum in brackets, or a function of a sum. Everything is a tuple,
so formulas can be compared, sorted and hashed.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gamete.jit.arrays import Floats

COLUMN, BRACKETS, EXP, LOG, SIN, COS, TAN, TANH, ASIN, ATAN, ABS = range(11)
NAMES = "", "brackets", "exp", "log", "sin", "cos", "tan", "tanh", "asin", "atan", "abs"
UFUNCS = {kind: getattr(np, NAMES[kind]) for kind in range(EXP, len(NAMES))}
UFUNCS[BRACKETS] = np.positive


class Fitted(float):
    """A coefficient or an exponent that is fitted to the data. A plain float is exact."""

    __slots__ = ()


class Base(NamedTuple):
    kind: int
    column: int = 0
    terms: "Sum" = ()


class Factor(NamedTuple):
    base: Base
    exponent: float = 1.0


class Term(NamedTuple):
    factors: tuple[Factor, ...]
    coefficient: float = 1.0


Sum = tuple[Term, ...]


def call(kind: int, terms: Sum, exponent: float = 1.0) -> Factor:
    return Factor(Base(kind, 0, terms), exponent)


def like(value: float, a: float, b: float = 1.0) -> float:
    """A value that was computed from two numbers, which is fitted if either was."""
    return Fitted(value) if type(a) is Fitted or type(b) is Fitted else value


def is_unit(number: float) -> bool:
    """Whether it is exactly 1 or -1."""
    return abs(number) == 1 and type(number) is not Fitted


def scaled(terms: Sum, scale: float) -> Sum:
    return tuple(Term(factors, like(old * scale, old, scale)) for factors, old in terms)


def sums_in(formula: Sum) -> Iterator[Sum]:
    """The formula, and every sum inside it."""
    yield formula
    for term in formula:
        for base, _ in term.factors:
            if base.kind:
                yield from sums_in(base.terms)


def substituted(formula: Sum, old: Sum, new: Sum) -> Sum:
    """The formula with `new` wherever it has the very object `old`."""
    if formula is old:
        return new

    def within(factor: Factor) -> Factor:
        base, exponent = factor
        return call(base.kind, substituted(base.terms, old, new), exponent) if base.kind else factor

    return tuple(Term(tuple(map(within, factors)), number) for factors, number in formula)


def with_numbers(formula: Sum, change: Callable[[float], float]) -> Sum:
    """The formula with each coefficient and exponent changed, always in the same order."""

    def within(factor: Factor) -> Factor:
        (kind, column, terms), exponent = factor
        return Factor(Base(kind, column, with_numbers(terms, change)), change(exponent))

    return tuple(Term(tuple(map(within, factors)), change(number)) for factors, number in formula)


def values_of(formula: Sum, table: Floats) -> Floats:
    """The formula's value for each row of a table. It is NaN where the formula is undefined."""
    total = np.zeros(len(table))
    with np.errstate(all="ignore"):
        for factors, coefficient in formula:
            product: Floats | float = coefficient
            for (kind, column, terms), exponent in factors:
                base = UFUNCS[kind](values_of(terms, table)) if kind else table[:, column]
                product = product * base ** float(exponent)
            total += product
    return total
