"""Fitting rounds of jobs into the run's generations and budgets.

Children are scored by their change alone, so the run is not handed each one. After each wave it is
offered the shortest tour, as row 0 of a batch that stays open until the round is over. Scoring that
tour in full stands for one of the wave's evaluations, and the rest are counted after it: wherever
the run stops, it has seen the best of all that it has counted.
"""

import math

import numpy as np

from gamete.core.counters import Batch, Control, Counters
from gamete.core.population import copy_row
from gamete.core.random import batch_stream, below
from gamete.jit.arrays import Array, Floats
from gamete.jit.kernels import inline
from gamete.jit.steps import step
from gamete.problems.tours.eax.colony import FOUNDING, SETTLED, Colony, Course
from gamete.problems.tours.eax.entropy import Census, count_edge, count_tour
from gamete.problems.tours.graph import wide

#: A stage ends after this many rounds without a record, in each of which the mean closed less than
#: this share of its gap to the record.
_STALE_ROUNDS, _STALE_SHARE = 12, 0.005


@inline
def _count_wave(course: Course, counters: Counters) -> None:
    if counters.evaluations < course.due:
        counters.evaluations = course.due


@step
def open_wave(
    batch: Batch, counters: Counters, control: Control, course: Course, jobs: Array, children: int
) -> None:
    """Choose the next jobs: as many as surely fit the budget, or else a part of one."""
    if batch.done < batch.ready:
        # Workers score only whole batches, so the last wave must be a generation by itself.
        batch.start, batch.stop, batch.size = 0, 1, 1
        return
    batch.unfinished = 1
    _count_wave(course, counters)
    left = control.max_evals - counters.evaluations
    if course.is_under_way or left <= 0:
        return
    course.wave, course.is_under_way, course.quota = course.wave + 1, 1, left
    if course.stage == FOUNDING:
        # A slice is an evaluation. Waves start small, so that a run soon has a finished member.
        if course.first == course.window:
            course.first = 0
            while jobs[course.first].is_done:
                course.first += 1
            course.window = 2
            while course.window <= course.first:
                course.window *= 2
            course.window = course.window if course.window < len(jobs) else len(jobs)
        stop, room = course.window, left
    else:
        stop, room = len(jobs), left // children + (left < children)
    course.stop = stop if stop - course.first < room else course.first + room


@step
def close_wave(
    batch: Batch,
    counters: Counters,
    course: Course,
    jobs: Array,
    genes: Array,
    scores: Floats,
    offer: Array,
) -> None:
    """Offer the shortest tour, if every job of the wave has done its part."""
    made = 0
    for member in range(course.first, course.stop):
        if jobs[member].wave != course.wave and not jobs[member].is_done:
            return
        made += jobs[member].uncounted
    best, unfinished = 0, 0
    for member in range(len(jobs)):
        job = jobs[member]
        job.uncounted = 0
        unfinished += not job.is_done
        best = member if scores[member] < scores[best] else best
    is_cut = course.stage != FOUNDING and not jobs[course.stop - 1].is_done
    course.first, course.is_under_way = course.stop - is_cut, 0
    if not made and (unfinished or batch.done):
        # Nothing is new. An offer would count, and so make the count depend on the waves.
        if not unfinished:
            batch.start = batch.stop = batch.size = batch.done
            batch.unfinished = 0
        return
    course.due, course.offered = counters.evaluations + made, scores[best]
    copy_row(genes[best], offer)
    batch.start = batch.ready = batch.done = batch.unfinished = 0
    batch.stop, batch.size = 1, 2 if unfinished else 1


@step
def end_round(
    counters: Counters, course: Course, key: int, colony: Colony, census: Census, restarts: int
) -> None:
    """Let the chosen children replace their parents, and plan the next round."""
    _count_wave(course, counters)
    jobs, shortest, mean = colony.jobs, math.inf, 0.0
    for member in range(len(jobs)):
        if not jobs[member].is_done:
            return
    for member in range(len(jobs)):
        links = colony.links[member]
        if course.stage == FOUNDING:
            count_tour(census, links, 1)
        for change in range(jobs[member].changed):
            node = wide(colony.changes[member, change, 0])
            for side in range(2):
                count_edge(census, node, wide(links[node, side]), -1)
                links[node, side] = colony.changes[member, change, 1 + side]
                count_edge(census, node, wide(links[node, side]), 1)
        length = colony.lengths[member] = colony.scores[member]
        shortest, mean = length if length < shortest else shortest, mean + length / len(jobs)

    is_stale = shortest >= course.record and course.mean - mean <= _STALE_SHARE * np.abs(
        mean - shortest
    )
    course.stale = course.stale + 1 if is_stale else 0
    course.record, course.mean, course.round, course.first = shortest, mean, course.round + 1, 0
    if course.stage == FOUNDING or (course.stale >= _STALE_ROUNDS and course.stage < SETTLED):
        course.stage, course.stale = course.stage + 1, 0
    if course.stage == SETTLED and restarts:
        course.stage, course.window = FOUNDING, 0
        for member in range(len(jobs)):
            count_tour(census, colony.links[member], -1)

    # One random ring (Sattolo, 1986), so that each member is parent A once and parent B once.
    stream = batch_stream(key, course.round)
    for member in range(len(jobs)):
        job, other = jobs[member], jobs[below(stream, member, member)]
        job.tried, job.changed, job.is_done = 0, 0, course.stage == SETTLED
        job.merit, job.mate = 0.0, other.mate
        other.mate = member
