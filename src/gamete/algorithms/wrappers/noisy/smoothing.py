"""What Gaussian processes make of a few hundred noisy evaluations."""

import numpy as np

from gamete.algorithms.modelling.descent import predicted_optima
from gamete.algorithms.modelling.modeller import Modeller
from gamete.algorithms.modelling.models import Models, succeeded
from gamete.algorithms.modelling.observations import Observations
from gamete.algorithms.modelling.regions import TrustRegion
from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Words

_FEWEST = 4


class Smoother:
    """Its answers are None until a few evaluations have succeeded."""

    def __init__(self, task: Task, context: Context, capacity: int) -> None:
        self._task = task
        self._observations = Observations(task, context.within("observations"), capacity)
        self._modeller = Modeller(task, context, self._observations)

    def add(self, genes: Words, scores: Floats) -> None:
        works = succeeded(scores)
        self._observations.add(genes[works], scores[works])

    def _fit(self) -> tuple[Words, Models, TrustRegion | None]:
        """The models that know the best solutions most closely, after the genes of their points."""
        modeller, genes = self._modeller, self._observations.genes
        whole, works = modeller.whole(), succeeded(modeller.scores())
        if whole.objectives > 1 or not modeller.encoding.axes:
            return genes[works], whole, None
        local, region, rows = modeller.around(whole, int(whole.ranking()[0]))
        return genes[rows[works[rows]]], local, region

    def estimates(self) -> tuple[Words, Floats] | None:
        """Evaluated solutions from best to worst, with the objectives that the models give them."""
        if len(self._observations) < _FEWEST:
            return None
        genes, models, _ = self._fit()
        order, scores = models.ranking(), models.scores.copy()
        for objective, process in enumerate(models.processes[: models.objectives]):
            draws = models.scores[:, objective]
            estimates = process.unwarp(models.fitted[:, objective])
            scores[:, objective] = estimates.clip(draws.min(), draws.max())
        order = order[: np.count_nonzero(models.feasible) or None]
        return genes[order], scores[order]

    def optimum(self) -> Words | None:
        """The solution that the models believe best, which may not have been evaluated."""
        if len(self._observations) < _FEWEST:
            return None
        (genes, models, region), encoding = self._fit(), self._modeller.encoding
        if region:
            rows = encoding.genes(predicted_optima(encoding, models, region)[-1:])
            if not self._task.admits or self._task.admits(rows)[0]:
                return np.asarray(rows[0])
        return np.asarray(genes[models.ranking()[0]])
