"""Slopes, curvatures and noise from finite differences.

The steps are conjugate under the model's Hessian, and each raises the model by the same amount.
So noise spoils every direction equally little, however the genes are scaled or coupled.
"""

import math

import numpy as np

from gamete.jit.arrays import Bools, Floats

#: Points on a short line. Their fourth differences are noise alone (Moré and Wild, 2011).
NOISE_POINTS = 5
_NOISE_SPACING = 0.02  # Of a step.
_LONGEST = 0.1  # Of the box's width.


def conjugate_steps(
    point: Floats, hessian: Floats, movable: Bools, rise: float, lengths: tuple[float, float]
) -> Floats:
    """A row for each movable axis. An axis near a bound gets a step of its own, inward.

    Args:
        rise: How much the model's curvature should add over a step.
        lengths: The least and the most that a step may move its furthest axis.
    """
    steps = _steps_within(hessian, movable, rise, lengths)
    near_bound = np.abs(steps).max(axis=0) > np.minimum(point, 1 - point)
    if not near_bound.any():
        return steps
    inner = _steps_within(hessian, movable & ~near_bound, rise, lengths)
    inward = _limited(np.sqrt(2 * rise / np.diag(hessian)), lengths) * np.where(point > 0.5, -1, 1)
    return np.vstack([inner, np.diag(inward)[near_bound]])


def _steps_within(
    hessian: Floats, axes: Bools, rise: float, lengths: tuple[float, float]
) -> Floats:
    steps = np.zeros((axes.sum(), len(axes)))
    block = hessian[axes][:, axes]
    try:
        steps[:, axes] = np.linalg.inv(np.linalg.cholesky(block))
    except np.linalg.LinAlgError:
        steps[:, axes] = np.diag(np.abs(np.diag(block)) ** -0.5)
    reach = np.abs(steps).max(axis=1, keepdims=True)
    return np.asarray(steps * (_limited(math.sqrt(2 * rise) * reach, lengths) / reach))


def _limited(reach: Floats, lengths: tuple[float, float]) -> Floats:
    return np.asarray(np.fmin(np.fmax(reach, lengths[0]), min(lengths[1], _LONGEST)))


def central_points(point: Floats, steps: Floats) -> Floats:
    """Each step; each step back, or where the box ends twice forward; and the points for noise."""
    second = _second_offsets(point, steps)[:, None] * steps
    line = np.arange(1, NOISE_POINTS + 1)[:, None] * _NOISE_SPACING * steps.sum(axis=0)
    return np.asarray(point + np.vstack([steps, second, line / math.sqrt(len(steps))])).clip(0, 1)


def _second_offsets(point: Floats, steps: Floats) -> Floats:
    return np.where((np.abs(point - steps - 0.5) <= 0.5).all(axis=1), -1.0, 2.0)


def read_central(point: Floats, steps: Floats, changes: Floats) -> tuple[Floats, Floats, Floats]:
    """From the outputs' changes at `central_points`: slopes and curvatures by step, and noise.

    Where one of a step's two points failed, the other gives the slope, and the curvature is NaN.
    """
    count, offsets = len(steps), _second_offsets(point, steps)[:, None]
    first, second = changes[:count], changes[count : 2 * count] / offsets
    curvatures = 2 * (second - first) / (offsets - 1)
    one_sided = np.where(np.isfinite(first), first, np.where(np.isfinite(second), second, 0))
    slopes = np.where(np.isfinite(curvatures), first - curvatures / 2, one_sided)
    return slopes, curvatures, _noise(changes)


def _noise(changes: Floats) -> Floats:
    line = np.vstack([np.zeros(changes.shape[1]), changes[-NOISE_POINTS:]])
    scatter = np.sqrt((np.diff(line, 4, axis=0) ** 2).mean(axis=0) / 70)
    # Equal neighbours show rounding, whose unit is at most the least gap between any two values.
    gaps = np.diff(np.sort(changes, axis=0), axis=0)
    unit = np.where(gaps > 0, gaps, np.inf).min(axis=0)
    is_rounded = (np.diff(line, axis=0) == 0).any(axis=0)
    noise = np.where(is_rounded, unit / 2, scatter)
    return np.where(np.isfinite(noise), noise, 0.0)
