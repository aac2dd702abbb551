"""The line on which a numeric gene is searched, and its bending around a guess.

Between infinite or very wide bounds, even steps are useless. The line is then bent by asinh: it
keeps the gene's own units near the guess, and is logarithmic far from it.
"""

import math

import numpy as np

from gamete.jit.arrays import Array, Floats
from gamete.jit.kernels import inline
from gamete.spaces.traits import Scale

MAX_REAL = 1e300  # Operators add and subtract bounds, which must not overflow.
#: Towards an infinite bound, the search goes this many times the guess's own size.
REACH = 1e12
#: The line is nearly straight for this many times the guess's own size.
STRAIGHT = 3.0
#: Bounds are very wide if they are this far apart: in times the guess's own size, and outright.
_WIDE, _LEAST_WIDE = 1e6, 1e4


@inline
def to_line(value: float, log: bool, offset: float, bend: float) -> float:
    if bend:
        return bend * math.asinh((value + offset) / bend)
    return math.log(value + offset) if log else value


@inline
def from_line(place: float, log: bool, offset: float, bend: float) -> float:
    if bend:
        return bend * math.sinh(place / bend) - offset
    return math.exp(place) - offset if log else place


def on_line(scale: Scale, stored: Array) -> Floats:
    """`to_line` for rows of genes."""
    if scale.log:
        return np.asarray(np.log(stored + scale.offset))
    values, bent = stored.astype(np.float64), scale.bend > 0
    if scale.bent:
        bend = scale.bend[bent]
        values[..., bent] = bend * np.arcsinh((values[..., bent] + scale.offset[bent]) / bend)
    return values


def own_sizes(values: Floats, is_signed: Array) -> Floats:
    """How large each gene of a guess is. A gene at 0 takes the size of the largest, or 1."""
    sizes = np.abs(values)
    if is_signed.any():  # Such a gene may be near 0 by chance.
        sizes = np.where(is_signed, np.maximum(sizes, np.median(sizes[is_signed])), sizes)
    return np.where(sizes > 0, sizes, sizes.max(initial=0) or 1.0)


def bent_around(scale: Scale, guesses: Floats) -> Scale:
    """The scale of real genes, bent around these rows where its bounds are very wide."""
    centre, is_open = np.median(guesses, axis=0), scale.high >= MAX_REAL
    if scale.log:
        highest = np.minimum(guesses.max(axis=0), MAX_REAL / REACH) * REACH
        high = np.where(is_open & scale.unbounded, highest, scale.high)
        return scale._replace(high=high, line_high=np.log(high))
    sizes = np.maximum(own_sizes(centre, scale.low < 0), guesses.std(axis=0))
    sizes = sizes.clip(1e-280, MAX_REAL / REACH)
    is_wide = scale.high - scale.low > np.maximum(_WIDE * sizes, _LEAST_WIDE)
    if not is_wide.any():
        return scale
    if scale.unbounded:
        low = np.where(scale.low <= -MAX_REAL, (centre - REACH * sizes).clip(-MAX_REAL), scale.low)
        high = np.where(is_open, np.minimum(centre + REACH * sizes, MAX_REAL), scale.high)
        scale = scale._replace(low=low, high=high)
    scale = scale._replace(offset=-centre * is_wide, bend=STRAIGHT * sizes * is_wide, bent=True)
    with np.errstate(over="ignore"):  # The sinh of more than 700 would overflow.
        ends = on_line(scale, np.array([scale.low, scale.high]))
    limit = np.where(is_wide, 700 * scale.bend, math.inf)
    line_low, line_high = ends.clip(-limit, limit)
    return scale._replace(line_low=line_low, line_high=line_high)


def draw_bent(scale: Scale, rng: np.random.Generator, count: int) -> Floats:
    """Rows that mostly lie within the guess's own size of it, and now and then far away."""
    bent, width = scale.bend > 0, scale.line_high - scale.line_low
    values = scale.line_low + rng.random((count, len(bent))) * width
    bend, low, width = scale.bend[bent], scale.line_low[bent], width[bent]
    reach = 0.5 / STRAIGHT * np.abs(rng.standard_cauchy((count, 1)))
    places = bend * reach * rng.normal(size=(count, len(bend)))
    mirrored = low + width - np.abs((places - low) % (2 * width) - width)
    values[:, bent] = bend * np.sinh(mirrored / bend) - scale.offset[bent]
    return np.asarray(values.clip(scale.low, scale.high))
