"""Bandits, which draw each of their arms in proportion to the square of its reward a try."""

from typing import NamedTuple

import numpy as np

from gamete.core.random import Stream
from gamete.core.state import Context
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import inline, routine

_WHEEL = 256
_TRIED, _EARNED = 0, 1
_PRIOR_REWARDS = 2  # Each arm starts with these at the mean rate, so that bad luck does not end it.
_ARMS, _TRIES = 0, 1


class Bandits(NamedTuple):
    """Each array has a row for each bandit.

    Attributes:
        wheels: Its arms, each as often as it is to be drawn, and at least once.
        counts: Its number of arms, and its tries so far.
        records: Each arm's recent tries and rewards.
    """

    wheels: Array
    counts: Ints
    records: Floats


def new_bandits(context: Context, arms: list[int]) -> Bandits:
    wheels = context.array("wheels", (len(arms), _WHEEL), np.uint8)
    counts = context.array("counts", (len(arms), 2), np.int64)
    wheels[:], counts[:, _ARMS] = np.arange(_WHEEL) % np.array(arms)[:, None], arms
    return Bandits(wheels, counts, context.array("records", (len(arms), 2, max(arms))))


@inline
def draw_arm(wheel: Array, stream: Stream) -> int:
    return int(wheel[stream & np.uint64(_WHEEL - 1)])


@inline
def pay(bandits: Bandits, bandit: int, arm: int, reward: float) -> None:
    """Credit a try, and now and then share out the wheel again."""
    own, counts = bandits.records[np.uint64(bandit)], bandits.counts[np.uint64(bandit)]
    own[_TRIED, np.uint64(arm)] += 1
    own[_EARNED, np.uint64(arm)] += reward
    counts[_TRIES] += 1
    if counts[_TRIES] & (15 if counts[_TRIES] < 256 else 127) == 0:
        # The longer the run, the longer the memory.
        fade = 1 - 1 / min(16 + counts[_TRIES] / 2048, 1000)
        _share_out(own[_TRIED], own[_EARNED], counts[_ARMS], fade, bandits.wheels[bandit])


@routine
def _share_out(tried: Floats, earned: Floats, arms: int, fade: float, wheel: Array) -> None:
    all_tried = all_earned = 1e-12
    for arm in range(arms):
        all_tried, all_earned = all_tried + tried[arm], all_earned + earned[arm]
    prior = _PRIOR_REWARDS * all_tried / (all_earned + 1)
    prior_earned, total = prior * all_earned / all_tried, 0.0
    for arm in range(arms):
        total += ((earned[arm] + prior_earned) / (tried[arm] + prior)) ** 2
    share, start = 0.0, 0
    for arm in range(arms):
        share += ((earned[arm] + prior_earned) / (tried[arm] + prior)) ** 2 / total
        stop = _WHEEL if arm == arms - 1 else arm + 1 + int(share * (_WHEEL - arms))
        for place in range(start, stop):
            wheel[np.uint64(place)] = arm
        start, tried[arm], earned[arm] = stop, tried[arm] * fade, earned[arm] * fade
