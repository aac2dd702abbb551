"""Giving one step another program to run."""

from typing import Any

from gamete.jit.kernels import JIT
from gamete.jit.steps import Program


class _Handle(int):
    program: Program


def handle_of(program: Program) -> Any:
    """What `execute` takes. As a step's argument, it keeps the program alive with that step."""
    if not JIT:
        return program
    handle = _Handle(program.handle)
    handle.program = program
    return handle
