"""What a Gaussian process believes of its hyperparameters before it has seen any data."""

import math

import numpy as np

from gamete.jit.arrays import Floats
from gamete.surrogates.warping import BENDS

#: The mean and the deviation of the logarithm of each hyperparameter that all genes share.
_ADDITIVE, _SHARPNESS, _QUADRATIC = (-1.0, 2.5), (1.0, 1.0), (-1.0, 4.0)
_UNTOLD_NOISE, _TOLD_NOISE = (-7.0, 5.5), (-4.0, 2.5)
_BOUNDS = (-12.0, 12.0), (-3.0, 5.0), (-14.0, 16.0), (-26.0, 6.0)
#: The sum over the genes of 1 / length scale², so that scales grow with the genes' number.
_ROUGHNESS = 12.0
#: The deviation of the logarithms of the genes' weights: of their mean, and of each from the mean.
_COMMON, _OWN = 1.5, 1.3


class Prior:
    """Normal beliefs about the logarithms of the hyperparameters, for points in a unit box.

    Args:
        noisy: The output is known to be noisy. Without that, noise is still found where it is.
        straightness: What each step of a warp's bend costs, in log likelihood.
    """

    def __init__(self, genes: int, *, noisy: bool, straightness: float = 0.0) -> None:
        shared = _ADDITIVE, _SHARPNESS, _QUADRATIC, _TOLD_NOISE if noisy else _UNTOLD_NOISE
        means, self._deviations = np.transpose(shared)
        self._genes = genes
        self.means = np.append(np.full(genes, math.log(_ROUGHNESS / genes)), means)
        self.bounds = [(-9.0, 9.0)] * genes + list(_BOUNDS)
        self.warp_penalties: Floats = straightness * BENDS

    def penalty(self, logs: Floats) -> tuple[float, Floats]:
        """The negative log density, and its gradient."""
        genes, offsets = self._genes, logs - self.means
        common, slopes = offsets[:genes].sum() / genes, np.empty_like(logs)
        slopes[:genes] = (offsets[:genes] - common) / _OWN**2 + common / (genes * _COMMON**2)
        slopes[genes:] = offsets[genes:] / self._deviations**2
        return float(slopes @ offsets / 2), slopes
