"""What a normal prediction promises: its improvement, and its chance of meeting a limit."""

import math

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtr

from gamete.jit.arrays import Floats

_LOG_ROOT = math.log(2 * math.pi) / 2


def log_improvement(means: Floats, deviations: Floats, best: float) -> Floats:
    """The logarithm of E[max(best - y, 0)], which does not round to 0 for a poor point."""
    z = (best - means) / deviations
    far = np.minimum(np.abs(z), 1e4)
    tail = (
        np.log1p(-far * math.sqrt(math.pi / 2) * erfcx(far / math.sqrt(2))) - z * z / 2 - _LOG_ROOT
    )
    return np.asarray(np.log(deviations) + np.where(z > 0, np.log(np.exp(tail) + np.abs(z)), tail))


def log_chance(
    means: Floats, deviations: Floats, low: Floats | float, high: Floats | float
) -> Floats:
    """The logarithm of P(low <= y <= high)."""
    upper, lower = (high - means) / deviations, (means - low) / deviations
    nearer = log_ndtr(np.minimum(upper, lower))
    beyond = log_ndtr(-np.maximum(upper, lower))
    return np.asarray(nearer + np.log(-np.expm1(np.minimum(beyond - nearer, -1e-300))))


def undominated_boxes(front: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """The lower and upper corners of boxes that tile what the front leaves below the reference."""
    lows, highs = np.full((1, len(reference)), -np.inf), reference[None].copy()
    for point in front[np.argsort(front[:, -1])]:
        is_cut = (point < highs).all(axis=1)
        low, high = lows[is_cut], highs[is_cut]
        pieces = [(lows[~is_cut], highs[~is_cut])]
        for objective in reversed(range(len(point))):
            slab = high.copy()
            slab[:, objective] = point[objective]
            exists = low[:, objective] < point[objective]
            pieces.append((low[exists], slab[exists]))
            low[:, objective] = np.maximum(low[:, objective], point[objective])
        lows, highs = map(np.concatenate, zip(*pieces, strict=True))
    return lows, highs


class VolumeImprovement:
    """The expected growth of a front's hypervolume, for independent normal objectives."""

    def __init__(self, front: Floats, reference: Floats) -> None:
        corners = np.stack(undominated_boxes(front, reference))
        self._edges = [np.unique(side, return_inverse=True) for side in corners.transpose(2, 0, 1)]

    def __call__(self, means: Floats, deviations: Floats) -> Floats:
        """For rows of predictions, with a column for each objective."""
        volumes = np.ones(1)
        for (edges, places), mean, deviation in zip(
            self._edges, means.T, deviations.T, strict=True
        ):
            z = np.maximum((edges[:, None] - mean) / deviation, -40)
            gains = deviation * (z * ndtr(z) + np.exp(-z * z / 2 - _LOG_ROOT))
            volumes = volumes * (gains[places[1]] - gains[places[0]])
        return np.asarray(np.sum(volumes, axis=0))
