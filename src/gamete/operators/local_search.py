"""The driver of local searches. They work in short iterations, and a run can pause between two."""

from collections.abc import Callable
from typing import Any

from gamete.core.counters import Batch, Control
from gamete.core.population import Genes, genes_of
from gamete.core.random import batch_stream, word
from gamete.jit.records import Record, record
from gamete.jit.steps import Step, step_around
from gamete.operators.breeding import Breeding


@record
class ResumePoint(Record):
    """Where a paused search is to carry on."""

    batch: int
    row: int
    iteration: int


def resumable(iterate: Callable[..., bool]) -> Callable[[Breeding, Any], Step]:
    """A function of (breeding, data) that gives the step of a local search.

    For each child, `iterate(data, child, stream, iteration)` is called with 0, 1, ... until it
    returns False. Time may run out after any call, so it keeps its best solution in `child`.
    """

    def improve(
        batch: Batch, control: Control, key: int, at: ResumePoint, genes: Genes, data: Any
    ) -> None:
        if at.batch != batch.number or at.row < batch.start:
            at.batch, at.row, at.iteration = batch.number, batch.start, 0
        while at.row < batch.stop:
            child = genes_of(genes, at.row)
            stream = word(batch_stream(key, batch.number), at.row)
            while iterate(data, child, stream, at.iteration) and not control.out_of_time:
                at.iteration += 1
                if control.paused:
                    batch.unfinished = 1
                    return
            at.row, at.iteration = at.row + 1, 0

    kernel = step_around(improve, iterate)

    def bind(breeding: Breeding, data: Any) -> Step:
        context = breeding.context
        at = context.record("resume_at", ResumePoint())
        return kernel.bind(context.batch, context.control, context.key, at, breeding.genes, data)

    return bind
