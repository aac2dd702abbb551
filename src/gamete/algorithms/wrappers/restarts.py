"""Starting a population afresh once it breeds only solutions that the cache already has."""

from dataclasses import replace

import numpy as np

from gamete.algorithms.protocol.search import Search, Task
from gamete.core.state import Context, Generators
from gamete.jit.records import Record, record

KNOWN_IN_A_ROW = 500


@record
class Stagnation(Record):
    evaluations: int  # The clock's counts when something new was last seen.
    cache_hits: int
    is_on: int


def with_restarts(search: Search, task: Task, context: Context) -> Search:
    """In a drought the members count as failures, and the children are random solutions."""
    if not task.caches:
        raise ValueError("restarts=True needs cache=True, which shows that nothing new is bred")
    counters, batch, generators = context.counters, context.batch, Generators(context)
    stagnation = context.record("drought", Stagnation())

    def watch() -> None:
        if counters.evaluations != stagnation.evaluations:
            stagnation.evaluations, stagnation.cache_hits = (
                counters.evaluations,
                counters.cache_hits,
            )
        stagnation.is_on = counters.cache_hits - stagnation.cache_hits >= KNOWN_IN_A_ROW
        if stagnation.is_on:
            search.scores[:] = np.nan

    def scatter() -> None:
        if stagnation.is_on:
            rows = search.candidates["genes"][batch.start : batch.stop]
            task.layout.draw(generators.for_row(batch.start), rows)

    later = search.later
    later = replace(later, propose=[*later.propose, watch], vary=[*later.vary, scatter])
    return replace(search, later=later)
