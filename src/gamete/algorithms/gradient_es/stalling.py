"""When a descent of the gradient strategy has nothing more to gain."""

import math

from gamete.jit.records import Record, record

_WINDOW = 15  # Generations.
_FIRST_TOLERANCE = 1e-3
#: A function that depends on all its genes cannot converge in so few samples for each.
_EARLY = 10


@record
class Stalling(Record):
    """The values of the mean: the descent's first, and the extremes of the current window."""

    first: float
    least: float
    most: float
    generations: int
    stalls: int

    def is_stalled(self, value: float, samples_a_gene: float) -> bool:
        """Take one generation's value. An early stall is a false minimum or a plateau.

        Each stall tightens the tolerance, so that a long run ends with a precise answer.
        """
        if not math.isfinite(value):
            return False
        if not self.generations:
            self.first = value
        if self.generations % _WINDOW == 0:
            self.least = self.most = value
        self.least, self.most = min(self.least, value), max(self.most, value)
        self.generations += 1
        if self.generations % _WINDOW or self.generations * samples_a_gene > _EARLY:
            return False
        tolerance = _FIRST_TOLERANCE * 0.1**self.stalls
        is_stalled = self.most - self.least < tolerance * min(abs(value), self.first - value)
        self.stalls += is_stalled
        return is_stalled
