"""Mutation for groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gamete.core.counters import Batch
from gamete.core.random import batch_stream, word
from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.steps import Program, Step, execute, handle_of, step
from gamete.operators.breeding import Breeding
from gamete.operators.moves.bandits import new_bandits
from gamete.operators.moves.groups import group_moves
from gamete.operators.moves.harm import new_forecasts
from gamete.operators.moves.move_set import Request, Workbench, new_drafts
from gamete.operators.moves.notes import NOTE_WIDTH
from gamete.operators.moves.partners import new_partners
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.spaces.groups import Groups


@dataclass(frozen=True)
class Regroup:
    """Makes one random move on groups.

    It relocates an item, exchanges items, or empties a group and deals its items out. On ordered
    groups it may also move or exchange stretches, reverse one, or swap two groups' tails.
    """

    probability: Rate = 1.0

    def __post_init__(self) -> None:
        check_rate("probability", self.probability)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Groups)
        assert isinstance(breeding.space, Groups)
        rates = bind_rate(breeding, "probability", self.probability)
        moves, children = group_moves(breeding.space, breeding.part), breeding.children
        # Nothing is learned, so none of this belongs in the run's state.
        scratch, request = Context(0), Request(draws=1)
        wheel = new_bandits(scratch, [moves.kinds]).wheels[0]
        unlearned = wheel, new_partners(scratch, moves.items)[0], new_forecasts(scratch)
        notes = np.zeros((len(children), NOTE_WIDTH), np.int64)
        bench = Workbench(0, request, children.view(np.int64), notes, new_drafts(), *unlearned)
        move = handle_of(Program(moves.bind(bench, scratch)))
        return [_regroup.bind(breeding.batch, breeding.key, rates, request, move)]


@step
def _regroup(batch: Batch, key: int, rates: Floats, request: Request, move: Any) -> None:
    stream = batch_stream(key, batch.number)
    for row in range(batch.start, batch.stop):
        child = word(stream, row)
        if happens(child, rates, row):
            request.row, request.stream = row, int(np.int64(word(child, 1)))
            request.version += 1
            execute(move)
