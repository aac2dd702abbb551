"""Choosing the features that an estimator does best with."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, MetaEstimatorMixin, TransformerMixin, is_classifier
from sklearn.feature_selection import SelectorMixin, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from gamete.algorithms.ga import GA
from gamete.algorithms.protocol.search import Algorithm
from gamete.core import checks
from gamete.jit.arrays import Array, Bools, Ints
from gamete.operators.survival import Plus
from gamete.sklearn.search import GeneticSearchCV
from gamete.spaces.bits import Bits
from gamete.spaces.orders import Subset

_GENE = "select__columns"
_POPULATION = 8
_SHARED = "n_iter", "concurrency", "scoring", "n_jobs", "cv", "random_state", "error_score"


class GeneticFeatureSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the features with the best cross-validated score; of equals, the fewest.

    Unlike `RFECV`, it needs no coefficients or importances, so any estimator will do. The search
    starts from all the features, and from the best half, quarter and so on by an F-test.

    Args:
        n_features_to_select: Keep exactly this many. Default: any number from one up.
        n_iter: The sets of features to cross-validate; fewer if they run out.
        algorithm: Default: a small GA in which children compete with their parents.
        concurrency: As for `GeneticSearchCV`, and likewise the other arguments.

    Attributes:
        support_: A mask of the features that are kept.
        n_features_: How many they are.
        estimator_: The estimator, fitted to them on all rows.
        best_score_: Their mean score. It was the highest of many, so it flatters them.
        best_index_: Their row of `cv_results_`.
        cv_results_: A row for each set that was tried: `support`, `n_features`, scores and times.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        n_features_to_select: int | None = None,
        n_iter: int = 100,
        algorithm: Algorithm | None = None,
        concurrency: int = 4,
        scoring: Any = None,
        n_jobs: int | None = None,
        cv: Any = None,
        random_state: int | np.random.RandomState | None = None,
        error_score: float | str = np.nan,
    ) -> None:
        self.estimator = estimator
        self.n_features_to_select = n_features_to_select
        self.n_iter = n_iter
        self.algorithm = algorithm
        self.concurrency = concurrency
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.cv = cv
        self.random_state = random_state
        self.error_score = error_score

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """Search. `groups` goes to the splitter, and other parameters to the estimator's `fit`."""
        finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
        X, y = validate_data(
            self, X, y, accept_sparse="csr", ensure_all_finite=finite, multi_output=True
        )
        count, ranking = X.shape[1], _ranking(X, y, is_classifier(self.estimator))
        if self.n_features_to_select is None:
            sizes = np.unique(np.geomspace(1, count, _POPULATION).round())[::-1]
            gene: Bits | Subset = Bits(count)
            starts = [ranking.argsort() < size for size in sizes]
        else:
            size = checks.whole("n_features_to_select", self.n_features_to_select, 1, count)
            gene, starts = Subset(count, size), [np.sort(ranking[:size])]
        search = _ColumnSearch(
            _Selected([("select", _Columns()), ("model", self.estimator)]),
            {_GENE: gene},
            algorithm=self.algorithm or GA(_POPULATION, survival=Plus(), restarts=True),
            refit=_best_and_fewest,
            **{name: getattr(self, name) for name in _SHARED},
        )
        room = getattr(self.algorithm, "population", getattr(self.algorithm, "mu", None))
        search.starts = starts[:room]
        self._keep(search.fit(X, y, **params))
        return self

    def _keep(self, search: GeneticSearchCV) -> None:
        results = search.cv_results_
        masks = np.zeros((len(results["params"]), self.n_features_in_), np.bool_)
        for mask, parameters in zip(masks, results["params"], strict=True):
            mask[parameters[_GENE]] = True
        self.cv_results_ = {"support": list(masks), "n_features": masks.sum(1)} | {
            name: column for name, column in results.items() if not name.startswith("param")
        }
        self.best_index_: int = search.best_index_
        self.best_score_ = float(results["mean_test_score"][self.best_index_])
        self.support_: Bools = masks[self.best_index_].copy()
        self.n_features_ = int(self.support_.sum())
        self.estimator_ = search.best_estimator_[-1]

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def get_metadata_routing(self) -> Any:
        """Metadata goes to the estimator, the scorer and the splitter, as in a grid search."""
        search = GridSearchCV(self.estimator, {}, scoring=self.scoring, cv=self.cv)
        return search.get_metadata_routing()

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.target_tags.required = True
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        tags.input_tags.sparse = inner.input_tags.sparse
        return tags


class _Columns(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, columns: Array | None = None) -> None:
        self.columns = columns

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> Any:
        return X[:, self.columns]


class _Selected(Pipeline):  # type: ignore[misc]
    """Takes the model's fit parameters under their own names."""

    def fit(self, X: Any, y: Any = None, **params: Any) -> Any:
        prefix = "" if get_config()["enable_metadata_routing"] else "model__"
        return super().fit(X, y, **{prefix + name: value for name, value in params.items()})


class _ColumnSearch(GeneticSearchCV):
    starts: list[Array]

    def _keywords(self) -> dict[str, Any]:
        initial = [{_GENE: columns} for columns in self.starts]
        return {"initial": initial, "valid": lambda solution: _size(solution) > 0}


def _size(parameters: dict[str, Array]) -> int:
    columns = parameters[_GENE]
    return int(columns.sum()) if columns.dtype == np.bool_ else len(columns)


def _best_and_fewest(results: dict[str, Any]) -> int:
    return int(np.lexsort((list(map(_size, results["params"])), results["rank_test_score"]))[0])


def _ranking(X: Any, y: Any, classifies: bool) -> Ints:
    """The features, from the most to the least related to the first target."""
    with warnings.catch_warnings(action="ignore"):  # A constant feature gets NaN, and comes last.
        X = SimpleImputer(keep_empty_features=True).fit_transform(X.astype(np.float64))
        target = y[:, 0] if y.ndim > 1 else y
        scores = (f_classif(X, target) if classifies else f_regression(X, target.astype(float)))[0]
    return np.argsort(-scores, kind="stable")
