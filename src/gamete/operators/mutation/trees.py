"""Mutations of programs. Each keeps to the types and the limits of the Tree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.core.random import batch_stream, word
from gamete.jit.arrays import Floats
from gamete.jit.steps import Step, StepKernel, step_around
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.operators.support import subtrees
from gamete.spaces.tree.grammar import Grammar
from gamete.spaces.tree.rows import Workspace, new_workspace
from gamete.spaces.tree.space import Tree


@dataclass(frozen=True)
class _TreeMutation:
    probability: Rate = 1.0
    change: ClassVar[Callable[..., None]]

    def __post_init__(self) -> None:
        check_rate("probability", self.probability)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Tree)
        assert isinstance(breeding.space, Tree)
        rates = bind_rate(breeding, "probability", self.probability)
        rows, grammar = (
            (breeding.batch, breeding.key, rates, breeding.words),
            breeding.space.grammar,
        )
        return [_each_child(type(self).change).bind(*rows, grammar, new_workspace(grammar))]


class RandomSubtree(_TreeMutation):
    """Replaces a uniform node's subtree by a random one, at most two calls deep (Koza, 1992).

    Half of the new subtrees start with a call, and the others with any symbol.
    """

    change = subtrees.mutate_subtree


class Point(_TreeMutation):
    """Gives a uniform node another symbol of the same types. A random constant may be redrawn."""

    change = subtrees.mutate_point


class Hoist(_TreeMutation):
    """Replaces a uniform call by a uniform subtree from inside it."""

    change = subtrees.hoist


class Shrink(_TreeMutation):
    """Replaces a uniform call by a uniform leaf."""

    change = subtrees.shrink


class Constant(_TreeMutation):
    """Moves one real random constant up or down, by a log-uniform 0.0001 to 1 of its range."""

    change = subtrees.move_constant


@cache
def _each_child(change: Callable[..., None]) -> StepKernel[Any]:
    def mutate(
        batch: Batch, key: int, rates: Floats, words: Genes, grammar: Grammar, work: Workspace
    ) -> None:
        stream = batch_stream(key, batch.number)
        for row in range(batch.start, batch.stop):
            child = word(stream, row)
            if happens(child, rates, row):
                change(grammar, genes_of(words, row), work, word(child, 1))

    return step_around(mutate, change)
