"""The exceptions that Gamete raises besides ValueError and TypeError."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack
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


class FormError(ValueError):
    """What was given as a solution has other genes or another shape, whatever its values."""


class InputError(ValueError):
    """A file cannot be used. The message names the file, the place and the cause."""

    @classmethod
    def at(cls, path: object, line: int | None, cause: str) -> "InputError":
        place = f"{path}" if line is None else f"{path}, line {line}"
        return cls(f"{place}: {cause}")


@contextmanager
def unmasking_interrupts() -> Iterator[None]:
    """Ctrl-C inside `threading`'s own waits can come out as "release unlocked lock"."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise error.__context__ from None
        raise


def warn(message: str) -> None:
    """Warn at the user's own line, whichever function of Gamete's it called."""
    callers = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
    own = takewhile(lambda name: name.startswith("gamete."), callers)
    warnings.warn(message, stacklevel=1 + len(list(own)))
