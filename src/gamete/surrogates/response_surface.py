"""A full quadratic, fitted by least squares to many more points than it has terms."""

import numpy as np

from gamete.jit.arrays import Floats

#: The least curvature that is believed, as a share of the largest.
_FLATTEST = 0.1
#: How far the optimum may lie from the centre, in standard deviations of the points.
_REACH = 2.0


class ResponseSurface:
    """It works in coordinates in which the points spread evenly round `centre`."""

    def __init__(self, points: Floats, values: Floats, centre: Floats) -> None:
        offsets = points - centre
        variances, directions = np.linalg.eigh(offsets.T @ offsets / len(points))
        varies = variances > 1e-12 * variances[-1]
        widths, directions = np.sqrt(variances[varies]), directions[:, varies]
        self._centre, self._into, self._back = centre, directions / widths, directions * widths
        self._pairs = np.triu_indices(len(widths) + 1)
        self._weights = np.linalg.lstsq(self._terms(points), values)[0]

    def _terms(self, points: Floats) -> Floats:
        factors = np.column_stack([np.ones(len(points)), (points - self._centre) @ self._into])
        return np.asarray(factors[:, self._pairs[0]] * factors[:, self._pairs[1]])

    def predict(self, points: Floats) -> Floats:
        return np.asarray(self._terms(points) @ self._weights)

    def optimum(self) -> Floats:
        """The lowest point within reach and in the unit box, or the centre if that is no worse."""
        form = np.zeros((self._into.shape[1] + 1,) * 2)
        form[self._pairs] = self._weights
        curvatures, directions = np.linalg.eigh(form[1:, 1:] + form[1:, 1:].T)
        least = _FLATTEST * np.abs(curvatures).max(initial=1e-300)
        step = -directions @ (directions.T @ form[0, 1:] / np.maximum(curvatures, least))
        step /= max(1.0, float(np.linalg.norm(step)) / _REACH)
        both = np.array([self._centre, (self._centre + self._back @ step).clip(0, 1)])
        return np.asarray(both[np.nanargmin(self.predict(both))])
