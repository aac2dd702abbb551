"""Running operators and algorithms, and keeping what they make."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gamete.algorithms.ga import GA
from gamete.algorithms.protocol.search import Algorithm
from gamete.core import checks
from gamete.jit.arrays import Bools
from gamete.operators.apply import cross
from gamete.operators.crossover import OnePoint
from gamete.operators.selection import Proportional
from gamete.operators.slots import VariationSlot
from gamete.run.optimize import optimize
from gamete.run.results.view import GenerationView
from gamete.spaces.bits import Bits
from gamete.spaces.rows.parts import SearchSpace

MAX_BITS = 10**9

#: Holland's algorithm, for which the schema theorem was stated.
SIMPLE_GA = GA(selection=Proportional(), crossover=OnePoint(0.7), elites=0)


def crossed_complements(crossover: VariationSlot, length: int, trials: int, seed: int) -> Bools:
    """Children of all zeros and all ones, of shape (trials, 2, length). A gene shows its source."""
    space = Bits(checks.whole("length", length, 1, MAX_BITS))
    pair = [np.zeros(length, np.bool_), np.ones(length, np.bool_)]
    parents = pair * checks.whole("trials", trials, 1, MAX_BITS // length)
    return np.array(cross(crossover, space, parents, seed=seed)).reshape(trials, 2, length)


class Watched(NamedTuple):
    """What a watcher returned for each generation, and the algorithm with its defaults."""

    rows: list[Any]
    algorithm: Algorithm


def watch(
    watcher: Callable[[GenerationView], Any],
    fitness: Callable[[Any], Any],
    space: SearchSpace,
    direction: str,
    generations: int,
    **keywords: Any,
) -> Watched:
    """Run generation 0 and so many more."""
    rows: list[Any] = []
    result = optimize(
        fitness,
        space,
        objectives={"value": checks.one_of("direction", direction, ("min", "max"))},
        max_generations=checks.whole("generations", generations),
        callback=lambda view: rows.append(watcher(view)),
        cache=False,  # With it, a population that has converged would end the run.
        dynamic=getattr(fitness, "dynamic", False) is True,
        progress=False,
        **keywords,
    )
    return Watched(rows, result.algorithm)


def direction_of(fitness: Any, direction: str | None) -> str:
    """The direction that was given, or else a problem's own, or else "max"."""
    return direction or str(getattr(fitness, "direction", "max"))
