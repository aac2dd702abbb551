"""A model of one output over all the ground that a search has covered."""

import numpy as np

from gamete.jit.arrays import Floats, Ints
from gamete.surrogates.gaussian_process import GaussianProcess
from gamete.surrogates.priors import Prior

_MOST_SMOOTH_INPUTS, _SMOOTH_POINTS, _ADDITIVE_POINTS = 40, 300, 3000
_TUNING_ROUNDS, _FENCE = 6, 1000
#: No warp: a logarithm would fit the crowd near the best, and misjudge all the rest.
_STRAIGHTNESS = 1e9


class Response:
    """A Gaussian process, or for many inputs a sum of a parabola in each.

    Its predictions are shifted and scaled, so that the values that it was given span 1.

    Args:
        points: In the unit box.
        values: Finite, one for each point.
    """

    def __init__(self, points: Floats, values: Floats) -> None:
        count = points.shape[1]
        is_smooth = count <= _MOST_SMOOTH_INPUTS
        rows = _spread(points, _SMOOTH_POINTS) if is_smooth else slice(_ADDITIVE_POINTS)
        points, values = points[rows] - 0.5, _scaled(values[rows], 8 + 2 * count)
        self._process: GaussianProcess | None = None
        if is_smooth and values.any():
            prior = Prior(count, noisy=False, straightness=_STRAIGHTNESS)
            logs, ordered = prior.means.copy(), np.zeros(count, np.bool_)
            for _ in range(_TUNING_ROUNDS):
                self._process = GaussianProcess(points, values, ordered, logs, prior, tune=True)
        else:
            self._slopes = _ridge(np.hstack([points, points**2]), values).reshape(2, -1)

    def __call__(self, points: Floats) -> Floats:
        centred = points - 0.5
        if self._process:
            return self._process.unwarp(self._process.predict(centred))
        return np.asarray(centred @ self._slopes[0] + centred**2 @ self._slopes[1])


def _spread(points: Floats, most: int) -> Ints:
    """Rows that are each the farthest from those before, since a search crowds near its best."""
    gaps, rows = np.full(len(points), np.inf), [0]
    while len(rows) < min(most, len(points)):
        offsets = points - points[rows[-1]]
        gaps = np.minimum(gaps, np.einsum("ij,ij->i", offsets, offsets))
        gaps[rows[-1]] = -1
        rows.append(int(gaps.argmax()))
    return np.array(rows)


def _scaled(values: Floats, typical: int) -> Floats:
    """From 0 to 1. A rare penalty such as 1e9 is drawn in, or it would be all that counts.

    The first `typical` values say what is usual, as the later ones may all be near the best.
    """
    values = values / 4
    low, high = np.quantile(values[:typical], [0.2, 0.8], method="nearest")
    if high > low:
        with np.errstate(over="ignore"):
            is_wild = np.abs(values - low) > _FENCE * (high - low)
        values = values.clip(values[~is_wild].min(), values[~is_wild].max())
    return np.asarray((values - values.min()) / (np.ptp(values) or 1))


def _ridge(terms: Floats, values: Floats) -> Floats:
    """Ridge regression, with the penalty that generalised cross-validation prefers."""
    terms, values = terms - terms.mean(axis=0), values - values.mean()
    squares, axes = np.linalg.eigh(terms.T @ terms)
    squares, loads = squares.clip(0), axes.T @ (terms.T @ values)
    shrunk = squares + np.geomspace(1e-9, 10, 21)[:, None] * (squares[-1] or 1)
    slopes = (loads / shrunk) @ axes.T
    misfits = np.square(slopes @ terms.T - values).sum(axis=1)
    freedom = np.maximum(len(values) - 1 - (squares / shrunk).sum(axis=1), 1e-9)
    return np.asarray(slopes[np.argmin(misfits / freedom**2)])
