"""One spelling for a formula: constants folded, like terms and factors joined, and all sorted."""

import math
from collections.abc import Container, Iterable, Iterator
from itertools import chain

import numpy as np

from gamete.problems.formulas.expression import (
    ABS,
    ASIN,
    ATAN,
    BRACKETS,
    COS,
    EXP,
    SIN,
    TAN,
    TANH,
    UFUNCS,
    Base,
    Factor,
    Fitted,
    Sum,
    Term,
    call,
    is_unit,
    like,
    scaled,
)

_ODD, _EVEN = (SIN, TAN, TANH, ASIN, ATAN), (COS, ABS)


def simplified(formula: Sum, positive: Container[int]) -> Sum:
    """An equal formula in normal form. `positive` has the columns that are never below zero.

    Raises:
        ArithmeticError, ValueError: A part is a constant that is too large, or undefined.
    """
    joined: dict[tuple[Factor, ...], float] = {}
    for term in formula:
        product = _Product(term.coefficient, positive)
        for base, exponent in term.factors:
            if base.kind:
                base = Base(base.kind, 0, simplified(base.terms, positive))
            product.multiply(base, exponent)
        for factors, number in product.terms():
            if factors in joined:
                number = like(joined[factors] + number, joined[factors], number)
            joined[factors] = number
    return tuple(Term(*term) for term in sorted(joined.items()) if _counts(term[1]))


def without_inner_fractions(formula: Sum, positive: Container[int]) -> Sum:
    """Write a/(b*(1 + c/b)) as a/(b + c), and so on. It is not yet simplified."""

    def cleared(factor: Factor) -> Iterator[Factor]:
        (kind, _, terms), exponent = factor
        terms = without_inner_fractions(terms, positive)
        lowest: dict[Base, float] = {}
        for base, power in (f for term in terms for f in term.factors if kind == BRACKETS):
            may_leave = _is_whole(exponent) or base.column in positive
            if not base.kind and may_leave and power < lowest.get(base, 0):
                lowest[base] = power
        yield from (Factor(b, like(p * exponent, p, exponent)) for b, p in lowest.items())
        raised = tuple(Factor(base, like(-power, power)) for base, power in lowest.items())
        inner = tuple(Term(factors + raised, number) for factors, number in terms)
        yield call(kind, inner, exponent) if kind else factor

    return tuple(Term(tuple(chain(*map(cleared, t.factors))), t.coefficient) for t in formula)


def _counts(number: float) -> bool:
    return number != 0 or type(number) is Fitted


def _is_whole(number: float) -> bool:
    return type(number) is not Fitted and number.is_integer()


def _divided(terms: Sum, divisor: Factor) -> Sum:
    """Every term has a fitted power of the divisor's base, and one has the divisor itself."""
    base, exponent = divisor
    result = []
    for factors, number in terms:
        kept = (f for f in factors if f != divisor)
        lowered = (Factor(base, Fitted(f[1] - exponent)) if f.base == base else f for f in kept)
        result.append(Term(tuple(lowered), number))
    return tuple(sorted(result))


class _Product:
    """A term that is being put together, from bases whose insides are already simplified."""

    def __init__(self, coefficient: float, positive: Container[int]) -> None:
        self._coefficient, self._positive = coefficient, positive
        self._powers: dict[Base, float] = {}
        self._exponential: Sum = ()

    def multiply(self, base: Base, exponent: float) -> None:
        kind, _, terms = base
        if not kind:
            self._add_power(base, exponent)
        elif not any(term.factors for term in terms):
            inner = terms[0].coefficient if terms else 0.0
            with np.errstate(all="raise"):
                self._scale(like(float(UFUNCS[kind](inner)), inner), exponent)
        elif kind == EXP:
            self._exponential += scaled(terms, exponent)
        elif kind == BRACKETS:
            self._multiply_by_sum(terms, exponent)
        else:
            self._multiply_by_call(kind, terms, exponent)

    def terms(self) -> Iterable[Term]:
        """The term, or those of its brackets if it is only a multiple of them."""
        factors = [Factor(*power) for power in self._powers.items() if _counts(power[1])]
        if inner := self._exponential and simplified(self._exponential, self._positive):
            if not inner[0].factors:
                self._scale(like(math.exp(inner[0].coefficient), inner[0].coefficient), 1.0)
                inner = inner[1:]
            factors += [call(EXP, inner)] if inner else []
        if len(factors) == 1:
            base, exponent = factors[0]
            if base.kind == BRACKETS and exponent == 1 and _is_whole(exponent):
                return scaled(base.terms, self._coefficient)
        return [Term(tuple(sorted(factors)), self._coefficient)]

    def _scale(self, number: float, exponent: float) -> None:
        if number != 1:
            value = self._coefficient * math.pow(number, exponent)
            self._coefficient = like(value, self._coefficient, like(0.0, number, exponent))

    def _add_power(self, base: Base, exponent: float) -> None:
        old = self._powers.get(base)
        self._powers[base] = exponent if old is None else like(old + exponent, old, exponent)

    def _takes_power(self, factor: Factor, exponent: float) -> bool:
        """Whether (b**p)**exponent is b**(p * exponent), also in a product."""
        kind, column, _ = factor.base
        return _is_whole(exponent) or kind == EXP or (not kind and column in self._positive)

    def _multiply_by_sum(self, terms: Sum, exponent: float) -> None:
        shared = [
            factor
            for factor in terms[0].factors
            if self._takes_power(factor, exponent) and all(factor in t.factors for t in terms[1:])
        ]
        if shared:
            for base, inner in shared:
                self.multiply(base, like(inner * exponent, inner, exponent))
            rest = (Term(tuple(f for f in t.factors if f not in shared), t[1]) for t in terms)
            self.multiply(Base(BRACKETS, 0, tuple(sorted(rest))), exponent)
            return
        if loose := self._fitted_in_all(terms):
            self._add_power(loose.base, Fitted(loose.exponent * exponent))
            self.multiply(Base(BRACKETS, 0, _divided(terms, loose)), exponent)
            return
        # The brackets' scale goes to the coefficient outside, so that it is not fitted twice.
        lead = next((term.coefficient for term in terms if term.coefficient), 1.0)
        if not any(is_unit(number) for _, number in terms):
            self._scale(like(abs(lead), lead), exponent)
            terms = tuple(
                Term(factors, number / abs(lead) if number is lead else Fitted(number / abs(lead)))
                for factors, number in terms
            )
        if lead < 0 and _is_whole(exponent):
            self._scale(-1.0, exponent)
            terms = scaled(terms, -1.0)
        self._add_power(Base(BRACKETS, 0, terms), exponent)

    def _fitted_in_all(self, terms: Sum) -> Factor | None:
        """A power of a column that is fitted in every term, and so once too often."""
        for factor in terms[0].factors:
            base = factor.base
            if type(factor.exponent) is Fitted and not base.kind and base.column in self._positive:
                others = (f for term in terms for f in term.factors if f.base == base)
                if sum(type(other.exponent) is Fitted for other in others) == len(terms):
                    return factor
        return None

    def _multiply_by_call(self, kind: int, terms: Sum, exponent: float) -> None:
        new_kind, new_terms, sign = kind, terms, 1.0
        if kind in _ODD + _EVEN and terms[not terms[0].factors].coefficient < 0:
            new_terms, sign = scaled(terms, -1.0), -1.0 if kind in _ODD else 1.0
        if kind in (SIN, COS) and not terms[0].factors:
            # The least phase, which the fit can then drop: cos(x) is sin(x) a quarter turn on.
            phase = new_terms[0].coefficient
            if turns := round(phase / (math.pi / 2)):
                new_terms = Term((), Fitted(phase - turns * math.pi / 2)), *new_terms[1:]
                quarter = (turns + (kind == COS)) % 4
                new_kind, sign = (SIN, COS)[quarter % 2], -sign if quarter > 1 else sign
        if sign > 0 or _is_whole(exponent):
            self._scale(sign, exponent)
            kind, terms = new_kind, new_terms
        self._add_power(Base(kind, 0, terms), exponent)
