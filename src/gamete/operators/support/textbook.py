"""Support for the lower-case functions, which run an operator's own logic on chosen positions.

That logic moves words. Here the words are the places of genes, so a gene may be anything.
"""

from typing import Any

import numpy as np

from gamete.core import checks
from gamete.jit.arrays import Array, Words


def as_genes(name: str, given: Any) -> Array:
    """A list or an array of genes, as a new flat array."""
    genes = np.array(given)
    if genes.ndim != 1:
        raise ValueError(f"{name} must be a flat list or array, not {checks.shown(given)}")
    # NumPy would turn numbers that are mixed with text into text.
    is_mixed = genes.dtype.kind in "US" and not all(isinstance(g, str | bytes) for g in given)
    return np.array(given, object) if is_mixed else genes


def equal_parents(a: Any, b: Any) -> tuple[Array, Words, Words]:
    """The genes of two parents of one length in a row, and each parent's places in that row."""
    a, b = as_genes("a", a), as_genes("b", b)
    if len(a) != len(b):
        raise ValueError(f"a and b must have one length, not {len(a)} and {len(b)}")
    places = np.arange(2 * len(a), dtype=np.uint64)
    return np.concatenate([a, b]), places[: len(a)], places[len(a) :]


def check_segment(start: int, stop: int, length: int) -> tuple[int, int]:
    return checks.whole("start", start, 0, length), checks.whole("stop", stop, start, length)
