"""A solver without its population: the same local search, each time from a random solution."""

from dataclasses import replace

import gamete as gm
from gamete.core.population import genes_of
from gamete.core.random import batch_stream, below, word
from gamete.jit.steps import step
from gamete.problems import Assignment, ClauseWeighting, MaxSat, TabuSearch


@step
def _shuffle(batch, key, genes):
    for row in range(batch.start, batch.stop):
        stream, order = word(batch_stream(key, batch.number), row), genes_of(genes, row)
        for place in range(len(order)):
            other = below(stream, place, place + 1)
            order[place], order[other] = order[other], order[place]


class Shuffle:
    def bind(self, breeding):
        return [_shuffle.bind(breeding.batch, breeding.key, breeding.genes)]


def with_restarts(problem):
    anew = Shuffle() if isinstance(problem, Assignment) else gm.mutation.BitFlip(0.5)
    return replace(problem.algorithm({}), crossover=None, mutation=anew)


def with_long_restarts(problem):
    """Alone, a local search may do better in fewer and longer runs. A repair has no length."""
    if isinstance(problem, Assignment):
        search = TabuSearch(problem, swaps=200 * problem.space.size)
    elif isinstance(problem, MaxSat):
        search = ClauseWeighting(problem, patience=1_000_000)
    else:
        return None
    return replace(with_restarts(problem), population=1, offspring=1, improve=search)
