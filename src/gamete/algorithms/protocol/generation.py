"""The stages of one batch, shared by the loop and by ask and tell."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gamete.core.counters import Batch
from gamete.jit.kernels import inline
from gamete.jit.steps import Program, Step, execute


class Plan(NamedTuple):
    """The programs of a batch: each a Program, or in a kernel its handle."""

    propose: Any
    vary: Any
    improve: Any
    prepare: Any  # Repair, the test of validity, and the look-up in the cache.
    score: Any
    update: Any


def new_plan(*programs: Sequence[Step]) -> Plan:
    return Plan(*map(Program, programs))


@inline
def open_batch(batch: Batch, plan: Plan) -> None:
    batch.number += 1
    batch.start = batch.stop = batch.ready = batch.done = 0
    execute(plan.propose)
    batch.is_open = 1


@inline
def make_block(batch: Batch, plan: Plan, block: int) -> None:
    if batch.ready == batch.stop:
        batch.start, batch.stop = batch.stop, min(batch.stop + block, batch.size)
        execute(plan.vary)
    batch.unfinished = 0
    execute(plan.improve)
    if not batch.unfinished:
        execute(plan.prepare)
        batch.ready = batch.stop


@inline
def make_batch(batch: Batch, plan: Plan, block: int) -> None:
    """Make all the candidates of a batch, for a caller who takes them away to be scored."""
    open_batch(batch, plan)
    while batch.ready < batch.size:
        make_block(batch, plan, block)
    batch.is_open = 0


@inline
def close_batch(batch: Batch, plan: Plan) -> None:
    execute(plan.update)
    batch.is_open = 0
    batch.closed += 1
