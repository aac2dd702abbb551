"""Takeover time (Goldberg and Deb, 1991): how soon selection alone fills a population."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from gamete.analysis.plotted import Plotted
from gamete.core import checks
from gamete.jit.arrays import Floats, Ints
from gamete.operators.apply import BoundSelector
from gamete.operators.slots import SelectorSlot

MAX_POPULATION = 5_000  # The chain has the square of this many entries.
MAX_GENERATIONS = 10_000


@dataclass(frozen=True)
class Takeover(Plotted):
    """Runs in which one best individual took over. Those that lost it are only counted.

    Attributes:
        times: The generations that each run took.
        share, expected_share: The mean share of copies of the best, in each `generation`.
        expected_time: The mean time by the Markov chain on the number of copies.

    What is expected is NaN for a selector without `expected_counts`.
    """

    selector: SelectorSlot
    generation: Ints
    share: Floats
    expected_share: Floats
    times: Ints
    expected_time: float
    lost: int

    @property
    def mean_time(self) -> float:
        return float(self.times.mean())


def takeover(
    selector: SelectorSlot,
    population: int = 100,
    *,
    best: float = 2.0,
    rest: float = 1.0,
    runs: int = 1_000,
    seed: int = 0,
) -> Takeover:
    """Select again and again, from one individual of fitness `best` among others of `rest`.

    The copies of the best are kept side by side, which matters only to SUS.
    """
    size = checks.whole("population", population, 2, MAX_POPULATION)
    checks.number("best", best, checks.number("rest", rest), above=True)
    picker, places = BoundSelector(selector, np.zeros(size), size, "max", seed), np.arange(size)
    paths = []
    for _ in range(checks.whole("runs", runs, 1)):
        path = [1]
        while 0 < path[-1] < size:
            if len(path) > MAX_GENERATIONS:
                raise ValueError(f"{selector} did not take over in {MAX_GENERATIONS:,} generations")
            picker.cost[:] = np.where(places < path[-1], -best, -rest)
            path.append(int(np.count_nonzero(picker.pick() < path[-1])))
        paths += [path] if path[-1] else []
    if not paths:
        raise ValueError(f"{selector} lost the best in all of runs={runs}: make more")
    times = np.array([len(path) - 1 for path in paths])
    generations = int(times.max()) + 1
    share = np.mean([path + [size] * (generations - len(path)) for path in paths], axis=0) / size
    expected, time = np.full(generations, math.nan), math.nan
    if hasattr(selector, "expected_counts"):
        expected, time = _among_winners(_chain(selector, size, best, rest), generations)
    return Takeover(
        selector, np.arange(generations), share, expected, times, time, runs - len(paths)
    )


def _chain(selector: Any, size: int, best: float, rest: float) -> Floats:
    """The chance of going from 1 .. size copies to 1 .. size copies, the best standing together."""
    states, places = np.arange(1, size + 1), np.arange(size)
    counts = (selector.expected_counts(np.where(places < k, best, rest))[:k] for k in states)
    means = np.array([min(each.sum(), size) for each in counts])[:, None]
    # SUS gives slices that lie together the floor or the ceiling of their sum.
    if getattr(selector, "sampler", None) == "sus":
        return np.asarray(np.maximum(1 - np.abs(states - means), 0))
    return np.asarray(stats.binom.pmf(states, size, means / size))


def _among_winners(chain: Floats, generations: int) -> tuple[Floats, float]:
    size, passing = len(chain), np.eye(len(chain) - 1) - chain[:-1, :-1]
    wins = np.linalg.solve(passing, chain[:-1, -1])
    time = np.linalg.solve(passing, wins)[0] / wins[0]
    weights = np.append(wins, 1.0) / wins[0] * np.arange(1, size + 1) / size
    state, shares = np.eye(1, size)[0], []
    for _ in range(generations):
        shares.append(state @ weights)
        state = state @ chain
    return np.array(shares), float(time)
