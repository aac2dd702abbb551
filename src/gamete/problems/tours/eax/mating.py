"""One member's children by its mate, and the choice of one to replace it."""

import math
from typing import NamedTuple

import numpy as np

from gamete.core.counters import Control
from gamete.core.population import copy_row
from gamete.core.random import batch_stream, word
from gamete.jit.arrays import Array, Ints
from gamete.jit.kernels import inline
from gamete.jit.steps import step
from gamete.problems.tours.eax.assembly import assemble
from gamete.problems.tours.eax.blocks import Blocks, choose_block, new_blocks, survey
from gamete.problems.tours.eax.child import (
    Child,
    forget_changes,
    list_nodes,
    load_changes,
    new_child,
    save_changes,
)
from gamete.problems.tours.eax.colony import BLOCKS, Colony, Course, claim_job
from gamete.problems.tours.eax.cycles import Cycles, Walk, new_cycles, trace_cycles
from gamete.problems.tours.eax.entropy import Census, entropy_lost
from gamete.problems.tours.eax.pieces import Pieces, new_pieces
from gamete.problems.tours.graph import Graph, Legend, write_order
from gamete.problems.tours.neighbours import Neighbours

# Lengths that differ by less than this share are equal but for rounding.
_ROUNDING = 1e-13
_NO_LOSS, _RECORD = 1e-9, 1e-100


class Bench(NamedTuple):
    """One thread's room to work in. Nothing in it outlasts a job."""

    cycles: Cycles
    walk: Walk
    blocks: Blocks
    e_set: Array
    pieces: Pieces
    child: Child


def new_bench(size: int) -> Bench:
    e_set = np.zeros(size // 2 + 1, np.int32)
    return Bench(*new_cycles(size), new_blocks(size), e_set, new_pieces(size), new_child(size))


@step
def mate(
    control: Control,
    course: Course,
    tickets: Ints,
    key: int,
    colony: Colony,
    census: Census,
    graph: Graph,
    legend: Legend,
    near: Neighbours,
    children: int,
    bench: Bench,
) -> None:
    """Make the children of each member of the wave, as far as the quota and pauses allow."""
    cycles, walk, blocks, e_set, pieces, child = bench
    while True:
        member = claim_job(course, colony.jobs, tickets)
        if member < 0:
            return
        job = colony.jobs[member]
        order, position, links = colony.order[member], colony.position[member], colony.links[member]
        length, stream = colony.lengths[member], word(batch_stream(key, course.round), member)
        most = len(order) if course.stage == BLOCKS else children
        found = trace_cycles(links, colony.links[job.mate], word(stream, 0), most, walk, cycles)
        wanted = 0 if found < 2 else found if found < children else children
        if wanted and course.stage == BLOCKS:
            survey(cycles, found, position, wanted, blocks)
        _copy_links(links, child.links)

        while job.tried < wanted and job.uncounted < course.quota:
            e_set[0], used = job.tried, 1
            if course.stage == BLOCKS:
                used = choose_block(
                    cycles, found, job.tried, word(stream, 1 + job.tried), blocks, e_set
                )
            change = assemble(graph, near, order, position, cycles, e_set, used, pieces, child)
            job.tried += 1
            job.uncounted += not math.isnan(change)
            # A child as long as the mate is most likely a copy of it.
            unlike_mate = np.abs(length + change - colony.lengths[job.mate]) > _ROUNDING * length
            if change < -_ROUNDING * length and unlike_mate:
                # The gain for each unit of entropy. A new record is kept whatever it loses.
                lost = _RECORD
                if length + change >= course.record:
                    lost = max(entropy_lost(census, links, child), _NO_LOSS)
                if -change / lost > job.merit:
                    job.merit, job.change = -change / lost, change
                    job.changed = save_changes(child, colony.changes[member])
            forget_changes(child, links)
            if control.paused and job.tried < wanted and job.uncounted < course.quota:
                return

        job.wave, job.is_done = course.wave, job.tried == wanted
        if job.changed:
            listed = pieces.members
            load_changes(child, colony.changes[member], job.changed)
            lead_at = list_nodes(child, order, position, listed, legend.lead)
            forget_changes(child, links)
            write_order(listed, lead_at, legend, colony.genes[member])
            colony.scores[member] = length + job.change
            if job.is_done:
                copy_row(listed, order)
                for place in range(len(order)):
                    position[np.uint32(listed[place])] = place
        if control.paused:
            return


@inline
def _copy_links(source: Array, target: Array) -> None:
    for node in range(len(source)):
        target[node, 0], target[node, 1] = source[node, 0], source[node, 1]
