"""The genetic algorithm of edge assembly crossover."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import ClassVar

import numpy as np

from gamete.algorithms.protocol.search import Phase, Search, Task
from gamete.core import checks
from gamete.core.population import Population
from gamete.core.state import Context
from gamete.jit.kernels import JIT
from gamete.problems.problem import require_problem, require_space
from gamete.problems.tours.eax import rounds
from gamete.problems.tours.eax.colony import FOUNDING, Course, new_colony
from gamete.problems.tours.eax.crew import Crew, usable_cores
from gamete.problems.tours.eax.entropy import new_census
from gamete.problems.tours.eax.founding import found
from gamete.problems.tours.eax.mating import mate, new_bench
from gamete.problems.tours.eax.sizing import population_for, restarts_pay
from gamete.problems.tours.instance import TourInstance

MAX_POPULATION = 10_000
_NODES_A_THREAD = 10_000  # Less work than this in a round does not pay for waking one.


@dataclass(frozen=True)
class EAX:
    """A genetic algorithm for one `Tour`, with edge assembly crossover.

    Args:
        population: The number of members. More find shorter tours, and take longer to. By default,
            as many as can settle within the run's budget.
        children: The most that a pair of members has in a generation.
        restarts: Whether a new population follows one that has settled. By default, if the run
            has a budget to use or the tour is small.
        threads: By default, one for each core. The result does not depend on it.
    """

    tour: TourInstance
    population: int | None = None
    _: KW_ONLY
    children: int = 30
    restarts: bool | None = None
    threads: int | None = None
    runs_alone: ClassVar[bool] = True  # It counts on the run's clock, and can take in no migrant.

    def __post_init__(self) -> None:
        require_problem(self.tour, TourInstance, "tour")
        if self.population is not None:
            checks.whole("population", self.population, 2, MAX_POPULATION)
        checks.whole("children", self.children, 1, 1_000)
        if self.restarts is not None:
            checks.flag("restarts", self.restarts)
        if self.threads is not None:
            checks.whole("threads", self.threads, 1, 1_000)

    def start(self, task: Task, context: Context) -> Search:
        tour, children, counters = self.tour, int(self.children), context.counters
        require_space(self, tour, task.layout.space)
        members = int(
            self.population or max(population_for(tour.space.size, counters), len(task.initial))
        )
        restarts = (
            restarts_pay(tour.space.size, counters) if self.restarts is None else self.restarts
        )
        if task.noisy or task.dynamic or len(task.goals.names) > 1:
            raise ValueError("EAX scores tours itself: it takes no noisy, dynamic or constraints")
        if len(task.initial) > members:
            raise ValueError(
                f"initial has {len(task.initial)} solutions, and may have at most"
                f" population={members}"
            )
        graph, legend, near = tour.network
        size, batch, control = len(graph.fixed), context.batch, context.control
        course = context.record("course", Course())
        colony = new_colony(context, members, tour.space.size, size)
        colony.scores[:] = math.inf
        census = new_census(context, near.nodes, members)
        offer = Population(context.within("offer"), 2, tour.space.size, 1)

        threads = self.threads or min(usable_cores(), 1 + members * size // _NODES_A_THREAD)
        threads = min(threads, members) if JIT else 1
        tickets, crew = np.zeros(1, np.int64), Crew(control, threads)
        shared = control, course, tickets, context.within("jobs").key, colony
        ends, initial = context.array("ends", (members, 2), np.int64), task.initial.view(np.int64)
        founder = found.bind(*shared, ends, graph, legend, near, tour.route, initial)
        maters = [
            mate.bind(*shared, census, graph, legend, near, children, new_bench(size))
            for _ in range(threads)
        ]
        open_wave = rounds.open_wave.bind(batch, counters, control, course, colony.jobs, children)
        shown = colony.jobs, colony.genes, colony.scores, offer.genes[0].view(np.int64)
        close_wave = rounds.close_wave.bind(batch, counters, course, *shown)

        def work() -> None:
            open_wave()
            if course.is_under_way:
                tickets[0] = 0
                crew.run([founder] * threads if course.stage == FOUNDING else maters)
                close_wave()

        # A length is a running sum, which may once have held the longest edge of all.
        drift = 1e-9 + 1e-12 * float(np.ptp(graph.metric.table))

        def check() -> None:
            if offer.scores[0, 0] < math.inf and not math.isclose(
                offer.scores[0, 0], course.offered, rel_tol=1e-6, abs_tol=drift
            ):
                raise ValueError(
                    f"EAX made a tour of length {course.offered}, which scored"
                    f" {offer.scores[0, 0]}: it can only minimise its own Tour,"
                    " without repair or valid"
                )

        end = rounds.end_round.bind(counters, course, context.key, colony, census, int(restarts))
        batch.size, phase = 1, Phase(improve=[work], update=[check, end])
        return Search(
            algorithm=replace(self, population=members, restarts=restarts),
            candidates=offer.columns,
            genes=colony.genes.view(np.uint64),
            scores=colony.scores.reshape(-1, 1),
            block=2,
            opening=phase,
            later=phase,
        )
