"""Triggered hypermutation (Cobb, 1990)."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

from gamete.core import checks
from gamete.core.counters import Counters
from gamete.core.ranking import better
from gamete.jit.arrays import Floats
from gamete.jit.records import Record, record
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Quantity, Schedule

_TRIGGERS = ("stagnation", "diversity", "drop")
_STAGNATION, _DIVERSITY, _DROP = range(3)
_THRESHOLDS = (20, 0.05, 0.0)


@dataclass(frozen=True)
class Hypermutation(Schedule):
    """The value jumps from `base` to `burst` for so many `generations` when a condition holds.

    Args:
        on: The condition. Default: "drop" with `dynamic=True`, and "stagnation" otherwise.

            - "stagnation": the population's best has not improved for `threshold` generations (20).
            - "diversity": neighbouring members differ in under `threshold` of their genes (0.05).
              Real genes count by their distance, as a share of their range.
            - "drop": the population's best has got worse by more than `threshold` (0).
    """

    base: float
    burst: float
    _: KW_ONLY
    generations: int = 5
    on: Literal["stagnation", "diversity", "drop"] | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        checks.number("base", self.base, 0)
        checks.number("burst", self.burst, 0)
        checks.whole("generations", self.generations, 1)
        if self.on is not None:
            checks.one_of("on", self.on, _TRIGGERS)
        if self.threshold is not None:
            checks.number("threshold", self.threshold, 0, 1 if self.on == "diversity" else math.inf)

    def levels(self) -> Iterable[float]:
        return self.base, self.burst

    def bind(self, breeding: Breeding, quantity: Quantity) -> Floats:
        trigger = _TRIGGERS.index(self.on or ("drop" if breeding.dynamic else "stagnation"))
        if trigger == _DROP and not breeding.dynamic:
            raise ValueError("on='drop' needs dynamic=True, so that survivors are evaluated again")
        context = breeding.context
        state, current = (
            context.record("watch", TriggerState(best=math.nan)),
            context.array("value", 1),
        )
        current[0] = self.base
        if trigger == _DIVERSITY:
            breeding.before.append(_diversity_meter(breeding, state))
        threshold = float(_THRESHOLDS[trigger] if self.threshold is None else self.threshold)
        rule = trigger, threshold, int(self.generations), float(self.base), float(self.burst)
        cost = breeding.cost[: breeding.size]
        breeding.before.append(_react.bind(context.counters, cost, rule, state, current))
        return current


@record
class TriggerState(Record):
    seen: int  # The last generation that was looked at: one may draw several batches.
    best: float
    quiet_since: int
    burst_until: int
    diversity: float


@step
def _react(
    counters: Counters,
    cost: Floats,
    rule: tuple[int, float, int, float, float],
    state: TriggerState,
    current: Floats,
) -> None:
    (trigger, threshold, duration, base, burst), now = rule, counters.generation
    if state.seen == now:
        return
    best = math.nan
    for member in range(len(cost)):
        best = cost[member] if better(cost[member], best) else best
    if trigger == _DROP:
        fires, state.best = better(state.best + threshold, best), best
    elif trigger == _DIVERSITY:
        fires = state.diversity < threshold and now >= state.burst_until
    else:
        if better(best, state.best):
            state.best, state.quiet_since = best, max(now, state.burst_until)
        fires = now - state.quiet_since >= max(threshold, 1.0)
    if fires:
        state.burst_until = state.quiet_since = now + duration
    state.seen, current[0] = now, burst if now < state.burst_until else base


def _diversity_meter(breeding: Breeding, state: TriggerState) -> Step:
    matrix, first, last = breeding.part.genes(breeding.population.genes[: breeding.size])
    members, space = matrix[:, first:last], breeding.space
    is_real = space.scale and not space.scale.whole
    distance = space.distance if is_real else space.share_differing

    def measure() -> None:
        state.diversity = distance(members, np.roll(members, 1, axis=0)).mean()

    return measure
