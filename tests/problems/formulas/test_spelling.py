from contextlib import suppress
from random import Random

import numpy as np
import pytest

from gamete.problems.formulas.algorithm import CONSTANT
from gamete.problems.formulas.expression import (
    BRACKETS,
    COLUMN,
    COS,
    EXP,
    SIN,
    Base,
    Factor,
    Fitted,
    Term,
    call,
    values_of,
)
from gamete.problems.formulas.parts import FormulaParts
from gamete.problems.formulas.regression import FUNCTIONS
from gamete.problems.formulas.simplification import simplified, without_inner_fractions
from gamete.problems.formulas.space import FormulaSpace
from gamete.problems.formulas.text import identifiers, text_of
from gamete.spaces.tree.space import Tree

X, Y, Z = (Factor(Base(COLUMN, column)) for column in range(3))
SPACE = FormulaSpace(3, FUNCTIONS)
TABLE = np.random.default_rng(0).uniform([0.5, 0.5, -2], 2, (40, 3))


def term(*factors, times=1.0):
    return Term(factors, times)


def random_formulas(count):
    parts = FormulaParts(SPACE, TABLE, Random(0))
    for _ in range(count):
        with suppress(ArithmeticError):
            terms = [Term(parts.product(), Fitted(parts.random.uniform(-2, 2))) for _ in range(3)]
            inner = call(BRACKETS, tuple(terms[:2]), parts.exponent(1, 2, -1, 0.5))
            yield *CONSTANT, terms[2], term(inner, parts.factor(), parts.factor())


def evaluated(formula):
    with np.errstate(all="ignore"):
        return eval(text_of(formula, "xyz"), vars(np) | dict(zip("xyz", TABLE.T, strict=True)))


@pytest.mark.parametrize("rewrite", [simplified, without_inner_fractions])
def test_rewriting_and_printing_keep_the_value(rewrite):
    for formula in random_formulas(400):
        expected = values_of(formula, TABLE)
        defined = np.abs(expected) < 1e6
        if defined.sum() > 20:
            got = evaluated(rewrite(formula, {0, 1})) + np.zeros(40)
            assert np.isclose(got, expected)[defined].mean() > 0.9  # A few rows overflow.


def test_a_row_is_a_program_of_its_tree():
    for formula in random_formulas(20):
        row = SPACE.pack(formula)
        [program] = Tree.solutions(SPACE, row[None])
        assert (Tree.pack(SPACE, program) == row).all()
        assert SPACE.read(row) == formula


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ((term(Y, X), term(X, Y)), "2*x*y"),
        ((term(X, Y, Factor(X.base, -1.0)), term(Z), term(Z, times=-1.0)), "y"),
        ((term(call(BRACKETS, (term(Y), term(X, times=-1.0)), 2.0)),), "(x - y)**2"),
        ((term(call(BRACKETS, (term(X, Y), term(X, Z)), -1.0)),), "1/(x*(y + z))"),
        ((term(call(EXP, (term(X),)), call(EXP, (term(Y),), -2.0)),), "exp(x - 2*y)"),
        ((term(call(SIN, (term(X, times=-1.0),))),), "-sin(x)"),
        ((term(call(COS, (term(X, times=-1.0),))),), "cos(x)"),
        ((term(call(BRACKETS, (term(X, X),), 0.5)),), "x"),
        ((term(call(BRACKETS, (term(Z, Z),), 0.5)),), "sqrt(z**2)"),
        ((term(X, call(EXP, ())),), "x"),
    ],
)
def test_spellings_of_a_formula_become_one(formula, text):
    assert text_of(simplified(formula, {0, 1}), "xyz") == text


def test_a_fraction_in_brackets_is_cleared():
    over_y = Factor(Y.base, -1.0)
    formula = (term(X, over_y, call(BRACKETS, (term(), term(Z, over_y)), -1.0)),)
    assert text_of(simplified(without_inner_fractions(formula, ()), ()), "xyz") == "x/(y + z)"


def test_titles_become_distinct_names():
    titles = ["T (K)", "T_K", "lambda", "sin", "2θ", "", "é", "é", "__import__('os')"]
    names = ["T_K_", "T_K", "lambda_", "sin_", "x2θ", "x", "é", "é_", "import_os"]
    assert identifiers(titles) == names
