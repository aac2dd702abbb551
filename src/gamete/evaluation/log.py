"""The first evaluations of a run, one by one, in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gamete.core.counters import Counters
from gamete.core.population import copy_row
from gamete.evaluation.failures import UNFINISHED
from gamete.evaluation.replies import Reply
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.intrinsics import copy_words
from gamete.jit.records import Record, record
from gamete.jit.steps import Step, step
from gamete.spaces.space import Rows

#: Where a result came from, if not from a call: `known=`, or `Study.add`.
KNOWN, ADDED = "known", "added"


class Evaluated(NamedTuple):
    """A solution and its result.

    Attributes:
        id: A study's trial id, or else the call's number from 0. A known result has -1.
        genes: The bytes of its row.
        origin: KNOWN, ADDED, or None for a candidate of the run's own.
    """

    id: int
    generation: int
    genes: bytes
    reply: Reply
    origin: str | None = None


class LogLimits(NamedTuple):
    rows: int
    bytes: int
    details: int  # Rows with further outputs, or with the reason for a failure.
    keeps_objects: bool = False  # Further outputs that are no numbers or text, and may be large.


STUDY_LIMITS = LogLimits(2**17, 2**26, 2**17, keeps_objects=True)
PLAIN_LIMITS = LogLimits(100_000, 2**24, 10_000)
QUICK_LIMITS = LogLimits(10_000, 2**20, 10_000)  # Beside a compiled call, fresh memory is slow.
NO_LOG = LogLimits(0, 0, 0)
_SCALARS = int, float, str, np.generic, type(None)


@record
class Extent(Record):
    count: int
    capacity: int
    missed: int


@dataclass(frozen=True)
class Logged:
    """The rows of a log. Iterating gives each as it now stands, in the order of their results."""

    genes: Words
    outputs: Floats
    marks: Ints  # An id, a generation and an outcome.
    details: dict[int, Reply] = field(default_factory=dict)
    outside: list[tuple[int, Evaluated]] = field(default_factory=list)  # With the rows before it.
    corrections: dict[int, Evaluated] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Evaluated]:
        start = 0
        for stop, outside in [*self.outside, (len(self.marks), None)]:
            for evaluated in [*map(self._row, range(start, stop)), outside]:
                if evaluated:
                    yield self.corrections.get(evaluated.id, evaluated)
            start = stop

    def _row(self, row: int) -> Evaluated | None:
        number, generation, outcome = self.marks[row].tolist()
        reply = self.details.get(row, Reply(None, 0.0))
        if not reply.kind:
            reply = reply._replace(numbers=self.outputs[row].tolist())
        evaluated = Evaluated(number, generation, self.genes[row].tobytes(), reply)
        return None if outcome == UNFINISHED else evaluated


class EvaluationLog:
    """It stops at its limits, and is no part of the state: a store has a journal of its own."""

    def __init__(self, words: int, outputs: int, limits: LogLimits) -> None:
        rows = min(limits.rows, limits.bytes // (8 * (words + outputs + 3)))
        self._extent, self._limits = Extent(capacity=rows), limits
        tables = np.empty((rows, words), np.uint64), np.empty((rows, outputs))
        self._logged = Logged(*tables, np.empty((rows, 3), np.int64))

    @property
    def is_whole(self) -> bool:
        return not self._extent.missed

    def adder(
        self, counters: Counters, rows: Rows, genes: Words, outputs: Floats, outcomes: Ints
    ) -> Step:
        """A step that takes in a queue's finished entries, just before they are counted."""
        logged, queue = self._logged, (rows, genes, outputs, outcomes)
        return _add.bind(counters, *queue, self._extent, logged.genes, logged.outputs, logged.marks)

    def note(self, entry: int, reply: Reply) -> None:
        """Keep the further outputs or the failure of an entry that is yet to be taken in."""
        extent, details = self._extent, self._logged.details
        if (row := extent.count + entry) < extent.capacity:
            if reply.extras and not self._limits.keeps_objects:
                scalars = {k: v for k, v in reply.extras.items() if isinstance(v, _SCALARS)}
                reply = reply._replace(extras=scalars)
            details[row] = reply
            if len(details) >= self._limits.details:
                extent.capacity = row + 1

    def name_latest(self, ids: Ints) -> None:
        """Give the rows that were last taken in a study's ids."""
        if self.is_whole:
            self._logged.marks[self._extent.count - len(ids) : self._extent.count, 0] = ids

    def add_outside(self, results: list[Evaluated]) -> None:
        self._logged.outside.extend((self._extent.count, result) for result in results)

    def correct(self, evaluated: Evaluated) -> None:
        self._logged.corrections[evaluated.id] = evaluated

    def so_far(self) -> Logged:
        """The rows, which nothing later changes."""
        logged, count = self._logged, self._extent.count
        tables = logged.genes[:count], logged.outputs[:count], logged.marks[:count]
        return Logged(*tables, logged.details, logged.outside.copy(), logged.corrections.copy())


@step
def _add(
    counters: Counters,
    rows: Rows,
    genes: Words,
    outputs: Floats,
    outcomes: Ints,
    extent: Extent,
    kept_genes: Words,
    kept_outputs: Floats,
    marks: Ints,
) -> None:
    first, number = extent.count, counters.evaluations
    for entry in range(rows.used.count):
        row, is_finished = first + entry, outcomes[entry] != UNFINISHED
        if row >= extent.capacity:
            extent.missed = 1
            return
        marks[row, 0], marks[row, 1], marks[row, 2] = number, counters.generation, outcomes[entry]
        if is_finished:
            copy_words(genes[rows.numbers[entry]], kept_genes[row], genes.shape[1])
            copy_row(outputs[entry], kept_outputs[row])
            extent.count, number = row + 1, number + 1
