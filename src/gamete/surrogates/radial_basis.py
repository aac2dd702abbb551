"""A cubic radial basis function model with a linear tail (Powell, 1992)."""

import numpy as np

from gamete.jit.arrays import Floats

_RIDGE = 1e-9  # Keeps the system solvable where points nearly coincide or span too few axes.
_TAIL_RIDGE = 1e-6


def predict(
    points: Floats, values: Floats, queries: Floats, smoothing: float
) -> tuple[Floats, Floats]:
    """Each column of `values`, interpolated from centred points of about unit spread.

    It also gives each query's distance from the nearest point.
    """
    count, size = points.shape[0], points.shape[1] + 1
    both = np.concatenate([points, queries])
    products, squares = both @ points.T, np.einsum("ij,ij->i", both, both)
    basis = squares[:, None] + squares[:count] - 2 * products
    distances = np.sqrt(np.maximum(basis, 0, out=basis))
    basis *= distances
    basis.flat[: count * count : count + 1] += _RIDGE + smoothing
    if size > count:  # The tail's weights are eliminated, since they would be most of the system.
        basis += (products + 1) / _TAIL_RIDGE
        expected = basis[count:] @ np.linalg.solve(basis[:count], values)
    else:
        system, tail = np.zeros((count + size, count + size)), np.ones((len(both), size))
        tail[:, 1:] = both
        system[:count, :count] = basis[:count]
        system[:count, count:], system[count:, :count] = tail[:count], tail[:count].T
        np.fill_diagonal(system[count:, count:], -_TAIL_RIDGE)
        padded = np.concatenate([values, np.zeros((size, values.shape[1]))])
        weights = np.linalg.solve(system, padded)
        expected = basis[count:] @ weights[:count] + tail[count:] @ weights[count:]
    return expected, distances[count:].min(axis=1)
