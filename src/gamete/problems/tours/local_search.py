"""Local search for tours, as a part of a genetic algorithm."""

from dataclasses import dataclass

import numpy as np

from gamete.core.random import Stream
from gamete.jit.arrays import Ints
from gamete.jit.kernels import inline
from gamete.jit.steps import Step
from gamete.operators.breeding import Breeding
from gamete.operators.local_search import resumable
from gamete.problems.problem import require_problem, require_space
from gamete.problems.tours.graph import Network, read_order, wide, write_order
from gamete.problems.tours.instance import TourInstance
from gamete.problems.tours.moves import WorkingTour, queue_all, shorten
from gamete.problems.tours.neighbours import Neighbours

# Of one iteration. It grows with the tour, which each iteration writes out.
_EFFORT, _EFFORT_A_CITY = 10_000_000, 100


@dataclass(frozen=True)
class OrOpt:
    """For `GA(improve=...)`: 2-opt and Or-opt moves, until none on the neighbour lists helps.

    It never lengthens a tour, it puts in any fixed edges, and it serves asymmetric problems too.
    """

    tour: TourInstance

    def __post_init__(self) -> None:
        require_problem(self.tour, TourInstance, "tour")

    def bind(self, breeding: Breeding) -> list[Step]:
        require_space(self, self.tour, breeding.space)
        context, network = breeding.context, self.tour.network
        size = len(network.graph.fixed)
        order, position, queue = context.array("working", (3, size), np.int32)
        working = WorkingTour(order, position, queue, context.array("ends", 2, np.int64))
        return [_bind_search(breeding, (network, self.tour.neighbours, working))]


@inline
def shorten_cities(
    network: Network, near: Neighbours, working: WorkingTour, cities: Ints, iteration: int
) -> bool:
    """One iteration of local search on an order of cities. Whether there is more to do."""
    if iteration == 0:
        read_order(cities, network, working.order, working.position)
        queue_all(working)
    shorten(network.graph, near, working, _EFFORT + _EFFORT_A_CITY * len(cities))
    lead_at = wide(working.position[network.node_map.lead])
    write_order(working.order, lead_at, network.node_map, cities)
    return bool(working.ends[0] >= 0)


@inline
def _iterate(
    data: tuple[Network, Neighbours, WorkingTour], child: Ints, stream: Stream, iteration: int
) -> bool:
    return shorten_cities(data[0], data[1], data[2], child, iteration)


_bind_search = resumable(_iterate)
