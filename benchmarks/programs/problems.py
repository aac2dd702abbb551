"""The four problems, with the settings that DEAP's example of each has."""

from collections.abc import Callable
from typing import NamedTuple

import gamete as gm
from examples.programs import ant, multiplexer, parity, regression


class DeapSettings(NamedTuple):
    """`first` and `grafts` are how initial trees and a mutation's are grown, and their depths."""

    population: int
    tournament: int
    crossover: float
    mutation: float
    first: tuple[str, int, int]
    grafts: tuple[str, int, int]
    max_depth: int | None = None
    generations: int = 40


class Problem(NamedTuple):
    """`sign` is 1 to maximise and -1 to minimise."""

    space: gm.Tree
    fitness: Callable
    sign: int
    target: float
    deap: DeapSettings


PROBLEMS = {
    "regression": Problem(
        *(regression.space, regression.mean_squared_error, -1, 1e-20),
        DeapSettings(300, 3, 0.5, 0.1, ("genHalfAndHalf", 1, 2), ("genFull", 0, 2), 17),
    ),
    "parity": Problem(
        *(parity.space, parity.cases_right, 1, 64),
        DeapSettings(300, 3, 0.5, 0.2, ("genFull", 3, 5), ("genGrow", 0, 2)),
    ),
    "multiplexer": Problem(
        *(multiplexer.space, multiplexer.cases_right, 1, 2048),
        DeapSettings(40, 7, 0.8, 0.1, ("genFull", 2, 4), ("genGrow", 0, 2)),
    ),
    "ant": Problem(
        *(ant.space, ant.ant.eaten_by, 1, 89),
        DeapSettings(300, 7, 0.5, 0.2, ("genFull", 1, 2), ("genFull", 0, 2)),
    ),
}
