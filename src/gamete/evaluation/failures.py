"""The record of failed evaluations."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Ints, Words
from gamete.jit.records import Count
from gamete.spaces.rows.layout import Layout

KEPT = 100
_NOTE_BYTES = 2000

# How a call ended. Codes from FIRST_NOTE on are failures, and say which note explains them.
UNFINISHED, RETURNED, NOT_A_NUMBER, INFINITE, FIRST_NOTE = range(5)

REASONS = {
    NOT_A_NUMBER: ("nan", "the fitness returned NaN"),
    INFINITE: ("infinity", "the fitness returned an infinity in the good direction"),
}


@dataclass(frozen=True)
class Failure:
    """A failed evaluation.

    `kind` is "nan", "infinity", "exception", "timeout", "crash" (its worker died), "command" (the
    program failed) or "reported" (by `Study.fail`).
    """

    solution: Any
    kind: str
    message: str


class FailedRows(NamedTuple):
    """The first KEPT failures."""

    genes: Words
    outcomes: Ints


class FailureLog:
    def __init__(self, context: Context, layout: Layout) -> None:
        self._counters, self._layout = context.counters, layout
        genes = context.array("genes", (KEPT, layout.words), np.uint64)
        self.rows = FailedRows(genes, context.array("outcomes", KEPT, np.int64))
        self._notes = context.array("notes", KEPT, f"S{_NOTE_BYTES}")
        self._noted = context.record("noted", Count())
        self.first_cause: BaseException | None = None

    def note(self, kind: str, message: str) -> int:
        """Keep the reason for a failure, and return its outcome code. Call it in row order."""
        index = self._noted.count
        if index < KEPT:
            self._notes[index] = f"{kind}:{message}".encode(errors="replace")
            self._noted.count += 1
        return FIRST_NOTE + index

    def add(self, genes: Words, outcome: int) -> None:
        """Count and list a failure that did not come through the queue."""
        if (index := self._counters.failures) < KEPT:
            self.rows.genes[index], self.rows.outcomes[index] = genes, outcome
        self._counters.failures += 1

    def failures(self) -> list[Failure]:
        count = min(self._counters.failures, KEPT)
        if not count:
            return []
        solutions = self._layout.decode(self.rows.genes[:count]).solutions()
        outcomes = self.rows.outcomes[:count].tolist()
        return [
            Failure(x, *self._reason(code)) for x, code in zip(solutions, outcomes, strict=True)
        ]

    def _reason(self, outcome: int) -> tuple[str, str]:
        if outcome in REASONS:
            return REASONS[outcome]
        kind, _, message = self._notes[outcome - FIRST_NOTE].decode(errors="ignore").partition(":")
        return kind, message
