"""The portfolio's settings, and its parts joined into one search."""

from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from gamete.algorithms.portfolio.explorers import Explorer, InnerAlgorithm, RestartedCMAES
from gamete.algorithms.portfolio.record import SharedRecord
from gamete.algorithms.portfolio.rounds import Rounds
from gamete.algorithms.protocol.points import box_for
from gamete.algorithms.protocol.search import Algorithm, Phase, Search, Task, require_algorithm
from gamete.core import checks
from gamete.core.blas import on_one_thread
from gamete.core.state import Context
from gamete.operators.breeding import block_rows
from gamete.spaces.rows.box import Box, new_box

MAX_AXES = 100


@dataclass(frozen=True)
class Portfolio:
    """For numbers and a costly fitness: three methods share the evaluations by their progress.

    They are CMA-ES with a model, quasi-Newton descents, and a search along each axis.
    A generation is 20 evaluations, or two for each number if that is more.

    Args:
        lanes: How many candidates can be evaluated at once. Each batch is a multiple of it.
            Default: the run's `concurrency`.
        explorer: An algorithm to take the place of CMA-ES. The space may then also have genes that
            are not numbers, which the other two methods leave as they find them.
    """

    _: KW_ONLY
    lanes: int | None = None
    explorer: Algorithm | None = None

    def __post_init__(self) -> None:
        if self.lanes is not None:
            checks.whole("lanes", self.lanes, 1, 100_000)
        if self.explorer is not None:
            require_algorithm("explorer", self.explorer)

    def start(self, task: Task, context: Context) -> Search:
        box = self._box_for(task)
        task = replace(task, concurrency=int(self.lanes or task.concurrency))
        settings = replace(self, lanes=task.concurrency)
        shared = SharedRecord(task, context.within("record"), len(box.columns))
        arguments = task, context.within("explorer"), box
        explorer: Explorer
        if self.explorer is None:
            explorer = RestartedCMAES(*arguments, shared)
        else:
            explorer = inner = InnerAlgorithm(self.explorer, *arguments)
            settings = replace(settings, explorer=inner.algorithm)
        rounds = Rounds(task, context, box, shared, explorer)
        context.batch.size = 1
        quietly = np.errstate(all="ignore")  # Failures and huge values are dealt with afterwards.
        phase = Phase(
            propose=[on_one_thread(quietly(rounds.propose))],
            update=[rounds.rows.relocate, on_one_thread(quietly(rounds.update))],
        )
        return Search(
            *(settings, rounds.rows.columns, rounds.genes, rounds.scores, block_rows(task.layout)),
            opening=phase,
            later=phase,
            keeps_offers=True,
            generation_size=max(20, 2 * len(box.columns)),
            offers_initial=True,
            recommend=explorer.recommend,
            learn=quietly(rounds.learn),
        )

    def _box_for(self, task: Task) -> Box:
        task.require_one_objective(self)
        task.require_static(self)
        if self.explorer is not None and not any(p.space.freedom for p in task.layout.parts):
            raise TypeError("Portfolio needs a Real, Integer or Simplex gene that can vary")
        box = box_for(self, task) if self.explorer is None else new_box(task.layout)
        if len(box.columns) > MAX_AXES:
            raise ValueError(
                f"Portfolio takes at most {MAX_AXES} genes, not {len(box.columns)}: use gm.CMAES"
            )
        return box
