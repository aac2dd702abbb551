import pickle
import re

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.utils.estimator_checks import parametrize_with_checks

from gamete.problems.formulas import algorithm
from gamete.sklearn import SymbolicRegressor

RNG = np.random.default_rng(0)
TABLE, NEW = RNG.uniform(1, 3, (300, 3)), RNG.uniform(0.8, 3.5, (200, 3))
NOISE = RNG.normal(size=300)


def fitted(table, targets, max_evals=1_500, **settings):
    return SymbolicRegressor(max_evals=max_evals, random_state=0, **settings).fit(table, targets)


@parametrize_with_checks([SymbolicRegressor(max_evals=100, random_state=0, n_jobs=1)])
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "law",
    [
        lambda a, b, c: 6.674e-11 * a * b / c**2,
        lambda a, b, c: 3.1e8 * a * np.exp(-1.7 * b / c),
        lambda a, b, c: a * b / (0.83 + b) - 2.4 * c,
        lambda a, b, c: a / np.sqrt(1 - 0.03 * b**2 / c),
        lambda a, b, c: a * np.sin(2.3 * b) + 7,
    ],
)
def test_a_law_is_recovered_and_ends_the_search(law):
    model = fitted(TABLE, law(*TABLE.T), 50_000)
    assert np.abs(model.predict(NEW) - law(*NEW.T)).max() < 1e-9 * law(*NEW.T).std()
    assert model.n_evals_ < 50_000


def test_one_row_gives_its_value():
    assert fitted(TABLE[:1], [3.7], 100).formula_ == "3.7"


def test_noise_is_not_fitted():
    a, b, _ = TABLE.T
    assert re.fullmatch(
        r"2\.[45]\d*\*x0\*\*2/x1", fitted(TABLE, 2.5 * a**2 / b + NOISE / 9).formula_
    )
    assert "x" not in fitted(TABLE, NOISE).formula_


def test_noise_in_proportion_to_the_value_is_weighed_so():
    table = np.exp(3 * TABLE)
    model = fitted(table, 0.37 * table[:, 0] ** 3 / table[:, 1] * (1 + 0.02 * NOISE))
    expected = 0.37 * table[:, 0] ** 3 / table[:, 1]
    np.testing.assert_allclose(model.predict(table), expected, rtol=0.005)


def test_python_and_sympy_read_every_formula_of_the_front():
    frame = pd.DataFrame(TABLE, columns=["mass", "T (K)", "__import__('os').abort()"])
    targets = np.tanh(TABLE[:, 0] - TABLE[:, 1]) * TABLE[:, 2] ** 1.3 + NOISE / 50
    model = fitted(frame, targets)
    names = model.variable_names_
    assert names == ["mass", "T_K", "import_os_abort"]
    values = vars(np) | dict(zip(names, NEW.T, strict=True))
    new = pd.DataFrame(NEW, columns=frame.columns)
    np.testing.assert_allclose(eval(model.formula_, values), model.predict(new), atol=1e-12)
    for formula in model.front_:
        function = sympy.lambdify(sympy.symbols(names), sympy.sympify(formula.text))
        np.testing.assert_allclose(function(*TABLE.T), formula.predict(TABLE), atol=1e-9)
        assert formula.rmse == pytest.approx(np.sqrt(np.mean((function(*TABLE.T) - targets) ** 2)))
    assert [f.text for f in model.front_ if f.chosen] == [model.formula_]
    assert np.diff([f.complexity for f in model.front_]).min() >= 0
    assert pickle.loads(pickle.dumps(model)).front_ == model.front_


def test_a_seed_and_a_count_fix_the_result_whatever_the_threads():
    targets = np.sin(TABLE.prod(axis=1)) + NOISE / 10
    one, three = (fitted(TABLE, targets, 777, n_jobs=jobs) for jobs in (1, 3))
    assert one.front_ == three.front_
    assert one.n_evals_ == 777


def test_no_formula_is_fitted_twice_from_the_same_constants(monkeypatch):
    runs, breed = {}, algorithm._FormulaBreeder.breed

    def recording(self):
        breed(self)
        runs.setdefault(self, []).extend(row.tobytes() for row in self.rows)

    fitted(TABLE, NOISE, 1)
    monkeypatch.setattr(algorithm._FormulaBreeder, "breed", recording)
    fitted(TABLE, np.sin(TABLE.prod(axis=1)))
    assert sum(len(set(rows)) for rows in runs.values()) > 0.995 * sum(map(len, runs.values()))


@pytest.mark.parametrize(
    ("functions", "allowed"), [([], r"\*\*\d"), (["div", "exp"], r"\*\*\d|/|exp")]
)
def test_only_the_given_functions_are_used(functions, allowed):
    model = fitted(TABLE, np.sqrt(TABLE[:, 0]) / np.tanh(TABLE[:, 1]), functions=functions)
    assert model.front_[-1].r2 > 0.99
    for formula in model.front_:
        assert not re.search(r"\*\*\d\.", formula.text)
        assert re.fullmatch(rf"(x\d|{allowed}|[-+ ()\d.e]|\*(?!\*))+", formula.text)


def test_a_few_columns_are_found_among_many_rows_and_columns():
    table = np.random.default_rng(1).normal(size=(20_000, 50))
    model = fitted(table, 3 * table[:, 7] * table[:, 31] - table[:, 44], 5_000)
    assert model.formula_ == "3*x7*x31 - x44"


@pytest.mark.parametrize(("cell", "shown"), [(np.nan, "nan"), ("n/a", "'n/a'"), (None, "None")])
def test_a_bad_cell_is_named(cell, shown):
    frame = pd.DataFrame(TABLE, columns=["a", "b", "c"], dtype=object)
    frame.loc[17, "b"] = cell
    with pytest.raises(ValueError, match=f"X, row 17, column 'b': {shown} is not"):
        fitted(frame, NOISE)
    with pytest.raises(ValueError, match=f"y, row 17: {shown} is not"):
        fitted(TABLE, frame["b"])


@pytest.mark.parametrize(
    "settings",
    [{"functions": ["sinc"]}, {"functions": "sin"}, {"max_time": 0}, {"n_jobs": 0}],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises((ValueError, TypeError), match=next(iter(settings))):
        fitted(TABLE, NOISE, **settings)


def test_ctrl_c_leaves_what_was_found(monkeypatch):
    fitted(TABLE, NOISE, 1)
    calls, breed = iter(range(5)), algorithm._FormulaBreeder.breed

    def interrupted(self):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        breed(self)

    monkeypatch.setattr(algorithm._FormulaBreeder, "breed", interrupted)
    model, targets = SymbolicRegressor(max_time=60), TABLE[:, 0] + NOISE / 100
    with pytest.raises(KeyboardInterrupt):
        model.fit(TABLE, targets)
    assert model.score(TABLE, targets) > 0.99
