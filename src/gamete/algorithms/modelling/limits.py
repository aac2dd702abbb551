"""Which tasks Gaussian processes serve. Asking does not import SciPy, which takes a while."""

import math

from gamete.spaces.rows.layout import Layout
from gamete.spaces.space import Space

MAX_GENES, MAX_OBJECTIVES = 50, 3


def modelled_genes(layout: Layout) -> float:
    """How many genes a model would see: infinity if it cannot serve some part."""
    return sum(_genes_in(part.space) for part in layout.parts)


def _genes_in(space: Space) -> float:
    if space.scale:
        return space.freedom
    has_options = space.size <= MAX_GENES and space.feature_count and space.alleles()
    return space.size if has_options else math.inf
