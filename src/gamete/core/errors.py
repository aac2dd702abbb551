"""The exceptions that Gamete raises besides ValueError and TypeError."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class EvaluationError(Exception):
    """The fitness function failed. `__cause__` is its own exception.

    Attributes:
        solution: What it was given.
        result: The run so far, or None if no evaluation had succeeded.
    """

    solution: Any = None
    result: Any = None


class OutputError(EvaluationError, TypeError, ValueError):
    """The fitness function returned something other than the outputs that were declared."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. `result` is the run so far, or None if nothing had succeeded."""

    result: Any = None


@contextmanager
def unmasking_interrupts() -> Iterator[None]:
    """Ctrl-C inside `threading`'s own waits can come out as "release unlocked lock"."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise error.__context__ from None
        raise


class InputError(ValueError):
    """A file cannot be used. The message names the file, the place and the cause."""

    @classmethod
    def at(cls, path: object, line: int | None, cause: str) -> "InputError":
        place = f"{path}" if line is None else f"{path}, line {line}"
        return cls(f"{place}: {cause}")
