"""Selection pressure: expected against actual counts, in one population and over a run."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gamete.algorithms.ga import GA
from gamete.analysis.plotted import Plotted
from gamete.analysis.watching import MAX_BITS, SIMPLE_GA, direction_of, watch
from gamete.core import checks
from gamete.jit.arrays import Floats, Ints
from gamete.operators.apply import BoundSelector
from gamete.operators.selection import sus
from gamete.operators.slots import SelectorSlot
from gamete.run.results.view import GenerationView
from gamete.spaces.rows.parts import SearchSpace


@dataclass(frozen=True)
class Wheel(Plotted):
    """A roulette wheel with the pointers of SUS. Slice i runs from edges[i] to edges[i + 1]."""

    edges: Floats
    pointers: Floats
    picks: Ints


@dataclass(frozen=True)
class SelectionCounts(Plotted):
    """N picks among N individuals, many times over. NaN: no closed form.

    Attributes:
        counts: How often each individual was picked, with a row for each trial.
        expected, expected_std: The mean and the standard deviation of each individual's count.
        loss, expected_loss: The loss of diversity: the share of individuals that get no pick.
    """

    selector: SelectorSlot
    values: Floats
    counts: Ints
    expected: Floats
    expected_std: Floats
    loss: float
    expected_loss: float


@dataclass(frozen=True)
class SelectionPressure(Plotted):
    """What selection is expected to do to the population of each generation of a run.

    Attributes:
        best_count: The expected count of the best member: 1 means no pressure.
        loss: The expected share of members that get no pick.
        mean, std: Of the population's values.
    """

    selector: SelectorSlot
    generation: Ints
    best_count: Floats
    loss: Floats
    mean: Floats
    std: Floats


def wheel(weights: ArrayLike, n: int, start: float) -> Wheel:
    """The picture behind `gm.selection.sus(weights, n, start)`."""
    picks, edges = sus(weights, n, start), np.append(0.0, np.cumsum(weights))
    return Wheel(edges, start + np.arange(n) * edges[-1] / n, picks)


def selection_counts(
    selector: SelectorSlot,
    values: ArrayLike,
    direction: str = "max",
    *,
    trials: int = 1_000,
    seed: int = 0,
) -> SelectionCounts:
    """Run a selector on one population again and again."""
    size = np.size(values)
    picker = BoundSelector(selector, values, max(size, 1), direction, seed)
    rounds = range(checks.whole("trials", trials, 1, MAX_BITS // 8 // size))
    counts = np.array([np.bincount(picker.pick(), minlength=size) for _ in rounds])
    formula = getattr(selector, "expected_counts", lambda *_: np.full(size, math.nan))
    expected = formula(values, direction)
    std, loss = _spread_and_loss(selector, expected)
    given, lost = np.array(values, np.float64), float((counts == 0).mean())
    return SelectionCounts(selector, given, counts, expected, std, lost, loss)


def selection_pressure(
    fitness: Callable[[Any], Any],
    space: SearchSpace,
    algorithm: GA = SIMPLE_GA,
    generations: int = 50,
    *,
    direction: str | None = None,
    seed: int = 0,
) -> SelectionPressure:
    """Follow the pressure of a GA's selector from early to late. The default GA is Holland's."""
    selector: Any = getattr(algorithm, "selection", None)
    if not hasattr(selector, "expected_counts"):
        raise TypeError(
            f"algorithm must have a selector with expected_counts, unlike {checks.shown(algorithm)}"
        )
    aim = direction_of(fitness, direction)

    def measure(view: GenerationView) -> tuple[float, ...]:
        expected, finite = selector.expected_counts(view.values, aim), np.isfinite(view.values)
        values = view.values[finite] if finite.any() else np.full(1, math.nan)
        best = np.argsort(view.values if aim == "min" else -view.values)[0]
        return expected[best], _spread_and_loss(selector, expected)[1], values.mean(), values.std()

    rows = watch(measure, fitness, space, aim, generations, algorithm=algorithm, seed=seed).rows
    return SelectionPressure(selector, np.arange(len(rows)), *np.array(rows).T)


def _spread_and_loss(selector: SelectorSlot, expected: Floats) -> tuple[Floats, float]:
    if getattr(selector, "sampler", None) == "sus":
        fraction = expected % 1
        return np.sqrt(fraction * (1 - fraction)), float(np.maximum(1 - expected, 0).mean())
    missed = np.maximum(1 - expected / len(expected), 0)  # By one pick; a count is binomial.
    return np.sqrt(expected * missed), float((missed ** len(expected)).mean())
