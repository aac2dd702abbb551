"""Survival that keeps several hills occupied: a child competes only with a member like it."""

from dataclasses import dataclass

import numpy as np

from gamete.core import checks
from gamete.core.population import Moves
from gamete.core.ranking import better
from gamete.core.state import Generators
from gamete.jit.arrays import Ints
from gamete.jit.steps import Step
from gamete.operators.breeding import Breeding
from gamete.spaces.rows.distances import distances


@dataclass(frozen=True)
class DeterministicCrowding:
    """Each child takes its nearer parent's place, if it is no worse (Mahfoud, 1995).

    Two children are matched with their two parents so that the distances sum to the least. The
    classical form has `selection=gm.selection.Shuffled()`, so that everyone is a parent once.
    """

    def default_offspring(self, population: int, elites: int) -> int:
        return population

    def bind(self, breeding: Breeding, elites: int, moves: Moves) -> list[Step]:
        parents, genes, layout = breeding.parents(), breeding.population.genes, breeding.layout
        children = np.arange(breeding.offspring)
        siblings = np.minimum(children ^ 1, breeding.offspring - 1)

        def compete() -> None:
            born = breeding.children[children]
            straight, crossed = (
                distances(layout, born, genes[p]) for p in (parents, parents[siblings])
            )
            is_straight = straight + straight[siblings] <= crossed + crossed[siblings]
            holders = np.arange(breeding.size)
            for child, place in enumerate(np.where(is_straight, parents, parents[siblings])):
                _challenge(breeding, holders, place, child)
            _list_moves(holders, moves)

        return [compete]


@dataclass(frozen=True)
class RestrictedTournament:
    """Each child meets the nearest of `window` random members (Harik, 1995).

    It takes that member's place if it is no worse. By default there are two children a generation.
    The classical form has `selection=gm.selection.Random()`.
    """

    window: int = 20

    def __post_init__(self) -> None:
        checks.whole("window", self.window, 1)

    def default_offspring(self, population: int, elites: int) -> int:
        return 2

    def bind(self, breeding: Breeding, elites: int, moves: Moves) -> list[Step]:
        genes, size, generators = (
            breeding.population.genes,
            breeding.size,
            Generators(breeding.context),
        )

        def compete() -> None:
            rng, holders = generators.for_row(0), np.arange(size)
            for child in range(breeding.offspring):
                places = rng.choice(size, min(self.window, size), replace=False)
                gaps = distances(breeding.layout, genes[holders[places]], genes[size + child, None])
                _challenge(breeding, holders, places[gaps.argmin()], child)
            _list_moves(holders, moves)

        return [compete]


def _challenge(breeding: Breeding, holders: Ints, place: int, child: int) -> None:
    """Whoever holds the place may be an earlier child."""
    if not better(breeding.cost[holders[place]], breeding.cost[breeding.size + child]):
        holders[place] = breeding.size + child


def _list_moves(holders: Ints, moves: Moves) -> None:
    places = np.flatnonzero(holders >= len(holders))
    count = moves.used.count = len(places)
    moves.sources[:count], moves.targets[:count] = holders[places], places
