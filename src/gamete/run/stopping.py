"""When a run ends."""

import math

from gamete.core import checks
from gamete.core.counters import Control, Counters
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record

DEFAULT_MAX_EVALS = 10_000

#: A run has nothing new to find once this many candidates, and generations, needed no call.
IDLE_ROWS, IDLE_GENERATIONS = 20_000, 20

#: A run in which this many evaluations failed, and none succeeded, ends with their cause.
HOPELESS_FAILURES = 200

REASONS = (
    *("", "target", "callback", "max_evals", "max_generations", "patience", "exhausted"),
    *("max_time", "failing"),
)
GO, TARGET, CALLBACK, MAX_EVALS, MAX_GENERATIONS, PATIENCE, EXHAUSTED, MAX_TIME, FAILING = range(9)


@record
class Limits(Record):
    """The stopping keywords of one call. `target` is a cost, and NaN where there is none."""

    max_evals: int
    max_generations: int
    max_time: float
    target: float
    patience: int
    idle_rows: int
    asked_to_stop: int


def new_limits(
    sign: float,
    max_evals: int | None = None,
    max_generations: int | None = None,
    max_time: float | None = None,
    target: float | None = None,
    patience: int | None = None,
) -> Limits:
    if all(limit is None for limit in (max_evals, max_generations, max_time, target, patience)):
        max_evals = DEFAULT_MAX_EVALS

    def count(name: str, value: int | None, low: int) -> int:
        return checks.LARGEST if value is None else checks.whole(name, value, low)

    return Limits(
        max_evals=count("max_evals", max_evals, 1),
        max_generations=count("max_generations", max_generations, 0),
        max_time=math.inf
        if max_time is None
        else checks.number("max_time", max_time, 0, above=True),
        target=math.nan if target is None else sign * checks.number("target", target),
        patience=count("patience", patience, 1),
        idle_rows=IDLE_ROWS,
    )


@inline
def stop_reason(counters: Counters, limits: Limits, control: Control, mid_generation: bool) -> int:
    """Why the run must stop now, or GO.

    Only the budgets of evaluations and time cut a generation short. The rest wait for its end, so
    that a run does not depend on how many candidates are evaluated at once.
    """
    spent = counters.evaluations >= limits.max_evals
    late = control.out_of_time != 0 and counters.evaluations + counters.idle_rows > 0
    if mid_generation and not (spent or late):
        return GO
    if counters.best <= limits.target:
        return TARGET
    if limits.asked_to_stop:
        return CALLBACK
    if spent:
        return MAX_EVALS
    if counters.generation > limits.max_generations:
        return MAX_GENERATIONS
    if counters.generation - counters.improved_in > limits.patience:
        return PATIENCE
    if (
        counters.idle_rows >= limits.idle_rows
        and counters.generation - counters.evaluated_in > IDLE_GENERATIONS
    ):
        return EXHAUSTED
    if counters.failures >= HOPELESS_FAILURES and counters.failures == counters.evaluations:
        return FAILING
    return MAX_TIME if late else GO
