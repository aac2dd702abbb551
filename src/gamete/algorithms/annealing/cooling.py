"""The temperature.

A cycle of cooling aims at a share of uphill moves that are accepted, and that share falls
geometrically. Feedback steers the temperature to it, so the units of the cost do not matter.

A cost may change on two scales, as with a large penalty or a small term that breaks ties. So there
are two temperatures. The *fine* one counts every rise. The *coarse* one overlooks those that are
far below it, and does all its cooling early in the cycle. Until then the higher one applies.
"""

import math

from gamete.jit.kernels import inline
from gamete.jit.records import Record, record

#: The shares at the start and the end of a cycle of 200 evaluations a gene. A longer cycle can
#: afford to start hotter and end colder, by this power of its length.
_FIRST_SHARE, _LAST_SHARE, _USUAL_SWEEPS, _WIDENING = 0.04, 0.0007, 200, 0.3
_COARSE_PART = 0.3  # Of a cycle.
#: The feedback can move a temperature by so many powers of e in a cycle; and one move, by so much.
_REACH, _MOST_CHANGE = 100, 0.1


@record
class Cooling(Record):
    temperature: float  # 0 until the first uphill move.
    heat: float  # A factor on it, while the candidates are all known.
    draws: int  # How many moves a candidate is chosen from.
    fine: float
    fine_share: float
    coarse: float
    coarse_share: float  # 0 once the coarse temperature is not needed.
    gain: float
    mean_rise: float
    rises: int


@inline
def steer(
    cooling: Cooling, length: float, genes: float, fraction: float, has_feasible: bool
) -> None:
    """Set the temperature for a point of a cycle of `length` evaluations."""
    widening = (length / genes / _USUAL_SWEEPS) ** _WIDENING
    first = min(_FIRST_SHARE * widening, 0.3)
    fall = math.log(min(_LAST_SHARE / widening / first, 1.0))
    cooling.fine_share = cooling.coarse_share = first * math.exp(fall * fraction)
    if has_feasible:  # Until then the constraints' scale is the one that matters.
        part = fraction / _COARSE_PART
        cooling.coarse_share = first * math.exp(fall * part) if part < 1 else 0.0
    cooling.gain = _REACH / length
    cooling.temperature = max(cooling.fine, cooling.coarse if cooling.coarse_share else 0.0)


@inline
def observe(cooling: Cooling, rise: float, novelty: float) -> None:
    """Take in one move's change of energy. It counts as accepted only as far as it is new."""
    if not 0 < rise < math.inf:
        return
    cooling.rises += 1
    cooling.mean_rise += (rise - cooling.mean_rise) * max(1 / cooling.rises, 1 / 256)
    if cooling.rises == 1:
        cooling.fine = rise / 8
    ratio = rise / cooling.fine
    cooling.fine = _nudged(cooling, cooling.fine, novelty * _chance(ratio), cooling.fine_share)
    if cooling.rises < 32 or not cooling.coarse_share:
        cooling.coarse = cooling.mean_rise / 8
    else:
        ratio = rise / cooling.coarse
        accepted = novelty * _chance(ratio) * min(ratio, 1.0)
        cooling.coarse = _nudged(cooling, cooling.coarse, accepted, cooling.coarse_share)


@inline
def _nudged(cooling: Cooling, temperature: float, accepted: float, share: float) -> float:
    """The first rises count for more, so that a bad first guess is soon put right."""
    gain = max(min(cooling.gain, _MOST_CHANGE * share), min(2 / cooling.rises, 0.02))
    nudged = temperature * (1 + max(gain * (1 - accepted / share), -0.3))
    return min(max(nudged, 1e-300), cooling.mean_rise)


@inline
def _chance(ratio: float) -> float:
    return math.exp(-ratio) if ratio < 16 else 0.0
