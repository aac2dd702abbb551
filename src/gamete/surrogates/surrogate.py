"""What every model provides. It is fitted when it is made, and nothing in it is a run's state."""

from typing import Protocol

import numpy as np

from gamete.jit.arrays import Floats

_STEP = 1e-3  # As a share of each direction's length.


class Surrogate(Protocol):
    def predict(self, points: Floats) -> Floats:
        """For each row of `points`, the expected value, or a row of them for several outputs."""


def with_slopes(model: Surrogate, point: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """The prediction at a point, and for each output its slopes along the rows of `directions`."""
    steps = _STEP * directions
    values = model.predict(point + np.concatenate([0 * steps[:1], steps, -steps]))
    ahead, behind = values[1 : 1 + len(steps)], values[1 + len(steps) :]
    return values[0], (ahead - behind).T / (2 * _STEP)
