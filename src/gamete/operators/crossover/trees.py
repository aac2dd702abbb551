"""Crossovers of programs."""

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
class _TreeCrossover:
    rate: Rate = 0.9
    change: ClassVar[Callable[..., None]]

    def __post_init__(self) -> None:
        check_rate("rate", self.rate)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Tree)
        assert isinstance(breeding.space, Tree)
        rates, grammar = bind_rate(breeding, "rate", self.rate), breeding.space.grammar
        rows = breeding.batch, breeding.key, rates, breeding.words
        return [_each_pair(type(self).change).bind(*rows, grammar, new_workspace(grammar))]


class Subtree(_TreeCrossover):
    """Two programs exchange a subtree each (Koza, 1992).

    Nine points in ten are calls, and the rest leaves. The second is drawn among those of the
    first's type that keep both children within the limits.
    """

    change = subtrees.cross_subtrees


class SizeFair(_TreeCrossover):
    """Each program takes a subtree from the other, and on average keeps its size (Langdon, 2000).

    In the place of n nodes it takes at most 2n + 1. Exactly n have the weight 1/n, and the rest is
    shared between smaller and larger subtrees so that the mean is n.
    """

    change = subtrees.cross_size_fair


@cache
def _each_pair(change: Callable[..., None]) -> StepKernel[Any]:
    def cross(
        batch: Batch, key: int, rates: Floats, words: Genes, grammar: Grammar, work: Workspace
    ) -> None:
        stream = batch_stream(key, batch.number)
        for row in range(batch.start, batch.stop, 2):
            pair = word(stream, row)
            if happens(pair, rates, row):
                change(grammar, genes_of(words, row), genes_of(words, row + 1), work, word(pair, 1))

    return step_around(cross, change)
