"""What the search for optima needs of a local search, which climbs one hill at a time."""

from typing import Protocol

import numpy as np

from gamete.algorithms.protocol.search import Task
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints, Words
from gamete.jit.records import Record, record

CLIMBING, DOUBTFUL, FINISHED = range(3)
MOST_STARTS = 2000  # In a round.


@record
class ClimbState(Record):
    state: int  # DOUBTFUL asks for a test of whether its hill is already known.
    size: int  # The candidates that it wants at a time.
    spread: float  # How uncertain the cost of the summit is.
    rival: float  # The cost of the best optimum so far.
    is_lesser: int  # It will surely end far above that.
    scale: float  # How much costs differ across the space.


class Climb:
    """A climb's progress, and the solution that it has reached."""

    def __init__(self, task: Task, context: Context) -> None:
        self.progress = context.record("progress", ClimbState())
        self.genes: Words = context.array("genes", task.layout.words, np.uint64)
        self.scores: Floats = context.array("scores", len(task.goals.names))


class Climber(Protocol):
    """It writes the first `batch.size` candidates, and updates its `Climb`.

    Attributes:
        largest_sample: The most random solutions from which it is worth choosing starts.
    """

    largest_sample: int

    def draw(self, rng: np.random.Generator, optima: Words, out: Words) -> None:
        """Fill rows with solutions to choose starts from, given the optima so far, best first."""

    def starts(self, ranked: Words) -> tuple[Ints, Floats]:
        """Which of these solutions, best first, to start from, in turn, and the reach of each."""

    def begin(self, reach: float, rounds: int, rng: np.random.Generator) -> None:
        """Start from the climb's solution, after so many rounds of starts."""

    def offer(self, rng: np.random.Generator) -> None: ...

    def learn(self, rows: Ints) -> None:
        """Take the scores of these candidates."""

    def between(self, first: Words, second: Words, shares: Floats) -> None:
        """Offer solutions at these shares of the way from each first row to its second."""
