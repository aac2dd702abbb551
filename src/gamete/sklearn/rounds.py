"""Cross-validating a search's candidates a few at a time, by scikit-learn's own machinery."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

Fit = dict[str, Any]  # scikit-learn's record of one candidate on one fold.


class SameFolds:
    """Splits once. A splitter that shuffles would give each round other folds."""

    def __init__(self, splitter: Any) -> None:
        self._splitter = splitter
        self._folds: list[Any] = []

    def split(self, *data: Any, **metadata: Any) -> list[Any]:
        self._folds = self._folds or list(self._splitter.split(*data, **metadata))
        return self._folds


class FittedCandidates:
    """Every candidate so far, with its fits.

    scikit-learn raises if all the fits of one call fail. Here that is only a few bad candidates, so
    they are kept with `error_score`, and the error stands only if no round succeeds.
    """

    def __init__(self, evaluate: Callable[..., dict[str, Any]], search: Any) -> None:
        self._evaluate, self._search = evaluate, search
        self._cv = SameFolds(search.cv) if hasattr(search.cv, "split") else None
        self._fits: list[list[Fit]] = []  # For each candidate; none if its whole round failed.
        self._error: ValueError | None = None
        self._table: dict[str, Any] = {}
        self.candidates: list[dict[str, Any]] = []

    def scores(self, candidates: list[dict[str, Any]]) -> list[float]:
        """Each candidate's mean score, or NaN if all the fits of the round failed."""
        self.candidates += candidates
        try:
            self._table = self._evaluate(candidates, cv=self._cv)
        except ValueError as error:
            if self._search.error_score == "raise" or "fits failed" not in str(error):
                raise
            self._error = self._error or error
            self._fits += [[]] * len(candidates)
            return [np.nan] * len(candidates)
        latest = self._table["fits"][-len(candidates) :]
        self._fits += latest
        return [float(np.mean([self._score(fit) for fit in fits])) for fits in latest]

    def _score(self, fit: Fit) -> Any:
        score, metric = fit["test_scores"], self._search.refit
        if not isinstance(score, dict):
            return score
        if not isinstance(metric, str) or metric not in score:
            raise ValueError(
                f"with several metrics, refit must name the one to search by, out of {list(score)},"
                f" not {metric!r}"
            )
        return score[metric]

    def finish(self, tabulate: Callable[..., dict[str, Any]]) -> None:
        """Fill the dict that becomes `cv_results_`."""
        if self._error and not self._table:
            raise self._error
        first = self._table.pop("fits")[0]
        if self._error:
            lost = self._fits.count([]) * len(first)
            message = f"{lost} fits failed in whole rounds. Of the first round:{self._error}"
            warnings.warn(message, FitFailedWarning, stacklevel=2)
        failed = list(map(self._failed_like, first))
        fits = [fit for folds in self._fits for fit in folds or failed]
        self._table.update(tabulate(self.candidates, len(first), fits))

    def _failed_like(self, fit: Fit) -> Fit:
        score = self._search.error_score
        if isinstance(fit["test_scores"], dict):
            score = dict.fromkeys(fit["test_scores"], score)
        scores = {key: score for key in fit if key.endswith("_scores")}
        return fit | scores | {"fit_time": 0.0, "score_time": 0.0}
