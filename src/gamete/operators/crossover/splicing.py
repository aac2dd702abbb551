"""Cut and splice (Goldberg, Korb and Deb, 1989)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.core.random import batch_stream, below, word
from gamete.jit.arrays import Array, Floats, Words
from gamete.jit.kernels import inline
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.operators.support.textbook import as_genes
from gamete.spaces.sequence import VARYING, Sequence, length_of


@dataclass(frozen=True)
class CutAndSplice:
    """Each parent has a cut of its own, and the tails are exchanged, so lengths change.

    The first cut is uniform from 0 to the first parent's length. The second is uniform among those
    that keep both children within the space's limits.
    """

    rate: Rate = 0.9

    def __post_init__(self) -> None:
        check_rate("rate", self.rate)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Sequence)
        assert isinstance(breeding.space, Sequence)
        rates, least = bind_rate(breeding, "rate", self.rate), breeding.space.min_length
        return [_cross.bind(breeding.batch, breeding.key, rates, breeding.words, least)]


def cut_and_splice(a: ArrayLike, b: ArrayLike, cut_a: int, cut_b: int) -> tuple[Array, Array]:
    """Each parent's head, up to its own cut, followed by the other's tail."""
    a, b = as_genes("a", a), as_genes("b", b)
    cuts = checks.whole("cut_a", cut_a, 0, len(a)), checks.whole("cut_b", cut_b, 0, len(b))
    genes = np.concatenate([parent for parent in (a, b) if len(parent)] or [a])
    first, second = np.zeros((2, len(genes) + 1), np.uint64)
    first[: len(a)], first[-1] = np.arange(len(a)), len(a)
    second[: len(b)], second[-1] = np.arange(len(a), len(genes)), len(b)
    _splice(first, second, *cuts)
    return genes[first[: first[-1]]], genes[second[: second[-1]]]


@inline
def _splice(a: Words, b: Words, cut_a: int, cut_b: int) -> None:
    tail_a, tail_b = length_of(a, VARYING) - cut_a, length_of(b, VARYING) - cut_b
    # The shorter tail is followed by zeros, which clear the place of the longer.
    for offset in range(max(tail_a, tail_b)):
        a[cut_a + offset], b[cut_b + offset] = b[cut_b + offset], a[cut_a + offset]
    a[-1], b[-1] = cut_a + tail_b, cut_b + tail_a


@step
def _cross(batch: Batch, key: int, rates: Floats, words: Genes, least: int) -> None:
    stream, most = batch_stream(key, batch.number), words.last - words.first - 1
    for row in range(batch.start, batch.stop, 2):
        pair = word(stream, row)
        if happens(pair, rates, row):
            a, b = genes_of(words, row), genes_of(words, row + 1)
            in_a, in_b = length_of(a, VARYING), length_of(b, VARYING)
            cut_a = below(pair, 1, in_a + 1)
            low = max(0, cut_a + max(in_b - most, least - in_a))
            high = min(in_b, cut_a + min(in_b - least, most - in_a))
            _splice(a, b, cut_a, low + below(pair, 2, high - low + 1))
