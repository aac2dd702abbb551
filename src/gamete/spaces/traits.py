"""The forms in which a space describes its genes to the rest of Gamete."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from gamete.jit.arrays import Array, Floats, Ints


class Scale(NamedTuple):
    """The range of each gene as it is stored, and how operators should measure it.

    Operators work on a line: the stored value itself, or with `log`, log(stored + offset). A gene
    with a `bend` above 0 has the line bend·asinh((stored + offset) / bend).

    Attributes:
        bent: Whether any gene has a bend.
        unbounded: Whether any of the user's bounds is infinite. Those here never are.
    """

    low: Array
    high: Array
    line_low: Floats
    line_high: Floats
    whole: bool
    log: bool
    offset: Floats
    bend: Floats
    bent: bool = False
    unbounded: bool = False


class Alleles(NamedTuple):
    """Discrete genes that are free of each other. Gene i is stored as lows[i], lows[i] + 1, ..."""

    lows: list[int]
    counts: list[int]


class FeatureColumns(NamedTuple):
    """How a model sees a space. Each field has an entry for each feature, or one for them all.

    Attributes:
        gene: The column of `Space.feature_values` that the feature is made from.
        option: The feature is whether the gene has this value, or with -1 is the value itself.
        log: Whether its logarithm is taken.
        low, width: The feature is then shifted and divided by these, to lie from 0 to 1.
        inactive: The feature where `when=` does not hold.
    """

    gene: ArrayLike
    option: ArrayLike = -1
    log: ArrayLike = False
    low: ArrayLike = 0.0
    width: ArrayLike = 2.0  # Two options differ in two features, and so are 0.7 apart.
    inactive: ArrayLike = 0.0


class EqualValues(NamedTuple):
    """Positions in a list that hold equal items, and so stand for one solution.

    Attributes:
        first_equal: For each position, the first that holds an equal item.
        words: How many words, from the start of a row, are such positions.
        unordered: Whether their order means nothing.
        runs: The start and stop of further stretches of such words, whose order means nothing.
    """

    first_equal: Ints
    words: int
    unordered: bool = False
    runs: tuple[tuple[int, int], ...] = ()
