"""Fitting the global and the local models, whose hyperparameters carry over from fit to fit."""

import numpy as np

from gamete.algorithms.modelling.encoding import Encoding
from gamete.algorithms.modelling.models import Frame, Models, succeeded
from gamete.algorithms.modelling.neighbourhood import neighbourhood
from gamete.algorithms.modelling.observations import Observations
from gamete.algorithms.modelling.regions import TrustRegion
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints
from gamete.surrogates.gaussian_process import GaussianProcess
from gamete.surrogates.priors import Prior

GLOBAL, LOCAL = range(2)
#: For each: its hyperparameters are tuned again once the evaluations have grown by this factor.
_GROWTH = 1.07, 1.03
#: Near an optimum a smooth function is a bowl as it stands, so the local model is slower to warp.
_STRAIGHTNESS = 0.0, 1.0
#: A front spans each objective's range, and a warp would sharpen one end at the cost of the rest.
_FRONT_STRAIGHTNESS = 10.0
#: Values that stand apart from all others, by so many times the range of those, are penalties.
_PENALTY = 1e3


class Modeller:
    """Fits models to the observations as they stand. Some must have succeeded."""

    def __init__(self, task: Task, context: Context, observations: Observations) -> None:
        self._goals, self._observations = task.goals, observations
        encoding = self.encoding = Encoding(task.layout)
        genes = max(encoding.size, 1)
        extra = _FRONT_STRAIGHTNESS if task.goals.count > 1 else 0.0
        self._priors = [
            Prior(genes, noisy=task.noisy, straightness=s + extra) for s in _STRAIGHTNESS
        ]
        means = self._priors[GLOBAL].means
        self._logs = context.array("logs", (2, len(task.goals.names) + 1, len(means)))
        self._logs[:] = means
        self._tuned_at = context.array("tuned at", 2, np.int64)
        self._compile()

    def _compile(self) -> None:
        """Run each kernel once, so that compiling it is not counted against `max_time`."""
        encoding = self.encoding
        if encoding.size:
            points = encoding.snap(np.zeros((2, encoding.size)))
            prior, logs = self._priors[GLOBAL], self._priors[GLOBAL].means
            process = GaussianProcess(
                points, np.arange(2.0), encoding.categorical, logs, prior, tune=False
            )
            process.loss(logs)
            process.predict_with_deviations(points)

    def points(self) -> Floats:
        return self.encoding.points(self._observations.genes)

    def scores(self) -> Floats:
        """The scores, in which a huge penalty counts as a failure: no smooth model could fit it."""
        scores = self._observations.scores.copy()
        if (is_boundless := scores == -np.inf).any():  # A limit that is met by an infinite margin.
            lowest = scores.min(axis=0, initial=-1, where=np.isfinite(scores))
            scores = np.where(is_boundless, lowest, scores)
        works = succeeded(scores)
        if self._goals.count == 1 and works.any():
            heights = (scores[:, 0] - scores[works, 0].min()) / np.ptp(scores[works, 0])
            is_low, is_high = works & (heights < 1 / _PENALTY), works & (heights > 0.5)
            is_apart = ((is_low | is_high) == works).all() and len(np.unique(heights[is_low])) > 2
            if is_apart and (scores[is_low, 1:] <= 0).all(axis=1).any():
                scores[is_high] = np.nan
        return scores

    def whole(self) -> Models:
        categorical = self.encoding.categorical
        frame = Frame(np.where(categorical, 0.0, 0.5), np.eye(len(categorical)), categorical)
        return self._fit(GLOBAL, np.arange(len(self._observations)), frame)

    def around(self, whole: Models, best: int) -> tuple[Models, TrustRegion, Ints]:
        """The models round one of `whole.points`, where they are trusted, and their observations.

        Those are the whole models themselves while no observation is far off.
        """
        rows, frame, region = neighbourhood(self.encoding, whole, self.points(), best)
        is_all = len(rows) == len(self._observations)
        return whole if is_all else self._fit(LOCAL, rows, frame), region, rows

    def _fit(self, kind: int, rows: Ints, frame: Frame) -> Models:
        added, prior = self._observations.added, self._priors[kind]
        if tune := added >= _GROWTH[kind] * self._tuned_at[kind]:
            self._tuned_at[kind] = added

        def fit(points: Floats, values: Floats, output: int) -> GaussianProcess:
            logs = self._logs[kind, output]
            return GaussianProcess(points, values, frame.categorical, logs, prior, tune=tune)

        data = self.points()[rows], self.scores()[rows]
        return Models(*data, self._goals, frame, fit)
