"""Counting the genes in which two rows differ."""

import numpy as np

from gamete.jit.arrays import Ints, Words
from gamete.jit.kernels import inline, kernel


@inline
def differing_genes(a: Words, b: Words, gene_bits: int, limit: int) -> int:
    """The Hamming distance, counted until it passes `limit`. Packed genes count bit by bit."""
    count = 0
    for index in range(len(a)):
        differing = a[index] ^ b[index]
        while differing and count <= limit:
            differing &= differing - np.uint64(1) if gene_bits < 64 else np.uint64(0)
            count += 1
        if count > limit:
            break
    return count


@kernel
def count_differing(a: Words, b: Words, gene_bits: int, counts: Ints) -> None:
    """`differing_genes` for each pair of rows."""
    for row in range(len(counts)):
        counts[row] = differing_genes(a[row], b[row], gene_bits, 64 * a.shape[1])
