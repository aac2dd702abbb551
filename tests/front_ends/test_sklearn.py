import importlib
import itertools
import sys
import warnings

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import gamete as gm
from gamete.sklearn import GeneticFeatureSelector, GeneticSearchCV

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 6))
Y = X[:, 1] - 2 * X[:, 4] + 0.1 * RNG.normal(size=60)
TREE = DecisionTreeClassifier(random_state=0)
SMALL = {"n_iter": 2, "algorithm": gm.GA(4), "cv": 2, "random_state": 0, "error_score": "raise"}


class Bowl(RegressorMixin, BaseEstimator):
    """Scores best at a=3, b=0.1, whatever the data. It cannot be fitted above `limit`."""

    def __init__(self, a=0, b=1.0, limit=np.inf):
        self.a, self.b, self.limit = a, b, limit

    def fit(self, X, y):
        if self.a > self.limit:
            raise ArithmeticError("a is too large")
        return self

    def score(self, X, y):
        return -((self.a - 3) ** 2) - np.log10(self.b / 0.1) ** 2


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        GeneticSearchCV(TREE, {"max_depth": gm.Integer(5, 9)}, **SMALL),
        GeneticFeatureSelector(Ridge(), **SMALL),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_estimator_checks(estimator):
    check_estimator(estimator)


def test_a_small_space_gives_the_table_of_a_grid_search():
    grid = {"alpha": [0.1, 10, 1000], "fit_intercept": [True, False]}
    options = {"scoring": ["r2", "neg_max_error"], "refit": "r2", "return_train_score": True}
    ours = GeneticSearchCV(Ridge(), grid, cv=2, **options).fit(X, Y)
    theirs = GridSearchCV(Ridge(), grid, cv=2, **options).fit(X, Y)
    assert ours.best_params_ == theirs.best_params_
    tables = [
        pd.DataFrame(search.cv_results_).sort_values("rank_test_r2", ignore_index=True)
        for search in (ours, theirs)
    ]
    pd.testing.assert_frame_equal(*(table.filter(regex="(?<!time)$") for table in tables))


def test_it_searches_distributions_within_its_budget_and_whatever_n_jobs():
    space = {"a": stats.randint(-20, 20), "b": stats.loguniform(1e-6, 1e4)}
    search = GeneticSearchCV(Bowl(), space, n_iter=50, cv=2, random_state=1)
    tried = search.fit(X, Y).cv_results_["params"]
    assert len(tried) == 50
    assert search.best_score_ > -0.1  # One random draw in 600 is so good.
    with joblib.parallel_config(backend="threading"):
        assert search.set_params(n_jobs=2).fit(X, Y).cv_results_["params"] == tried


def test_every_round_has_the_same_folds():
    space = {"max_iter": gm.Integer(100, 900)}  # The exact solver ignores it.
    search = GeneticSearchCV(Ridge(), space, n_iter=9, cv=KFold(2, shuffle=True)).fit(X, Y)
    assert len(set(search.cv_results_["split0_test_score"])) == 1


@pytest.mark.parametrize("concurrency", [1, 4])
def test_failed_candidates_stay_in_the_table(concurrency):
    search = GeneticSearchCV(Bowl(limit=2), {"a": range(9)}, concurrency=concurrency, cv=2)
    with warnings.catch_warnings(record=True, action="always") as caught:
        results = search.fit(X, Y).cv_results_
    assert any(w.category is FitFailedWarning and "too large" in str(w.message) for w in caught)
    assert search.best_params_ == {"a": 2}
    assert sorted(results["param_a"][np.isnan(results["mean_test_score"])]) == [3, 4, 5, 6, 7, 8]
    with pytest.raises(ValueError, match="a is too large"):
        search.set_params(estimator__limit=-1).fit(X, Y)
    with pytest.raises(ArithmeticError):
        search.set_params(error_score="raise").fit(X, Y)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"param_distributions": [{"alpha": [1]}]}, "one dict"),
        ({"param_distributions": {"alpha": 3}}, r"\['alpha'\] must be a space"),
        ({"param_distributions": {"alfa": [1]}}, "Invalid parameter 'alfa'"),
        ({"n_iter": 0}, "n_iter must be"),
        ({"scoring": ["r2", "neg_max_error"], "refit": False}, "refit must name"),
    ],
)
def test_bad_settings_name_the_cause(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        GeneticSearchCV(Ridge(), {"alpha": [1]}).set_params(**settings).fit(X, Y)


@pytest.mark.parametrize("size", [None, 3])
def test_the_selector_agrees_with_trying_every_set(size):
    sets = [
        s for k in ([size] if size else range(1, 5)) for s in itertools.combinations(range(4), k)
    ]
    data, model = X[:, 1:5], LinearRegression()
    scores = {s: cross_val_score(model, data[:, s], Y, cv=2).mean() for s in sets}
    selector = GeneticFeatureSelector(model, n_features_to_select=size, cv=2, random_state=0)
    assert tuple(selector.fit(data, Y).get_support(indices=True)) == max(scores, key=scores.get)
    assert selector.best_score_ == pytest.approx(max(scores.values()))
    assert selector.estimator_.n_features_in_ == selector.n_features_


def test_of_equal_sets_the_smallest_is_kept_with_its_names():
    frame = pd.DataFrame({"flat": np.zeros(60), "sign": np.sign(Y), "gaps": [np.nan, 0] * 30})
    with sklearn.config_context(transform_output="pandas"):
        pipeline = make_pipeline(GeneticFeatureSelector(TREE, cv=2), TREE).fit(frame, Y > 0)
        assert list(pipeline[0].transform(frame)) == ["sign"]
        assert pipeline.score(frame, Y > 0) == 1
    assert len(pd.DataFrame(pipeline[0].cv_results_)) == 7


@pytest.mark.parametrize("routing", [False, True])
def test_groups_and_weights_reach_the_splitter_and_the_estimator(routing):
    weights, model = np.arange(60.0), LinearRegression()
    with sklearn.config_context(enable_metadata_routing=routing):
        if routing:
            model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        selector = GeneticFeatureSelector(model, n_iter=2, cv=GroupKFold(2))
        selector.fit(X, Y, groups=np.arange(60) % 4, sample_weight=weights)
    expected = LinearRegression().fit(X[:, selector.support_], Y, weights)
    assert selector.estimator_.coef_ == pytest.approx(expected.coef_)


def test_without_scikit_learn_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.delitem(sys.modules, "gamete.sklearn")
    with pytest.raises(ModuleNotFoundError, match="pip install scikit-learn"):
        importlib.import_module("gamete.sklearn")


class Drawn:
    def __init__(self, draw):
        self.draw = draw

    def rvs(self, random_state=None):
        return self.draw(random_state)


def line():
    x = np.random.default_rng(0).normal(size=(30, 2))
    return x, x @ [1, 2] + 3


def test_listed_values_and_objects_with_only_rvs_are_distributions():
    parameters = {
        "alpha": stats.rv_discrete(values=([0.5, 7.25, 100], [0.2, 0.8, 0])),
        "max_iter": stats.rv_discrete(values=([10, 20], [0.5, 0.5]))(loc=5),
        "tol": Drawn(lambda rng: rng.uniform(0.01, 0.02)),
        "solver": Drawn(lambda rng: ("svd", "cholesky")[rng.randint(2)]),
    }
    search = GeneticSearchCV(Ridge(), parameters, n_iter=16, cv=2, random_state=0)
    tried = search.fit(*line()).cv_results_["params"]
    assert {one["alpha"] for one in tried} == {0.5, 7.25}
    assert {repr(one["max_iter"]) for one in tried} == {"15", "25"}
    assert {one["solver"] for one in tried} == {"svd", "cholesky"}
    assert all(0.01 <= one["tol"] <= 0.02 for one in tried)
    assert search.fit(*line()).cv_results_["params"] == tried


@pytest.mark.parametrize("listed", [gm.Choice, list])
def test_estimators_rule_other_parameters_in_a_cloned_search(listed):
    ridge = Ridge()
    parameters = {
        "ridge": listed([ridge, LinearRegression()]),
        "ridge__alpha": gm.Real(1, 9, when={"ridge": ridge}),
    }
    search = GeneticSearchCV(make_pipeline(Ridge()), parameters, n_iter=8, cv=2, random_state=0)
    assert cross_val_score(search, *line(), cv=2, error_score="raise") == pytest.approx([1, 1])
