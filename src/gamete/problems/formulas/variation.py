"""Making a new formula from old ones: one edit, and then freeing constants for the fit.

Most edits that add a part leave the formula's value nearly as it was, so the fit starts from the
parent's error. With fitted exponents, the fit itself finds which columns belong in which term.
"""

from collections.abc import Callable
from itertools import accumulate

from gamete.problems.formulas.expression import (
    BRACKETS,
    COLUMN,
    EXP,
    LOG,
    Factor,
    Fitted,
    Sum,
    Term,
    call,
    is_unit,
    scaled,
    substituted,
    sums_in,
)
from gamete.problems.formulas.parts import ONE, FormulaParts
from gamete.problems.formulas.simplification import simplified

_MOST_NEW_COLUMNS = 9  # That one term is given to choose from.

#: From one of a formula's sums, a term of it, and another formula, to what replaces the sum.
Edit = Callable[[FormulaParts, Sum, Term, Sum], Sum]


def _without(items: tuple, item: object) -> tuple:  # type: ignore[type-arg]
    return tuple(other for other in items if other is not item)


def _refactored(terms: Sum, term: Term, old: Factor | None, *new: Factor) -> Sum:
    """The sum with one factor of a term replaced by others."""
    return *_without(terms, term), Term((*_without(term.factors, old), *new), term.coefficient)


def _any_factor(parts: FormulaParts, term: Term) -> Factor:
    return parts.random.choice(term.factors) if term.factors else Factor(parts.column())


def _any_term(parts: FormulaParts, formula: Sum) -> Term:
    return parts.random.choice([term for terms in sums_in(formula) for term in terms] or [ONE])


def _inverse(factors: tuple[Factor, ...]) -> tuple[Factor, ...]:
    return tuple(Factor(base, -exponent) for base, exponent in factors)


def add_term(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    factors = () if parts.chance(0.1) else parts.product()
    return *terms, Term(factors, Fitted(0))


def add_like_term(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    kept = _without(term.factors, _any_factor(parts, term)) if parts.chance(0.4) else term.factors
    return *terms, Term((*kept, *parts.product()), Fitted(0))


def add_donor_term(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    return *terms, Term(_any_term(parts, donor).factors, Fitted(0))


def add_twin_term(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    """The same term with another rate or frequency."""
    old = parts.random.choice([f for f in term.factors if f.base.kind] or [parts.factor()])
    inner = scaled(old.base.terms, parts.random.choice((-1, -1, 0.2, 0.5, 1.5, 2, 3, 6)))
    new = call(old.base.kind, inner, old.exponent) if old.base.kind > BRACKETS else old
    return *terms, Term((*_without(term.factors, old), new), Fitted(0))


def multiply_term(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    return _refactored(terms, term, None, parts.factor())


def multiply_sum(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    return (Term((call(BRACKETS, terms), parts.factor())),)


def multiply_by_donor_factor(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    calls = [f for inner in sums_in(donor) for t in inner for f in t.factors if f.base.kind]
    old = _any_factor(parts, term) if parts.chance(0.3) else None
    return _refactored(terms, term, old, parts.random.choice(calls) if calls else parts.factor())


def raise_sum(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    """Model a power of the sum, such as its square or its reciprocal, by a sum."""
    exponent = parts.exponent(0.5, 0.5, -1, -1, -0.5, 1)
    if exponent == 1:
        return (Term((call(BRACKETS, terms, Fitted(1)),)),)
    raised = [Term((call(BRACKETS, (Term(t.factors, abs(t[1])),), 1 / exponent),)) for t in terms]
    new = Term(parts.product(), Fitted(0))
    return (Term((call(BRACKETS, (*raised, new), exponent),)),)


def apply_function(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    """Put some of a term's factors, or the whole sum, inside a function."""
    if parts.chance(0.3):
        return (Term((parts.call_of(parts.function(evenly=True), (call(BRACKETS, terms),)),)),)
    share = parts.random.choice((0.4, 0.7, 1))
    inside = tuple(factor for factor in term.factors if parts.chance(share)) or parts.monomial()
    outside = tuple(factor for factor in term.factors if factor not in inside)
    new = parts.call_of(parts.function(), inside)
    if new.base.kind == EXP and parts.chance(0.5):
        new = call(BRACKETS, (ONE, Term((new,), Fitted(-1))), parts.exponent(1, -1))
    return *_without(terms, term), Term((*outside, new), term.coefficient * parts.size(inside))


def change_function(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    """Keep an argument, or one of its terms, and put another function around it."""
    old = parts.random.choice([f for f in term.factors if f.base.kind] or [parts.factor()])
    inner = [term for term in old.base.terms if term.factors] or [Term((old,))]
    factors, draw = parts.random.choice(inner).factors, parts.random.random()
    if draw < 0.2:
        new = call(parts.function(), old.base.terms or tuple(inner), old.exponent)
    elif draw < 0.6:
        new = parts.call_of(parts.function(), factors if draw < 0.5 else _inverse(factors))
    else:
        if draw < 0.85:
            factors = (parts.call_of(parts.function(), factors),)
        added = parts.sized(factors, -1, -0.3, 1)
        new = call(BRACKETS, (ONE, added), parts.exponent(1, -1, -1, 0.5, -0.5))
    return _refactored(terms, term, old, new)


def change_exponent(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    old = _any_factor(parts, term)
    near = round(old.exponent)
    exponent = parts.exponent(near + 1, near - 1, -near, 2 * near, near / 2, 0.5, -0.5)
    return _refactored(terms, term, old, Factor(old.base, exponent))


def change_coefficient(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    scale = parts.random.choice((-1, -0.3, 0.1, 0.5, 0.7, 1.4, 2, 3, 10))
    return *_without(terms, term), *scaled((term,), scale)


def shift_column(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    old = _any_factor(parts, term)
    inner = parts.difference(parts.column() if old.base.kind else old.base)
    exponent = parts.exponent(round(old.exponent) or 1, 1, 2)
    return _refactored(terms, term, old, call(BRACKETS, inner, exponent))


def replace_factor(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    old = _any_factor(parts, term)
    new = Factor(parts.column(), old.exponent) if parts.chance(0.3) else parts.factor()
    return _refactored(terms, term, old, new)


def drop_factor(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    old = _any_factor(parts, term)
    kept = Term(_without(term.factors, old), term.coefficient * parts.size((old,)))
    return *_without(terms, term), kept


def drop_term(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    return _without(terms, term) or (ONE,)


def take_out_factors(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    """Write a*b + a*c as a*(b + c), or a + b as a*(1 + b/a)."""
    shared = term.factors if parts.chance(0.4) else (_any_factor(parts, term),)
    if len(terms) > 2 and parts.chance(0.5):
        inside = term, parts.random.choice(_without(terms, term))
    else:
        inside = terms  # type: ignore[assignment]
    divided = tuple(Term((*t.factors, *_inverse(shared)), t.coefficient) for t in inside)
    return *(t for t in terms if t not in inside), Term((*shared, call(BRACKETS, divided)))


def _one_plus(parts: FormulaParts, small: Sum) -> Factor:
    """A factor that is 1 + small to first order."""
    if EXP in parts.functions and parts.chance(0.25):
        return call(EXP, small)
    exponent = parts.exponent(1, -1, -1, -1, 0.5, -0.5, 2, -2)
    inner = ONE, *scaled(small, Fitted(1 / exponent))
    return call(BRACKETS, inner, Fitted(exponent) if parts.chance(0.3) else exponent)


def _over(terms: Sum, divisor: Term) -> Sum:
    inverse = _inverse(divisor.factors)
    return tuple(Term((*t.factors, *inverse), Fitted(t[1] / divisor.coefficient)) for t in terms)


def absorb_terms(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    """Take a + b for the start of a series, as of a/(1 - b/a) or a*exp(b/a)."""
    taken = tuple(t for t in _without(terms, term) if len(terms) == 2 or parts.chance(0.6))
    kept = (t for t in _without(terms, term) if t not in taken)
    return *kept, Term((*term.factors, _one_plus(parts, _over(taken, term))), term.coefficient)


def change_curve(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    """Give brackets or an exponential another curvature, at the same slope."""
    curves = [f for f in term.factors if f.base.kind in (BRACKETS, EXP) and f.base.terms]
    if not curves:
        return absorb_terms(parts, terms, term, donor)
    old = parts.random.choice(curves)
    small = old.base.terms
    outside: tuple[Factor, ...] = ()
    if old.base.kind == BRACKETS:
        lead = small[0] if parts.chance(0.6) else parts.random.choice(small)
        small = _over(_without(small, lead), lead)
        outside = (call(BRACKETS, (Term(lead.factors, abs(lead.coefficient)),), old.exponent),)
    return _refactored(terms, term, old, *outside, _one_plus(parts, scaled(small, old.exponent)))


def multiply_out(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    for old in term.factors:
        if old.base.kind == BRACKETS and old.exponent in (1, 2):
            rest = *_without(term.factors, old), Factor(old.base, old.exponent - 1)
            new = tuple(Term((*rest, *t.factors), t.coefficient) for t in old.base.terms)
            return *_without(terms, term), *scaled(new, term.coefficient)
    return terms


def keep(parts: FormulaParts, terms: Sum, term: Term, donor: Sum) -> Sum:
    return terms


# Each edit's weight, and whether it adds a part, which must then lower the error.
_EDITS: list[tuple[Edit, float, bool]] = [
    (add_term, 14, True),
    (add_like_term, 8, True),
    (add_donor_term, 3, True),
    (add_twin_term, 2.5, True),
    (multiply_term, 16, True),
    (multiply_sum, 3, True),
    (multiply_by_donor_factor, 4, True),
    (raise_sum, 4, True),
    (apply_function, 8, True),
    (shift_column, 4, True),
    (change_function, 8, False),
    (change_exponent, 4, False),
    (change_coefficient, 2, False),
    (replace_factor, 6, False),
    (drop_factor, 4, False),
    (drop_term, 5, False),
    (take_out_factors, 3, False),
    (absorb_terms, 5, False),
    (change_curve, 4, False),
    (multiply_out, 2, False),
    (keep, 2, False),
]
_CUMULATIVE = list(accumulate(weight for _, weight, _ in _EDITS))


def varied(parts: FormulaParts, parent: Sum, donor: Sum) -> tuple[Sum, bool]:
    """A child that is ready to be fitted, and whether it has more parts than its parent.

    Raises:
        ArithmeticError, ValueError: The child has a constant part that is undefined.
    """
    random = parts.random
    edit, _, adds = random.choices(_EDITS, cum_weights=_CUMULATIVE)[0]
    terms = random.choice([terms for terms in sums_in(parent) if terms] or [parent])
    child = substituted(parent, terms, edit(parts, terms, random.choice(terms or (ONE,)), donor))
    if parts.chance(0.15):
        child = *child, Term((), Fitted(0))
    share = random.choice((0, 0, 0.5, 1, 1))
    return freed(parts, simplified(child, parts.nonnegative), share), adds


def freed(parts: FormulaParts, terms: Sum, share: float, kind: int = COLUMN) -> Sum:
    """With every coefficient fitted, and in this share of the terms every column's exponent.

    One term in brackets and one exponent in a logarithm stay, as the term outside can do the same.
    """
    fixed = None
    if kind == BRACKETS:
        fixed = next((t for t in terms if is_unit(t.coefficient)), None)
    result = []
    for term in terms:
        is_free = term is not fixed and share > 0 and parts.chance(share)
        anchor = term.factors[0] if kind == LOG and len(terms) == 1 and term.factors else None
        factors = []
        for factor in term.factors:
            base, exponent = factor
            if base.kind:
                if base.kind == BRACKETS and is_free and parts.chance(0.4):
                    exponent = Fitted(exponent)
                factor = call(base.kind, freed(parts, base.terms, share, base.kind), exponent)
            elif is_free and base.column in parts.nonnegative and factor is not anchor:
                factor = Factor(base, Fitted(exponent))
            factors.append(factor)
        if is_free and (factors or parts.chance(0.3)):
            factors += _absent_columns(parts, term)
        result.append(Term(tuple(factors), term[1] if term is fixed else Fitted(term[1])))
    return tuple(result)


def _absent_columns(parts: FormulaParts, term: Term) -> list[Factor]:
    """Columns that the term lacks, each to the power of a fitted 0."""
    columns = parts.positive
    if len(columns) > _MOST_NEW_COLUMNS:
        columns = columns.intersection(parts.random.choices(parts.pool, k=_MOST_NEW_COLUMNS))
    columns = columns.difference(base.column for base, _ in term.factors if not base.kind)
    return [Factor(parts.bases[column], Fitted(0)) for column in sorted(columns)]
