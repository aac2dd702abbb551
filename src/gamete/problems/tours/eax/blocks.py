"""E-sets of many AB-cycles that leave few subtours: the paper's "block2" strategy.

Go round parent A, skipping the edges that it shares with B. Each change between an edge in the
E-set and an edge outside it is a *seam*, and fewer seams mean fewer subtours. A tabu search looks
for a set with few seams round a given central cycle.
"""

from typing import NamedTuple

import numpy as np

from gamete.core.random import Stream, below
from gamete.jit.arrays import Array
from gamete.jit.kernels import inline, routine
from gamete.problems.tours.eax.cycles import Cycles
from gamete.problems.tours.graph import wide

_PATIENCE, _LONGEST_TABU = 20, 10
_MEMBER, _CHANGE, _TABU_UNTIL, _ALONE = range(4)


class Blocks(NamedTuple):
    """Room to search in.

    Attributes:
        beside: For an edge of A at cycles.nodes[i], the cycles before and after it, at i and i + 1.
        edge_at: For each place in A, 1 + that i, or 0. It is all zero between calls.
        table: For each cycle: whether it is in the set; the change in seams if that is flipped;
            when it may next be; and its seams when it is alone.
        by_size: The cycles, largest first, as far as they have been needed.
    """

    beside: Array
    edge_at: Array
    cycle_of: Array
    table: Array
    by_size: Array


def new_blocks(size: int) -> Blocks:
    shapes = 2 * size, size, 2 * size, (4, size // 2 + 1), size // 2 + 1
    return Blocks(*(np.zeros(shape, np.int32) for shape in shapes))


@inline
def edge_place(position: Array, a: int, b: int) -> int:
    """The place in a tour of the earlier end of one of its edges."""
    first, second = wide(position[a]), wide(position[b])
    return int(first if second - first == 1 or first - second > 1 else second)


@inline
def _size(cycles: Cycles, cycle: int) -> int:
    return int(cycles.starts[cycle + 1] - cycles.starts[cycle])


@routine
def survey(cycles: Cycles, count: int, position: Array, centres: int, blocks: Blocks) -> None:
    """Find which cycles follow each other in A, and the largest few."""
    beside, edge_at, cycle_of, table, by_size = blocks
    last_place = 0
    for cycle in range(count):
        table[_ALONE, cycle], by_size[cycle] = 0, cycle
        for index in range(cycles.starts[cycle], cycles.starts[cycle + 1], 2):
            place = edge_place(position, wide(cycles.nodes[index]), wide(cycles.nodes[index + 1]))
            edge_at[place], cycle_of[index] = index + 1, cycle
            last_place = place if place > last_place else last_place
    previous = edge_at[last_place] - 1
    for place in range(last_place + 1):
        if edge_at[place]:
            index, edge_at[place] = edge_at[place] - 1, 0
            before, after = cycle_of[previous], cycle_of[index]
            beside[index], beside[previous + 1] = before, after
            table[_ALONE, before] += before != after
            table[_ALONE, after] += before != after
            previous = index
    for rank in range(centres):
        for other in range(rank + 1, count):
            if _size(cycles, by_size[other]) > _size(cycles, by_size[rank]):
                by_size[rank], by_size[other] = by_size[other], by_size[rank]


@routine
def choose_block(
    cycles: Cycles, count: int, rank: int, stream: Stream, blocks: Blocks, chosen: Array
) -> int:
    """List in `chosen` an E-set round the cycle of this rank in size. Return how many it has."""
    table, centre = blocks.table, wide(blocks.by_size[rank])
    for cycle in range(count):
        table[_MEMBER, cycle] = table[_TABU_UNTIL, cycle] = 0
        table[_CHANGE, cycle] = table[_ALONE, cycle]
    seams = _flip(cycles, blocks, centre)
    for index in range(cycles.starts[centre], cycles.starts[centre + 1]):
        cycle = wide(blocks.beside[index])
        is_smaller = _size(cycles, cycle) < _size(cycles, centre)
        if is_smaller and not table[_MEMBER, cycle] and below(stream, cycle, 2):
            seams += _flip(cycles, blocks, cycle)

    fewest, listed, iteration, give_up = 2**30, 0, 0, _PATIENCE
    while iteration < give_up:
        # No seam at all means every cycle, and the child would be parent B.
        if 0 < seams < fewest:
            fewest, listed, give_up = seams, 0, iteration + _PATIENCE
            for cycle in range(count):
                chosen[listed] = cycle
                listed += table[_MEMBER, cycle]
        iteration += 1
        best, least = -1, 2**30
        for cycle in range(count):
            change = wide(table[_CHANGE, cycle])
            # Only a cycle that touches the set may join it.
            if (change < least) & ((change < table[_ALONE, cycle]) | (table[_MEMBER, cycle] != 0)):
                is_free = table[_TABU_UNTIL, cycle] < iteration or seams + change < fewest
                if is_free and cycle != centre:
                    best, least = cycle, change
        if best >= 0:
            seams += _flip(cycles, blocks, best)
            table[_TABU_UNTIL, best] = (
                iteration + 1 + below(stream, count + iteration, _LONGEST_TABU)
            )
    return listed


@inline
def _flip(cycles: Cycles, blocks: Blocks, cycle: int) -> int:
    """Move a cycle into the set or out of it, and return the change in seams."""
    table = blocks.table
    change = wide(table[_CHANGE, cycle])
    table[_MEMBER, cycle] ^= 1
    for index in range(cycles.starts[cycle], cycles.starts[cycle + 1]):
        other = blocks.beside[index]
        table[_CHANGE, other] += 2 if table[_MEMBER, other] == table[_MEMBER, cycle] else -2
    table[_CHANGE, cycle] = -change
    return int(change)
