"""Between generations: children replace their parents, and mates are drawn."""

import math
from typing import NamedTuple

import numpy as np

from gamete.core.counters import Batch
from gamete.core.population import copy_row
from gamete.core.random import batch_stream, below
from gamete.core.ranking import better
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import inline, routine
from gamete.jit.steps import step
from gamete.problems.tours.eax.entropy import EdgeCounts, count_edge, count_tour
from gamete.problems.tours.eax.members import CONVERGED, INITIAL, Convergence, MemberTours
from gamete.problems.tours.graph import Network, length_of, read_order, wide

#: A stage ends after this many generations without a shorter tour, in each of which the mean closed
#: less than this share of its gap to the shortest.
_STALLED_GENERATIONS, _STALLED_SHARE = 12, 0.005
_DRIFT = 1e-9  # A length that is a running sum differs by less than this share from a fresh one.


class GenerationRows(NamedTuple):
    """The rows that the run sees: the members, and then a candidate for each.

    Attributes:
        cost: The rank of each row's scores.
        parents: For each candidate, the member that it competes with.
    """

    genes: Ints
    scores: Floats
    cost: Floats
    parents: Ints


@routine
def _load(member: int, cities: Ints, network: Network, members: MemberTours) -> None:
    """Make a member the tour of these cities."""
    order, links = members.order[member], members.links[member]
    read_order(cities, network, order, members.position[member])
    for place in range(len(order)):
        links[order[place], 0], links[order[place - 1], 1] = order[place - 1], order[place]
    members.lengths[member], members.changed[member] = length_of(network.graph, order), 0


@routine
def _reload(
    member: int, cities: Ints, network: Network, members: MemberTours, edges: EdgeCounts
) -> None:
    count_tour(edges, members.links[member], -1)
    _load(member, cities, network, members)
    count_tour(edges, members.links[member], 1)


@inline
def _apply_changes(member: int, members: MemberTours, edges: EdgeCounts) -> None:
    """Make a member its own child, without a pass over the whole tour."""
    links, changes = members.links[member], members.changes[member]
    for change in range(members.changed[member]):
        node = wide(changes[change, 0])
        for side in range(2):
            count_edge(edges, node, wide(links[node, side]), -1)
            links[node, side] = changes[change, 1 + side]
            count_edge(edges, node, wide(links[node, side]), 1)
    members.lengths[member], members.changed[member] = members.child_lengths[member], 0


@step
def draw_mates(
    batch: Batch,
    key: int,
    rows: GenerationRows,
    network: Network,
    members: MemberTours,
    edges: EdgeCounts,
    mates: Ints,
) -> None:
    """One random ring (Sattolo, 1986), so that each member is parent A once and parent B once."""
    stream = batch_stream(key, batch.number)
    for member in range(len(mates)):
        if members.changed[member]:  # Its last child has not replaced it.
            _reload(member, rows.genes[member], network, members, edges)
        other = below(stream, member, member)
        mates[member] = mates[other]
        mates[other] = rows.parents[member] = member


@step
def replace_parents(
    convergence: Convergence,
    rows: GenerationRows,
    network: Network,
    members: MemberTours,
    edges: EdgeCounts,
) -> None:
    """A candidate replaces its parent if it scored better. At first, each becomes a member."""
    count, is_initial = len(rows.parents), convergence.stage == INITIAL
    for row in range(count, 2 * count):
        member = row - count if is_initial else rows.parents[row - count]
        score, expected = rows.scores[row, 0], members.child_lengths[member]
        # Tours that take missing roads all score infinity, and the child takes no more of them.
        is_unranked = score == rows.scores[member, 0] == math.inf
        if not (is_initial or is_unranked or better(rows.cost[row], rows.cost[member])):
            continue
        copy_row(rows.genes[row], rows.genes[member])
        copy_row(rows.scores[row], rows.scores[member])
        rows.cost[member] = rows.cost[row]
        if is_initial:
            _load(member, rows.genes[member], network, members)
            count_tour(edges, members.links[member], 1)
        elif members.changed[member] and np.abs(score - expected) <= _DRIFT * expected:
            _apply_changes(member, members, edges)
        else:  # A migrant, a repaired child or a late one.
            _reload(member, rows.genes[member], network, members, edges)


@step
def advance_stage(
    convergence: Convergence, members: MemberTours, edges: EdgeCounts, restarts: int
) -> None:
    shortest, mean = math.inf, 0.0
    for length in members.lengths:
        shortest, mean = min(length, shortest), mean + length / len(members.lengths)
    is_slow = convergence.mean - mean <= _STALLED_SHARE * np.abs(mean - shortest)
    stalled = convergence.stalled + 1 if is_slow and shortest >= convergence.shortest else 0
    stage = convergence.stage
    if stage == INITIAL or (stalled >= _STALLED_GENERATIONS and stage < CONVERGED):
        stage, stalled = stage + 1, 0
    if stage == CONVERGED and restarts:
        stage = INITIAL
        for member in range(len(members.lengths)):
            count_tour(edges, members.links[member], -1)
            members.changed[member] = 0
    convergence.stage, convergence.stalled = stage, stalled
    convergence.shortest, convergence.mean = shortest, mean
