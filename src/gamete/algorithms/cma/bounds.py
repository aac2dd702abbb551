"""Folding the whole line into the unit interval, so that CMA-ES never meets a bound.

Well inside it is the identity. Near each end it is a parabola, which makes an optimum on a bound a
smooth minimum, and beyond that it is mirrored.
"""

import math

import numpy as np

from gamete.jit.kernels import inline

_MARGIN = 0.02
_PERIOD = 2 + 4 * _MARGIN


@inline
def fold(x: float) -> float:
    # There is no branch and no call here, so that a loop over it vectorises.
    along = abs(x + _MARGIN - _PERIOD * np.rint((x + _MARGIN) * (1 / _PERIOD)))
    from_end = min(along, _PERIOD / 2 - along)
    inward = from_end - _MARGIN if from_end > 2 * _MARGIN else from_end**2 * (0.25 / _MARGIN)
    folded = inward if from_end == along else 1 - inward
    return float(x if (x >= _MARGIN) & (x <= 1 - _MARGIN) else folded)


@inline
def unfold(u: float) -> float:
    inward = min(u, 1 - u)
    if inward >= _MARGIN:
        return u
    from_end = math.sqrt(4 * _MARGIN * inward) - _MARGIN
    return from_end if u < 0.5 else 1 - from_end
