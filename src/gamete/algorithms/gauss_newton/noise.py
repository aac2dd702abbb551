"""Measuring the noise or rounding of residuals, whether or not the run was told of it."""

import math

import numpy as np

from gamete.algorithms.gauss_newton.probes import LONGEST_PROBE, USUAL_PROBE
from gamete.jit.arrays import Floats
from gamete.jit.records import Record, record


@record
class Noise(Record):
    """What one descent knows of it."""

    level: float  # The length of the noise in a vector of residuals.
    probe: float  # The length of probe that suits it.
    curvature: float  # What bends the residuals over a unit step; 0 until a model has told.
    is_wanted: int  # The next round is to measure it.
    is_measured: int  # In this cycle.
    arrived: int  # The points of that round that did not fail.

    @property
    def is_large(self) -> bool:
        return self.probe > USUAL_PROBE

    def measure(self, residuals: Floats, slope: float) -> None:
        """From three evenly spaced points, so close that only noise bends their values."""
        self.level = math.sqrt(np.square(np.diff(residuals, 2, axis=0)).sum() / 6)
        # A longer probe loses more to curvature, and a shorter one to noise.
        self.probe = min(2 * math.sqrt(self.level / slope), LONGEST_PROBE)

    def resolution(self, total: float, count: int) -> float:
        """The least change in a sum of so many squares that stands out from the noise."""
        return 3 * self.level * (math.sqrt(total) + self.level) / math.sqrt(count)
