"""A cubic radial basis function model with a linear tail (Powell, 1992)."""

import numpy as np

from gamete.jit.arrays import Floats

_RIDGE = 1e-9  # Keeps the system solvable where points nearly coincide or span too few axes.
_TAIL_RIDGE = 1e-6


class RadialBasis:
    """Interpolates each column of `values`, from centred points of about unit spread."""

    def __init__(self, points: Floats, values: Floats, smoothing: float = 0.0) -> None:
        self._points, self._squares = points, np.einsum("ij,ij->i", points, points)
        count, tail = len(points), np.column_stack([np.ones(len(points)), points])
        basis = _cubed(self.distances(points))
        basis.flat[:: count + 1] += _RIDGE + smoothing
        if (size := tail.shape[1]) > count:
            # The tail's weights are eliminated, since they would be most of the system.
            self._weights = np.linalg.solve(basis + tail @ tail.T / _TAIL_RIDGE, values)
            self._tail = tail.T @ self._weights / _TAIL_RIDGE
        else:
            system = np.block([[basis, tail], [tail.T, -_TAIL_RIDGE * np.eye(size)]])
            padded = np.concatenate([values, np.zeros((size, values.shape[1]))])
            self._weights, self._tail = np.split(np.linalg.solve(system, padded), [count])

    def distances(self, points: Floats) -> Floats:
        """From each of these points, a row with its distance to each of the model's own."""
        squares = np.einsum("ij,ij->i", points, points)[:, None] + self._squares
        squares -= 2 * points @ self._points.T
        return np.asarray(np.sqrt(np.maximum(squares, 0, out=squares), out=squares))

    def predict(self, points: Floats, distances: Floats | None = None) -> Floats:
        """`distances` saves working them out again."""
        basis = _cubed(self.distances(points) if distances is None else distances)
        return np.asarray(basis @ self._weights + self._tail[0] + points @ self._tail[1:])

    def gradients(self, points: Floats, distances: Floats) -> Floats:
        """For each point, a row of slopes for each column of values."""
        pulls = 3 * distances * self._weights.T[:, None]
        slopes = pulls.sum(axis=2, keepdims=True) * points - pulls @ self._points
        return np.asarray(slopes.swapaxes(0, 1) + self._tail[1:].T)


def _cubed(values: Floats) -> Floats:
    return values * values * values
