"""The evaluations that are left, whether the horizon is in evaluations, generations or seconds."""

import math

from gamete.core.counters import Counters
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record


@record
class Pace(Record):
    seconds: float  # When the run's speed was last measured.
    affordable: float  # The evaluations that the horizon in seconds allows at that speed.


@inline
def evaluations_left(pace: Pace, counters: Counters, generation_size: int) -> float:
    """Infinite without a horizon, or until a horizon in seconds has shown the run's speed."""
    if counters.horizon_seconds < math.inf and counters.seconds > pace.seconds:
        pace.seconds = counters.seconds
        pace.affordable = counters.evaluations * counters.horizon_seconds / counters.seconds
    planned = min(counters.horizon_evaluations, pace.affordable or math.inf)
    by_generations = (counters.horizon_generations + 1 - counters.generation) * generation_size
    return min(planned - counters.evaluations, by_generations)
