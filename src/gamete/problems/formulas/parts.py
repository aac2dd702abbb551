"""Random parts for formulas, with constants that suit the sizes of the columns."""

import math
from random import Random

import numpy as np

from gamete.jit.arrays import Floats
from gamete.problems.formulas.expression import (
    ABS,
    ASIN,
    ATAN,
    BRACKETS,
    COLUMN,
    COS,
    EXP,
    LOG,
    NAMES,
    SIN,
    TAN,
    TANH,
    Base,
    Factor,
    Fitted,
    Sum,
    Term,
    call,
)
from gamete.problems.formulas.space import FormulaSpace

_FUNCTION_WEIGHTS = {
    EXP: 5,
    SIN: 3,
    COS: 3,
    LOG: 2.5,
    TANH: 1,
    TAN: 0.6,
    ASIN: 0.6,
    ATAN: 0.5,
    ABS: 0.3,
}
ONE = Term(())


class FormulaParts:
    """Draws from `random`, which the caller seeds.

    Attributes:
        varying: The columns that are not constant. No others are used.
        positive, nonnegative: Those of them that can take any exponent, or any positive one.
        pool: The columns that are drawn from. A column may be in it more than once.
        promising: Products that are to be drawn more often than others.
    """

    def __init__(self, space: FormulaSpace, table: Floats, random: Random) -> None:
        self.random, self.allowed = random, frozenset(space.part_lengths.exponents.tolist())
        self.varying: list[int] = np.flatnonzero(np.ptp(table, axis=0)).tolist() or [0]
        least = table.min(axis=0)
        self.positive = frozenset(column for column in self.varying if least[column] > 0)
        self.nonnegative = frozenset(column for column in self.varying if least[column] >= 0)
        self.pool = self.varying
        self.promising: list[tuple[Factor, ...]] = []
        self.bases = [Base(COLUMN, column) for column in range(table.shape[1])]
        sizes = np.abs(table[:: 1 + len(table) // 1_000])
        self._sizes = np.where(least > 0, np.median(sizes, axis=0), sizes.mean(axis=0)).tolist()
        self.functions = [kind for kind in _FUNCTION_WEIGHTS if NAMES[kind] in space.functions]
        self._weights = [_FUNCTION_WEIGHTS[kind] for kind in self.functions]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def column(self) -> Base:
        return self.bases[self.random.choice(self.pool)]

    def exponent(self, *choices: float) -> float:
        exponent = float(self.random.choice(choices))
        return exponent if exponent in self.allowed else 1.0

    def function(self, evenly: bool = False) -> int:
        weights = None if evenly else self._weights
        return self.random.choices(self.functions, weights)[0] if self.functions else BRACKETS

    def monomial(self) -> tuple[Factor, ...]:
        """A product of powers of a few columns."""
        if self.promising and self.chance(min(0.01 * len(self.varying), 0.4)):
            return self.random.choice(self.promising)
        factors = [Factor(self.column(), self.exponent(1, 1, 1, 1, 2, -1))]
        while self.chance(0.45) and len(factors) < len(self.varying):
            factors.append(Factor(self.column(), self.exponent(1, 1, -1, -1, -1, 2, -2)))
        return tuple(factors)

    def size(self, factors: tuple[Factor, ...]) -> float:
        """The typical size of a product."""
        size = 1.0
        for (kind, column, terms), exponent in factors:
            if kind == COLUMN:
                size *= self._sizes[column] ** exponent
            elif kind == BRACKETS:
                size *= sum(abs(term[1]) * self.size(term[0]) for term in terms) ** exponent
        return size

    def sized(self, factors: tuple[Factor, ...], *sizes: float) -> Term:
        """A term that typically has one of these sizes."""
        return Term(factors, Fitted(self.random.choice(sizes) / self.size(factors)))

    def difference(self, first: Base) -> Sum:
        """A column less a multiple of another, or less a constant."""
        own, other = (Factor(first),), self.column()
        size = self.size(own)
        if other == first or self.chance(0.2):
            return Term(own), Term((), Fitted(size * self.random.choice((-1, -0.5, 0, 0, 0.5))))
        ratio = size / self.size((Factor(other),))
        scale = 1.0 if 0.2 < ratio < 5 else ratio * self.random.choice((0.3, 1))
        return Term(own), Term((Factor(other),), Fitted(scale if self.chance(0.2) else -scale))

    def call_of(self, kind: int, factors: tuple[Factor, ...]) -> Factor:
        """A function of a multiple of a product."""
        if kind in (SIN, COS):
            if self.chance(0.55) and 0.1 < self.size(factors) < 30:
                inner = Term(factors, Fitted(self.random.choice((1, 1, 1, 0.5, 2, math.pi))))
            else:
                inner = self.sized(factors, 1.25 ** self.random.randrange(-2, 15))
            phase = (Term((), Fitted(0)),) if self.chance(0.3) else ()
            return call(kind, (*phase, inner), self.exponent(1, 1, 1, 1, 1, 2, 2, -1, -2))
        if self.chance(0.3) and 0.03 < self.size(factors) < (1e6 if kind == LOG else 3):
            as_it_is = Term(factors, Fitted(-1 if kind == EXP else 1))  # In the user's own units.
            return call(kind, (as_it_is,), self.exponent(1, 1, -1) if kind == LOG else 1.0)
        if kind == EXP:
            return call(kind, (self.sized(factors, -2, -1, -0.3, 0, 0.3, 1),))
        if kind == LOG:
            shift = (Term((), Fitted(1)),) if self.chance(0.25) else ()
            return call(kind, (*shift, self.sized(factors, 1, 3, 30)), self.exponent(1, 1, 1, -1))
        return call(kind, (self.sized(factors, 0.1, 0.3 if kind in (ASIN, TAN) else 1),))

    def factor(self, depth: int = 0) -> Factor:
        draw = self.random.random()
        if draw < 0.1:
            return Factor(self.column(), self.exponent(1, 1, -1, 2))
        if draw < 0.22:
            return call(BRACKETS, self.difference(self.column()), self.exponent(1, 1, 2, 2, -1, -2))
        if draw < 0.6 and depth < 2:
            exponent = self.exponent(1, 1, -1, -1, -1, 0.5, -0.5, 2, -2)
            inner = self.sized(self.product(depth + 1), 0, 0, -0.1, 0.3, 1, 3)
            if inner.factors[-1].base.kind and self.chance(0.4):
                inner = Term(inner.factors, Fitted(-1))
            return call(BRACKETS, (ONE, inner), Fitted(exponent) if self.chance(0.3) else exponent)
        kind = self.function()
        if kind in (SIN, COS, ABS) and self.chance(0.15):
            return call(kind, self.difference(self.column()))
        return self.call_of(kind, self.product(depth + 2))

    def product(self, depth: int = 0) -> tuple[Factor, ...]:
        """A monomial, another factor, or both. The deeper it is, the more often the first."""
        if not self.chance(0.5 / (1 + depth * depth / 2)):
            return self.monomial()
        return (*(self.monomial() if self.chance(0.4) else ()), self.factor(depth + 1))
