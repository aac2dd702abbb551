"""Rows of the table, laid out for the kernels."""

from typing import NamedTuple

import numpy as np

from gamete.jit.arrays import Floats, aligned_zeros

BLOCK = 128  # Rows that are evaluated together. A formula's values for them stay in the cache.
_LOG_OF_ZERO = -1e4


class Sample(NamedTuple):
    """The last block is filled with rows of weight 0.

    Attributes:
        columns, logs: [block, column, row] is a cell, and its logarithm.
        targets, weights: [block, row]. The sum of the squared weighted residuals is the error,
            which is 1 for the best constant.
        size: The number of rows.
    """

    columns: Floats
    logs: Floats
    targets: Floats
    weights: Floats
    size: int


def new_sample(table: Floats, targets: Floats, weights: Floats) -> Sample:
    size, width = table.shape
    blocks = -(-size // BLOCK)
    rows = (np.arange(blocks * BLOCK) % size).reshape(blocks, BLOCK)
    columns, logs = (aligned_zeros((blocks, width, BLOCK)) for _ in range(2))
    columns[:] = table[rows].transpose(0, 2, 1)
    with np.errstate(all="ignore"):
        np.maximum(np.log(columns), _LOG_OF_ZERO, out=logs)
    padded = np.zeros(rows.shape)
    padded.reshape(-1)[:size] = weights / spread(targets, weights)
    return Sample(columns, logs, targets[rows], padded, size)


def spread(targets: Floats, weights: Floats) -> float:
    """The length of the weighted residuals of the best constant, and never 0."""
    mean = np.average(targets, weights=weights**2) if np.ptp(targets) else 0.0
    return float(np.linalg.norm(weights * (targets - mean))) or 1.0
