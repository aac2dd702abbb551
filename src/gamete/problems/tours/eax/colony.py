"""The state of a search: its members, their jobs, and how far it has come."""

from typing import NamedTuple

import numpy as np

from gamete.core.population import Population
from gamete.core.state import Context
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record
from gamete.problems.tours.eax.child import MOST_CHANGED
from gamete.problems.tours.eax.crew import take_ticket

#: What a round does: make members; cross them by single cycles, or by blocks of them; or nothing.
FOUNDING, SINGLE, BLOCKS, SETTLED = range(4)


@record
class Course(Record):
    """In a *round*, each member has a job. A *wave* is the part of a round between two offers."""

    round: int
    stage: int
    record: float  # The shortest member when the round began.
    mean: float
    stale: int  # Rounds in a row that hardly improved either.
    wave: int
    is_under_way: int
    first: int  # The wave is the jobs of members first .. stop - 1.
    stop: int
    window: int  # While founding, members from this one on wait until those before are finished.
    quota: int  # The most evaluations that one job may add in it.
    due: int  # What the clock's evaluations are, once the wave's offer has been scored.
    offered: float


@record
class Job(Record):
    """One member's work in one round."""

    mate: int
    tried: int  # E-sets, or while founding, slices of local search.
    uncounted: int  # Evaluations in this wave.
    wave: int  # The last one in which it did all that it may.
    is_done: int
    merit: float  # Of its best child so far, which the next two describe.
    change: float
    changed: int


class Colony(NamedTuple):
    """One row a member.

    Attributes:
        links, lengths: As they were when the round began. Nothing else is read by another's job.
        changes: How the best child so far differs.
        genes, scores: The member, or that child, as the run sees it.
    """

    order: Array
    position: Array
    links: Array
    lengths: Floats
    jobs: Array
    changes: Array
    genes: Array
    scores: Floats


def new_colony(context: Context, members: int, cities: int, size: int) -> Colony:
    shown = Population(context, members, cities, 1)
    return Colony(
        context.array("order", (members, size), np.int32),
        context.array("position", (members, size), np.int32),
        context.array("links", (members, size, 2), np.int32),
        context.array("lengths", members),
        context.array("jobs", members, np.dtype(Job)).view(np.recarray),
        context.array("changes", (members, min(size, MOST_CHANGED), 3), np.int32),
        shown.genes.view(np.int64),
        shown.scores.reshape(-1),
    )


@inline
def claim_job(course: Course, jobs: Array, tickets: Ints) -> int:
    """A member with work left in this wave, which no other thread has; or -1."""
    while True:
        member = course.first + take_ticket(tickets)
        if member >= course.stop:
            return -1
        if not jobs[member].is_done and jobs[member].wave != course.wave:
            return member
