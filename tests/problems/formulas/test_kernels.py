import math

import numpy as np
import pytest
from scipy.optimize import curve_fit

from gamete.problems.formulas.expression import (
    BRACKETS,
    COLUMN,
    EXP,
    NAMES,
    UFUNCS,
    Base,
    Factor,
    Fitted,
    Term,
    call,
)
from gamete.problems.formulas.fitting import Fitter
from gamete.problems.formulas.regression import FUNCTIONS
from gamete.problems.formulas.sample import new_sample
from gamete.problems.formulas.space import FormulaSpace

SPACE = FormulaSpace(3, FUNCTIONS)
TABLE = np.random.default_rng(0).uniform(0.2, 0.9, (300, 3))  # Two blocks, and part of a third.
A, B, C = TABLE.T
NOISE = np.random.default_rng(1).normal(size=300)


def power(column, exponent=1.0):
    return Factor(Base(COLUMN, column), exponent)


def fit(formula, targets, evidence=300):
    rows = SPACE.rows_of([formula])
    [error] = Fitter(SPACE, 1).fit(rows, new_sample(TABLE, targets, np.ones(300)), evidence)
    return SPACE.read(rows[0]), error


def error_of(formula, targets):
    sample = new_sample(TABLE, targets, np.ones(300))
    return Fitter(SPACE, 1).errors(SPACE.rows_of([formula]), sample)[0]


@pytest.mark.parametrize("kind", UFUNCS, ids=NAMES.__getitem__)
@pytest.mark.parametrize("scale", [0.1, 1.0, 9.0])
def test_each_function_has_numpy_s_values(kind, scale):
    scale = min(scale, 1.0) if NAMES[kind] == "asin" else scale
    formula = (Term((call(kind, (Term((power(0),), scale),)),)),)
    assert error_of(formula, UFUNCS[kind](scale * A)) < 1e-22


@pytest.mark.parametrize("exponent", [1.0, -1.0, 3.0, -2.5, 0.5, 1 / 3, Fitted(-1.37)])
def test_the_error_is_the_unexplained_share_of_the_variance(exponent):
    formula = Term((power(0, exponent), power(1)), 2.0), Term((), -0.5)
    expected = np.mean((2 * A**exponent * B - 0.5 - C) ** 2) / C.var()
    assert error_of(formula, C) == pytest.approx(expected, rel=1e-12)


def test_a_formula_that_is_undefined_for_one_row_fails():
    inner = Term((power(0),)), Term((), -float(np.sort(A)[1]))
    assert math.isnan(error_of((Term((call(BRACKETS, inner, 0.5),)),), C))


@pytest.mark.parametrize("kind", UFUNCS.keys() - {BRACKETS}, ids=NAMES.__getitem__)
def test_constants_inside_each_function_reach_scipy_s_optimum(kind):
    def model(_, scale, exponent, inner, shift):
        return scale * B**exponent * UFUNCS[kind](inner * A + shift) + C

    truth = 3.7, 1.19, 0.62, 0.23
    targets = model(None, *truth) + 1e-5 * NOISE
    best = curve_fit(model, None, targets, truth, method="trf")[0]
    inner = Term((power(0),), Fitted(0.5)), Term((), Fitted(0.3))
    formula = Term((power(1, Fitted(1)), call(kind, inner)), Fitted(1)), Term((power(2),))
    expected = np.mean((model(None, *best) - targets) ** 2) / targets.var()
    assert fit(formula, targets)[1] == pytest.approx(expected, rel=0.02)


def test_exponents_and_idle_terms_become_exact_unless_the_data_object():
    targets = 4.2e-7 * A**2 / B**0.81 * (1 + 0.002 * NOISE)
    powers = tuple(power(column, Fitted(0)) for column in range(3))
    idle = Term((call(EXP, (Term((power(2),)),)),), Fitted(0))
    [(factors, coefficient)], _ = fit((Term(powers, Fitted(1)), idle), targets)
    assert factors == (power(0, 2.0), power(1, pytest.approx(-0.81, abs=0.002)))
    assert [type(factor.exponent) for factor in factors] == [float, Fitted]
    assert coefficient == pytest.approx(4.2e-7, rel=0.002)


def test_a_negative_base_keeps_a_whole_exponent():
    difference = Term((power(0),)), Term((power(1),), Fitted(-0.9))
    formula = (Term((call(BRACKETS, difference, Fitted(2)),), Fitted(1)),)
    assert fit(formula, 3 * (A - 1.3 * B) ** 2)[1] < 1e-22


def test_complexity_adds_up_the_parts_and_refuses_other_functions():
    column, constant = 1 + math.log(3), (Term((), Fitted(2.5)),)
    linear = (Term((power(0),), Fitted(2.5)),)
    curved = (Term((power(1, 2.0), call(EXP, linear)), Fitted(2.5)),)
    rows = SPACE.rows_of([constant, linear, curved])
    expected = 0, column + 0.7, 2 * (1 + 5 + column) + 1.5 * math.log(2) + 3.5
    np.testing.assert_allclose(SPACE.complexity(rows), expected)
    assert np.isnan(FormulaSpace(3, ["sin"]).complexity(rows)).tolist() == [False, False, True]
