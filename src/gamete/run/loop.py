"""The loop. It is compiled, and calls those steps that are in Python, such as a plain fitness."""

from typing import Any

from gamete.algorithms.protocol.generation import Plan, close_batch, make_block, open_batch
from gamete.core.counters import Batch, Control, Counters
from gamete.jit.steps import Step, execute, step
from gamete.run.stopping import Limits, stop_reason


def drive(
    plan: Plan,
    batch: Batch,
    counters: Counters,
    limits: Limits,
    control: Control,
    block: int,
    whole_batch: bool,
) -> None:
    """Go on until the run must stop, a pause is asked for, or generation 0 ends."""
    while True:
        if batch.is_open and batch.done == batch.size:
            close_batch(batch, plan)
            if batch.closed == 1:
                return
        elif control.paused or stop_reason(counters, limits, control, batch.is_open != 0):
            return
        elif not batch.is_open:
            open_batch(batch, plan)
        elif batch.ready < batch.size and (whole_batch or batch.done == batch.ready):
            make_block(batch, plan, block)
        else:
            execute(plan.score)


_drive = step(drive)


def bind_loop(plan: Plan, *arguments: Any) -> Step:
    """The loop over a plan, which the caller must keep alive. The rest is as for `drive`."""
    return _drive.bind(Plan(*(program.handle for program in plan)), *arguments)
