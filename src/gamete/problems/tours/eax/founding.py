"""The first members: walks to near neighbours, shortened by local search."""

import math

from gamete.core.counters import Control
from gamete.core.random import Stream, batch_stream, below, word
from gamete.jit.arrays import Array, Ints
from gamete.jit.kernels import routine
from gamete.jit.steps import step
from gamete.problems.tours.distances import Route
from gamete.problems.tours.eax.colony import Colony, Course, claim_job
from gamete.problems.tours.graph import (
    Graph,
    Legend,
    append_chain,
    cost,
    length_of,
    read_order,
    wide,
    write_order,
)
from gamete.problems.tours.moves import Draft, queue_all, shorten
from gamete.problems.tours.neighbours import NEAREST, Neighbours

#: A huge tour is scored after each slice of this effort, so that a run has a result early.
_SLICE = 100_000_000
_PASS_ONE_IN = 3
_SAMPLE = 100  # With no neighbour left, a walk goes to the nearest in samples of this size.


@step
def found(
    control: Control,
    course: Course,
    tickets: Ints,
    key: int,
    colony: Colony,
    ends: Ints,
    graph: Graph,
    legend: Legend,
    near: Neighbours,
    route: Route,
    initial: Ints,
) -> None:
    """Give each unfinished member of the wave one slice of local search, and score it."""
    while True:
        member = claim_job(course, colony.jobs, tickets)
        if member < 0:
            return
        job = colony.jobs[member]
        # Until a member is finished, its links are free to hold the queue.
        order, position, links = colony.order[member], colony.position[member], colony.links[member]
        draft = Draft(order, position, links[:, 0], ends[member])
        if not job.tried:
            if course.round == 0 and member < len(initial):
                read_order(initial[member], route, graph.fixed, legend, order, position)
            else:
                stream = word(batch_stream(key, course.round), member)
                _walk(graph, near, stream, draft, links[:, 1])
            queue_all(draft)
        shorten(graph, near, draft, wide(_SLICE))
        write_order(order, wide(position[legend.lead]), legend, colony.genes[member])
        length = length_of(graph, order)
        colony.scores[member] = colony.lengths[member] = length
        job.tried, job.uncounted, job.wave = job.tried + 1, 1, course.wave
        if draft.ends[0] < 0:
            job.is_done = 1
            for place in range(len(order)):
                links[order[place], 0], links[order[place - 1], 1] = order[place - 1], order[place]
        if control.paused:
            return


@routine
def _walk(graph: Graph, near: Neighbours, stream: Stream, draft: Draft, left: Array) -> None:
    """From a random node, go on to the nearest that is new, but now and then pass one over."""
    order, position, fixed = draft.order, draft.position, graph.fixed
    size, count, waiting, draws = len(order), 0, 0, 0
    for node in range(size):
        position[node], left[waiting] = -1, node
        # A chain of fixed edges is entered at an end, and a split city by its entrance.
        waiting += (fixed[node, 1] < 0) & (node & graph.split == 0)
    node = wide(left[below(stream, 0, waiting)])
    while True:
        count = append_chain(fixed, node, order, position, count)
        if count == size:
            return
        last, node = wide(order[count - 1]), -1
        for slot in range(NEAREST):
            other = wide(near.nodes[last, slot])
            if position[other] < 0 and fixed[other, 1] < 0:
                node, draws = other, draws + 1
                if below(stream, draws, _PASS_ONE_IN):
                    break
        if node >= 0:
            continue
        shortest, sampled = math.inf, 0
        # Nodes with near numbers are near each other, where there are coordinates.
        for other in range(last - _SAMPLE, last + _SAMPLE):
            if 0 <= other < size and position[other] < 0 and fixed[other, 1] < 0:
                length = cost(graph, last, other)
                if length < shortest:
                    node, shortest = other, length
        wanted = _SAMPLE if node < 0 else _SAMPLE // 5
        while sampled < wanted and sampled < 2 * waiting:
            draws += 1
            entry = below(stream, draws, waiting)
            other = wide(left[entry])
            if position[other] >= 0:
                waiting -= 1
                left[entry] = left[waiting]
                continue
            sampled += 1
            length = cost(graph, last, other)
            if length < shortest:
                node, shortest = other, length
