"""When several candidates of a batch pass, one is taken, and the next batch adds the others to it.

So many workers can make many moves a round.
"""

from typing import NamedTuple

import numpy as np

from gamete.algorithms.annealing.chain import PASSED, RISE, VERSION, Chain
from gamete.core.counters import Batch
from gamete.core.population import copy_row
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.kernels import inline
from gamete.jit.records import Count
from gamete.jit.steps import step
from gamete.operators.moves.move_set import MoveSet
from gamete.spaces.rows.parts import Part

_ALL = ~np.uint64(0)


class Combined(NamedTuple):
    """Candidates with two moves, three and so on. The last has all that are left.

    Attributes:
        allowances: For each, the rise of energy that its further moves were allowed singly.
        units: Stretches of words: the first, the last plus one, and the bits of a gene there. Two
            moves clash if they change one gene. 0 bits make the whole stretch one gene.
    """

    used: Count
    genes: Words
    allowances: Floats
    units: Ints


def new_combined(
    context: Context, rows: int, words: int, sets: list[tuple[list[Part], MoveSet]]
) -> Combined:
    units = [
        (part.first, part.first + part.space.words, part.space.gene_bits * moves.combines)
        for parts, moves in sets
        for part in parts
    ]
    genes = context.array("genes", (rows, words), np.uint64)
    used, allowances = context.record("used", Count()), context.array("allowances", rows)
    return Combined(used, genes, allowances, np.array(units, np.int64))


@inline
def _clashes(units: Ints, parent: Words, one: Words, other: Words) -> bool:
    for unit in range(len(units)):
        shared = in_one = in_other = np.uint64(0)
        spread = np.uint64(0) if units[unit, 2] == 1 else _ALL
        for index in range(np.uint64(units[unit, 0]), np.uint64(units[unit, 1])):
            first, second = one[index] ^ parent[index], other[index] ^ parent[index]
            shared |= (first | spread) & second if first else first
            in_one, in_other = in_one | first, in_other | second
        if shared or (units[unit, 2] == 0 and in_one and in_other):
            return True
    return False


@step
def combine(batch: Batch, chain: Chain, combined: Combined) -> None:
    """Run this while the current solution is still the parent."""
    chosen, parent, used = chain.state.chosen, chain.genes[0], combined.used
    used.count = 0
    if chosen < 0 or chain.tags[chosen, VERSION] != chain.state.version:
        return
    allowance = 0.0
    for row in range(batch.size):
        tags, own = chain.tags[row], chain.genes[1 + row]
        if row == chosen or not (tags[PASSED] and tags[RISE]):
            continue
        so_far = combined.genes[used.count - 1] if used.count else chain.genes[1 + chosen]
        if tags[VERSION] == chain.state.version and not _clashes(
            combined.units, parent, so_far, own
        ):
            used.count, allowance = min(used.count + 1, len(combined.genes)), allowance + tags[RISE]
            both = combined.genes[used.count - 1]
            copy_row(so_far, both)
            for index in range(len(both)):
                both[index] ^= own[index] ^ parent[index]
            combined.allowances[used.count - 1] = max(allowance, 0.0)
