"""Simulated binary crossover (Deb and Agrawal, 1995), within bounds."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Genes, copy_row, genes_of
from gamete.core.random import word
from gamete.core.vector_math import expm1_single, log_single
from gamete.jit.arrays import Array, Floats, Ints, Words, aligned_zeros
from gamete.jit.intrinsics import VECTOR
from gamete.jit.kernels import disjoint, inline, routine
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.rates import Rate, bind_rate, check_rate, choose_pairs
from gamete.operators.support.line import Line, on_lines
from gamete.operators.support.loci import Loci, crossover_loci
from gamete.spaces.numbers import Integer, Real

# 32 random bits decide a gene: three flags, and the quantile of the spread.
_CROSSES, _SWAPS, _WIDENS = 1, 2, 4
_MOST_DRAWS = 64  # Half of all draws fit, unless a huge eta leaves only rounding to miss a bound.


class Draws(NamedTuple):
    """For each gene of each crossing pair, its bits and its shift. `words` is `bits`, in twos."""

    words: Words
    bits: Array
    shifts: Array


@dataclass(frozen=True)
class SBX:
    """Each gene of a crossing pair, with probability 1/2, spreads about its parents' mean.

    A larger `eta` keeps children nearer their parents. The distribution is cut off at the bounds
    and scaled up, so no child piles up on one. Either child may get the lower value.
    """

    eta: float = 15
    rate: Rate = 0.9

    def __post_init__(self) -> None:
        checks.number("eta", self.eta, 0)
        check_rate("rate", self.rate)

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding = breeding.of_genes(self, Real, Integer)
        scale, root = breeding.scale, 1 / (self.eta + 1.0)
        pairs = np.empty(breeding.block // 2, np.int64)
        words = aligned_zeros(len(pairs) * _words_for(breeding.space.size) + VECTOR, np.uint64)
        draws = Draws(words, words.view(np.int32), aligned_zeros(2 * len(words), np.float32))
        if scale.log or scale.bent or scale.whole or breeding.sequence is not None:
            choose, loci = crossover_loci(breeding, self.rate, 0.5)
            cross = partial(_cross_lines.bind, loci, root, draws)
            return [*choose, *on_lines(breeding, loci, 2, cross)]
        rates, streams = bind_rate(breeding, "rate", self.rate), np.empty(len(pairs), np.uint64)
        where = breeding.genes, scale.line_low, scale.line_high, pairs, streams
        return [_cross_rows.bind(breeding.batch, breeding.key, rates, root, *where, draws)]


@inline
def _words_for(genes: int) -> int:
    return (genes + 1) // 2


@inline
def _log_quantile(bits: np.int32) -> np.float32:
    return log_single(np.float32(np.int32(bits >> 1 & 0x7FFFFFFC | 2)) * np.float32(2.0**-31))


@inline
def _shift(bits: np.int32, log_quantile: np.float32, root: float) -> np.float32:
    """The multiple of (own - other) by which a child's gene moves."""
    power = np.float32(-root) if bits & _WIDENS else np.float32(root)
    shift = expm1_single(log_quantile * power) * np.float32(0.5)
    shift = np.float32(-1) - shift if bits & _SWAPS else shift
    return shift if bits & _CROSSES else np.float32(0)


@routine
def _draw_shifts(draws: Draws, count: int, root: float) -> None:
    # Two short loops overlap in the processor, where one long one would wait on itself.
    for gene in range(count):
        draws.shifts[gene] = _log_quantile(draws.bits[gene])
    for gene in range(count):
        draws.shifts[gene] = _shift(draws.bits[gene], draws.shifts[gene], root)


@disjoint
def _spread(
    a: Floats, b: Floats, low: Floats, high: Floats, shifts: Array, bits: Array, root: float
) -> None:
    strays = 0
    for gene in range(len(a)):
        move = shifts[gene] * (a[gene] - b[gene])
        new_a, new_b = a[gene] + move, b[gene] - move
        fits = (min(new_a, new_b) >= low[gene]) & (max(new_a, new_b) <= high[gene])
        a[gene], b[gene] = (new_a if fits else a[gene]), (new_b if fits else b[gene])
        shifts[gene] = np.float32(0) if fits else shifts[gene]
        strays += not fits
    gene = 0
    while strays:
        if shifts[gene]:
            ends = low[gene], high[gene]
            a[gene], b[gene] = (
                _inside(a[gene], b[gene], ends, shifts[gene], bits[gene], root),
                _inside(b[gene], a[gene], ends, shifts[gene], bits[gene], root),
            )
            strays -= 1
        gene += 1


@routine
def _inside(
    own: float,
    other: float,
    ends: tuple[float, float],
    shift: np.float32,
    bits: np.int32,
    root: float,
) -> float:
    """Drawing a stray child's spread again, until it fits, gives the cut-off distribution."""
    stream, side = np.uint64(np.int64(bits) & 0xFFFFFFFF), bits & (_CROSSES | _SWAPS)
    for _ in range(_MOST_DRAWS):
        if ends[0] <= own + shift * (own - other) <= ends[1]:
            break
        stream = word(stream, 0)
        bits = np.int32(_low_half(stream) & ~_SWAPS | side)
        shift = _shift(bits, _log_quantile(bits), root)
    return min(max(float(own + shift * (own - other)), ends[0]), ends[1])


@inline
def _low_half(bits: np.uint64) -> np.int32:
    return np.int32(np.int64(bits) << 32 >> 32)


@step
def _cross_rows(
    batch: Batch,
    key: int,
    rates: Floats,
    root: float,
    genes: Genes,
    low: Floats,
    high: Floats,
    pairs: Ints,
    streams: Words,
    draws: Draws,
) -> None:
    count, size = choose_pairs(batch, key, rates, pairs, streams), _words_for(len(low))
    for index in range(count):
        pair, drawn = streams[index], draws.words[index * size :]
        # In whole vectors. What spills over is overwritten, or is padding.
        for place in range(-(-size // VECTOR) * VECTOR):
            drawn[place] = word(pair, 1 + place)
    _draw_shifts(draws, 2 * count * size, root)
    for index in range(count):
        a, b = genes_of(genes, pairs[index]), genes_of(genes, pairs[index] + 1)
        first = 2 * index * size
        _spread(a, b, low, high, draws.shifts[first:], draws.bits[first:], root)


@step
def _cross_lines(loci: Loci, root: float, draws: Draws, a: Line, b: Line) -> None:
    count = loci.used.count
    for locus in range(count):
        # A logarithm may round to just outside the line, where no child would ever fit.
        a.old[locus] = min(max(a.old[locus], a.low[locus]), a.high[locus])
        b.old[locus] = min(max(b.old[locus], a.low[locus]), a.high[locus])
        draws.bits[locus] = _low_half(loci.streams[locus]) | _CROSSES
    copy_row(a.old[:count], a.new)
    copy_row(b.old[:count], b.new)
    _draw_shifts(draws, count, root)
    _spread(a.new[:count], b.new, a.low, a.high, draws.shifts, draws.bits, root)
