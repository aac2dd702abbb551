"""The evaluations round one point, from which a local model and a trust region are made."""

from typing import NamedTuple

import numpy as np

from gamete.algorithms.modelling.encoding import Encoding
from gamete.algorithms.modelling.models import Frame, Models
from gamete.algorithms.modelling.regions import TrustRegion
from gamete.jit.arrays import Floats, Ints

#: The squared distance that another option counts for.
_SWITCH = 0.1
#: The least ratio of two squared widths.
_FLATTEST = 1e-3
#: A neighbourhood reaches to where the values have risen by so many deviations of the noise.
_SIGNAL = 10.0
#: A trust region's half width and a frame's unit, against the spread of the points in them.
_RADIUS, _UNIT = 1.5, 3.5
_LEAST_SIZE, _A_AXIS, _A_PAIR = 8, 2, 0.5
_TOP = 2.5


class Neighbourhood(NamedTuple):
    """The nearest points, the coordinates in which to model them, and how far that is trusted."""

    rows: Ints
    frame: Frame
    region: TrustRegion


def neighbourhood(encoding: Encoding, models: Models, points: Floats, best: int) -> Neighbourhood:
    """That of one of the models' points, among `points`, which include the failures.

    It is stretched along the directions in which the good points lie, so it follows a valley. It
    shrinks as points gather, unless their values are lost in noise.
    """
    axes, centre = encoding.axes, models.points[best]
    size = int(_LEAST_SIZE + _A_AXIS * axes + _A_PAIR * axes**2)

    def distances(points: Floats, matrix: Floats) -> Floats:
        z = (points - centre)[:, :axes] @ matrix
        return np.asarray((z * z).sum(axis=1) + _SWITCH * (points != centre)[:, axes:].sum(axis=1))

    is_near = np.zeros(len(models.points), np.bool_)
    is_near[distances(models.points, np.eye(axes)).argsort()[: size * 3 // 2]] = True
    is_near[best], ranking = False, models.ranking()
    good = models.points[ranking[is_near[ranking]][: int(_TOP * axes) + 1]]
    directions, widths = _principal_axes((good - centre)[:, :axes])
    whitening = directions / widths

    order = distances(models.points, whitening).argsort()
    rise = np.maximum.accumulate(np.abs(models.fitted[order, 0] - models.fitted[best, 0]))
    in_noise = int(rise.searchsorted(_SIGNAL * models.processes[0].noise))
    modelled = order[: max(size, in_noise * 3 // 2)]
    reach = distances(models.points[modelled], whitening).max()
    rows = np.flatnonzero(distances(points, whitening) <= reach * (1 + 1e-9))

    def spread(rows: Ints) -> float:
        z = (models.points[rows] - centre)[:, :axes] @ whitening
        return float(np.sqrt((z * z).mean())) + 1e-12

    matrix = np.eye(encoding.size)
    matrix[:axes, :axes] = whitening / (_UNIT * spread(modelled))
    frame = Frame(np.where(encoding.categorical, 0, centre), matrix, encoding.categorical)
    radius = _RADIUS * spread(order[: max(axes + 2, in_noise)])
    return Neighbourhood(rows, frame, TrustRegion(centre, radius * (directions * widths).T))


def _principal_axes(offsets: Floats) -> tuple[Floats, Floats]:
    """The directions in which the offsets point, as columns, and widths of up to about 1."""
    offsets = offsets / (np.linalg.norm(offsets, axis=1, keepdims=True) + 1e-300)
    variances, directions = np.linalg.eigh(offsets.T @ offsets + 1e-9 * np.eye(offsets.shape[1]))
    return directions, np.sqrt(variances / variances[-1] + _FLATTEST)
