"""Tuning an estimator's parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection._search import BaseSearchCV
from sklearn.utils import check_random_state, get_tags

from gamete.algorithms.default.breeding import screened_ga
from gamete.algorithms.default.choice import default_algorithm
from gamete.algorithms.protocol.search import Algorithm, Search, Task
from gamete.core import checks
from gamete.core.state import Context
from gamete.run.ask_tell.study import Study
from gamete.sklearn.parameters import EstimatorParameters
from gamete.sklearn.rounds import FittedCandidates
from gamete.surrogates.features import can_screen


class GeneticSearchCV(BaseSearchCV):  # type: ignore[misc]
    """Like `RandomizedSearchCV`, but each candidate is bred from the best so far.

    It has the same methods and fitted attributes, and takes the same other arguments.

    Args:
        param_distributions: For each parameter, a space such as `gm.Real(0.1, 10, log=True)`, a
            list of options, a `scipy.stats` distribution, or any object with `rvs`.
        n_iter: The candidates to cross-validate; fewer if the space runs out.
        algorithm: Default: a GA whose children are screened by a model of the scores so far.
        concurrency: The candidates in a round. `n_jobs` shares out their folds, and does not
            change the result.
        refit: With several metrics, the name of the one to search by.
    """

    def __init__(
        self,
        estimator: Any,
        param_distributions: dict[str, Any],
        *,
        n_iter: int = 50,
        algorithm: Algorithm | None = None,
        concurrency: int = 4,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: int | np.random.RandomState | None = None,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
    ) -> None:
        self.param_distributions = param_distributions
        self.n_iter = n_iter
        self.algorithm = algorithm
        self.concurrency = concurrency
        self.random_state = random_state
        super().__init__(
            estimator,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )

    def _run_search(self, evaluate_candidates: Callable[..., dict[str, Any]]) -> None:
        seed, rounds = self._seed(), FittedCandidates(evaluate_candidates, self)
        parameters = EstimatorParameters(self.param_distributions, seed)
        left, size = checks.whole("n_iter", self.n_iter, 1), self.concurrency
        study = Study(
            parameters.space,
            objectives={"score": "max"},
            algorithm=self.algorithm or _Tuner(),
            concurrency=checks.whole("concurrency", size, 1),
            horizon=left,
            seed=seed,
            **self._keywords(),
        )
        while trials := study.ask(min(size, left)):
            scores = rounds.scores([parameters.of(trial.solution) for trial in trials])
            for trial, score in zip(trials, scores, strict=True):
                study.tell(trial.id, score)
            left -= len(trials)
        rounds.finish(super()._format_results)

    def _format_results(self, candidates: Any, n_splits: int, fits: Any, *_: Any) -> dict[str, Any]:
        # scikit-learn calls this after every round. The table is made once, by Rounds.finish.
        return {"fits": [fits[at : at + n_splits] for at in range(0, len(fits), n_splits)]}

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        tags.target_tags.multi_output = inner.target_tags.multi_output
        return tags

    def _seed(self) -> int | None:
        if self.random_state is None:
            return None
        return int(check_random_state(self.random_state).randint(2**31))

    def _keywords(self) -> dict[str, Any]:
        return {}


@dataclass(frozen=True)
class _Tuner:
    """The default algorithm. A score moves in steps, which would mislead a method for slopes."""

    def start(self, task: Task, context: Context) -> Search:
        budget = context.counters.horizon_evaluations
        if can_screen(task.layout):
            return screened_ga(task, budget).start(task, context)
        return default_algorithm(task, budget).start(task, context)
