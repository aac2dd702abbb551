"""How many members a budget can pay for. The formulas are fitted to runs on TSPLIB files."""

import math

from gamete.core.counters import Counters

_FEWEST, _MOST = 4, 400  # Beyond the most, starting again does as well.
_MOST_CITIES_IN_ALL = 20_000_000  # About 500 MB.
_SECONDS_WITHOUT_BUDGET = 20.0
_SETTLES_AT_ONCE = 1_000  # Cities.


def restarts_pay(cities: int, counters: Counters) -> bool:
    horizons = counters.horizon_evaluations, counters.horizon_generations, counters.horizon_seconds
    return cities <= _SETTLES_AT_ONCE or min(horizons) < math.inf


def population_for(cities: int, counters: Counters) -> int:
    """A population that should settle within the horizon. It does not depend on the machine."""
    seconds_each, evaluations_each = 0.008 * (cities / 1000) ** 1.55, 40 + 0.08 * cities
    affordable = min(
        counters.horizon_seconds / seconds_each, counters.horizon_evaluations / evaluations_each
    )
    if affordable == math.inf:
        affordable = _SECONDS_WITHOUT_BUDGET / seconds_each
    useful = min(_MOST, 30 + 2 * cities, _MOST_CITIES_IN_ALL // cities)
    return max(_FEWEST, int(min(affordable, useful)))
