"""The mean, and how its moves and its samples' radius adapt.

Lengths are for one gene, in units of that gene's scale.
"""

import math

import numpy as np

from gamete.algorithms.gradient_es.coordinates import Coordinates
from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.records import Record, record

#: The share of samples that should beat the mean: Rechenberg's one-fifth rule.
SUCCESS = 0.2
#: The share of the samples' variance that may be noise.
NOISE = 0.07
#: An estimate moves the mean at once by half, and by the rest over the next generations.
_AT_ONCE = 0.5
#: The rate is right if the best point on the estimate's line is this many rates from the old mean.
#: Noise calls for a lower rate.
_BEST_POINT, _NOISY_BEST_POINT = 1.1, 1.4
#: A long-run average of the estimates adds speed along directions of low curvature.
_DRIFT_GAIN = 1.2
_DRIFT_MEMORY = 1.5  # In samples for each gene.
_SCALE_RATE = 0.1
_ADAPTATION = 0.15
_SMOOTHING = 0.2
_FIRST_SIGMA = 0.3


@record
class StepState(Record):
    generation: int
    sigma: float  # The radius of the samples.
    rate: float  # The length of a move.
    streak: int  # Times in a row that the rate has risen, or if negative, fallen.
    success: float
    noise: float


class GradientStrategy:
    """The state of the search.

    Attributes:
        downhill: The last estimate of the way down, with a mean square of 1.
    """

    def __init__(self, context: Context, coordinates: Coordinates, start: Floats) -> None:
        low, high, margin, self._unit = coordinates[:4]
        self._lowest, self._highest = low - margin, high + margin
        free = self._unit > 0
        self._widest = float(np.min((high - low)[free] / self._unit[free] / 2, initial=1e12))
        self._start, self.mean, self._previous, self.scales, self._log_scales = (
            context.array(name, len(start))
            for name in ("start", "mean", "previous mean", "scales", "log scales")
        )
        self.downhill, self._momentum, self._drift, self._path = (
            context.array(name, len(start)) for name in ("downhill", "momentum", "drift", "path")
        )
        self.steps = context.record("steps", StepState())
        self._start[:] = start
        self._begin(start)

    def _begin(self, start: Floats) -> None:
        steps = self.steps
        steps.sigma, steps.rate, steps.success = _FIRST_SIGMA, _FIRST_SIGMA / 2, SUCCESS
        steps.streak = steps.noise = self._log_scales[:] = self._drift[:] = self._path[:] = 0
        self.scales[:] = self._unit
        self.jump(start)

    def restart(self, normal: Floats) -> None:
        """Begin again, a random step of the first size from the first start."""
        start = self._start + _FIRST_SIGMA * self._unit * normal
        self._begin(start.clip(self._lowest, self._highest))

    @property
    def mirrors(self) -> bool:
        """Whether curvature outweighs the slope at this radius, so that pairs must cancel it."""
        return self.steps.success < SUCCESS / 3

    def probes(self) -> tuple[Floats, Floats]:
        """Two points on the last move's line. They tie if that move had the right length."""
        steps = self.steps
        best_point = _NOISY_BEST_POINT if steps.noise > NOISE / 3 else _BEST_POINT
        middle, reach = (best_point - _AT_ONCE) * steps.rate, max(steps.sigma, steps.rate / 2)
        line = self.scales * self.downhill
        return self.mean + (middle - reach) * line, self.mean + (middle + reach) * line

    def adapt_rate(self, further: int) -> None:
        """`further` is 1 if the further probe won, and -1 if the nearer one did."""
        steps = self.steps
        steps.streak = further + (steps.streak if steps.streak * further > 0 else 0)
        # A long streak means that the rate is far off, as it may be at the start.
        steps.rate *= math.exp(_ADAPTATION * further * min(max(abs(steps.streak) - 8, 1), 2))

    def observe_noise(self, share: float) -> None:
        self.steps.noise += _SMOOTHING * (min(share, 2) - self.steps.noise)

    def adapt_sigma(self, success: float) -> None:
        """Follow the one-fifth rule, but keep the samples' differences above the noise."""
        steps = self.steps
        steps.success += _SMOOTHING * (success - steps.success)
        change = min(success / SUCCESS - 1, 2)
        if steps.noise > NOISE / 3:
            # Samples much wider than the way so far would blur what the search has found.
            way = (self.mean - self._start) / np.maximum(self.scales, 1e-300)
            widens = steps.noise > NOISE and 4 * steps.sigma**2 < 4 + np.mean(way * way)
            change = max(change, 2 if widens else -0.3)
        self.resize(math.exp(_ADAPTATION * change), 1)

    def resize(self, sigma_factor: float, rate_factor: float) -> None:
        steps = self.steps
        steps.sigma = min(steps.sigma * sigma_factor, self._widest)
        steps.rate = min(max(steps.rate * rate_factor, steps.sigma / 300), 2.5 * steps.sigma)

    def move(self, downhill: Floats, directions: float) -> None:
        """Move the mean along an estimate that was made from so many directions."""
        self.downhill[:] = downhill / math.sqrt(np.mean(downhill * downhill))
        share = min(directions / len(downhill), 1)
        self._momentum += _AT_ONCE * (self.downhill - self._momentum)
        self._drift += share / _DRIFT_MEMORY * (self.downhill - self._drift)
        self._previous[:] = self.mean
        self.mean += self.steps.rate * self.scales * (self._momentum + _DRIFT_GAIN * self._drift)
        np.clip(self.mean, self._lowest, self._highest, out=self.mean)
        self._adapt_scales(share)

    def _adapt_scales(self, share: float) -> None:
        """Lengthen the steps of genes that keep moving one way, and shorten those that swing."""
        agreement = np.clip(self.downhill * self._path, -4, 4)
        self._log_scales += _SCALE_RATE * math.sqrt(share) * agreement
        self._path *= 1 - share
        self._path += math.sqrt(share * (2 - share)) * self.downhill
        np.clip(self._log_scales - self._log_scales.mean(), -10, 10, out=self._log_scales)
        self.scales[:] = self._unit * np.exp(self._log_scales)

    def retreat(self) -> None:
        """Undo the last move, and take shorter steps."""
        self.jump(self._previous)
        self.resize(0.5, 0.5)

    def jump(self, point: Floats) -> None:
        self._previous[:] = self.mean[:] = point
        self.downhill[:] = self._momentum[:] = 0
