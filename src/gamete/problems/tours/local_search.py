"""Local search for tours, as a part of a genetic algorithm."""

from dataclasses import dataclass

import numpy as np

from gamete.core.counters import Batch, Control
from gamete.core.population import Genes, genes_of
from gamete.jit.records import Record, record
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.problems.problem import require_problem, require_space
from gamete.problems.tours.distances import Route
from gamete.problems.tours.graph import Graph, Legend, read_order, wide, write_order
from gamete.problems.tours.instance import TourInstance
from gamete.problems.tours.moves import Draft, queue_all, shorten
from gamete.problems.tours.neighbours import Neighbours

_EFFORT_BETWEEN_PAUSES = 10_000_000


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
        context, (graph, legend, near) = breeding.context, self.tour.network
        size = len(graph.fixed)
        rows = (context.array(name, size, np.int32) for name in Draft._fields[:3])
        draft = Draft(*rows, context.array("ends", 2, np.int64))  # type: ignore[call-arg]
        work = context.batch, context.control, context.record("place", Place()), breeding.genes
        return [_improve.bind(*work, self.tour.route, graph, legend, near, draft)]


@record
class Place(Record):
    """Where a paused search is to carry on."""

    batch: int
    row: int
    has_draft: int


@step
def _improve(
    batch: Batch,
    control: Control,
    place: Place,
    genes: Genes,
    route: Route,
    graph: Graph,
    legend: Legend,
    near: Neighbours,
    draft: Draft,
) -> None:
    if place.batch != batch.number or place.row < batch.start:
        place.batch, place.row, place.has_draft = batch.number, batch.start, 0
    while place.row < batch.stop:
        cities = genes_of(genes, place.row)
        if not place.has_draft:
            read_order(cities, route, graph.fixed, legend, draft.order, draft.position)
            queue_all(draft)
            place.has_draft = 1
        shorten(graph, near, draft, wide(_EFFORT_BETWEEN_PAUSES))
        if draft.ends[0] < 0 or control.out_of_time:
            write_order(draft.order, draft.position[legend.lead], legend, cities)
            place.row, place.has_draft = place.row + 1, 0
        elif control.paused:
            batch.unfinished = 1
            return
