"""Local searches that work in short turns, so that a run can pause between any two."""

from collections.abc import Callable
from typing import Any

from gamete.core.counters import Batch, Control
from gamete.core.population import Genes, genes_of
from gamete.core.random import batch_stream, word
from gamete.jit.records import Record, record
from gamete.jit.steps import Step, step_around
from gamete.operators.breeding import Breeding


@record
class Turn(Record):
    """Where a paused search is to carry on."""

    batch: int
    row: int
    number: int


def in_turns(take_turn: Callable[..., bool]) -> Callable[[Breeding, Any], Step]:
    """A function of (breeding, data) that gives the step of a local search.

    For each child, `take_turn(data, child, stream, turn)` is called with turn = 0, 1, ... until it
    returns False. Time may run out after any turn, so it keeps its best solution in `child`.
    """

    def improve(
        batch: Batch, control: Control, key: int, turn: Turn, genes: Genes, data: Any
    ) -> None:
        if turn.batch != batch.number or turn.row < batch.start:
            turn.batch, turn.row, turn.number = batch.number, batch.start, 0
        while turn.row < batch.stop:
            child = genes_of(genes, turn.row)
            stream = word(batch_stream(key, batch.number), turn.row)
            while take_turn(data, child, stream, turn.number) and not control.out_of_time:
                turn.number += 1
                if control.paused:
                    batch.unfinished = 1
                    return
            turn.row, turn.number = turn.row + 1, 0

    kernel = step_around(improve, take_turn)

    def bind(breeding: Breeding, data: Any) -> Step:
        context = breeding.context
        turn = context.record("turn", Turn())
        return kernel.bind(context.batch, context.control, context.key, turn, breeding.genes, data)

    return bind
