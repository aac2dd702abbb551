"""Models to fit. A case draws a model's noisy data and a guess.

TUNED has forms from the collection of Moré, Garbow and Hillstrom, and five common fits. No setting
was chosen on HELD_OUT: forms from NIST's regression sets, differential equations, and peaks.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numba
import numpy as np
from numpy import cos, exp, pi, sin


@dataclass(frozen=True)
class Fit:
    """`optimum` made the data, so the best fit is near it."""

    residuals: Callable
    low: np.ndarray
    high: np.ndarray
    optimum: np.ndarray
    guess: np.ndarray | None
    diff_step: float | None = None  # For SciPy, whose default suits exact residuals alone.


def curve(model, times, truth, noise=0.01, off=0.4, bounds=None):
    """Each parameter lies between 0 and about five times its true value, unless `bounds` is given.

    `off` is the spread of the logarithm of the guess, about the truth.
    """
    truth = np.array(truth, float)

    def make(rng):
        clean = np.ravel(model(times, *truth))
        sigma = noise * clean.std()
        data = clean + sigma * rng.normal(size=len(clean))
        ends = bounds or np.sort([0 * truth, truth * rng.uniform(3, 7, len(truth))], axis=0)
        low, high = np.array(ends, float)
        guess = truth * exp(np.multiply(off, rng.normal(size=len(truth))))
        guess = guess.clip(low + (high - low) / 100, high - (high - low) / 100)
        return Fit(lambda x: (np.ravel(model(times, *x)) - data) / sigma, low, high, truth, guess)

    return make


def system(residuals, start, optimum, reach=20):
    def make(rng):
        guess = np.array(start) + 0.2 * rng.normal(size=len(start))
        high = np.full(len(start), float(reach))
        return Fit(lambda x: np.hstack(residuals(x)), -high, high, np.array(optimum, float), guess)

    return make


def _bell(t, height, place, width):
    return height * exp(-(((t - place) / (width + 1e-300)) ** 2))


def _bells(t, *x):
    return sum(_bell(t, *x[at : at + 3]) for at in range(0, len(x), 3))


def _decays(t, *x):
    return sum(x[at] * exp(-x[at + 1] * t) for at in range(0, len(x), 2))


def _helix(x):
    turn = np.arctan2(x[1], x[0]) / (2 * pi)
    return 10 * (x[2] - 10 * (turn + (turn < -0.25))), 10 * (np.hypot(*x[:2]) - 1), x[2]


def _powell(x):
    a, b, c, d = x
    return a + 10 * b, 5**0.5 * (c - d), (b - 2 * c) ** 2, 10**0.5 * (a - d) ** 2


def _brown_dennis(x):
    t = np.arange(1, 21) / 5
    return [(x[0] + t * x[1] - exp(t)) ** 2 + (x[2] + x[3] * sin(t) - cos(t)) ** 2]


def _watson(x):
    powers = (np.arange(1, 30)[:, None] / 29) ** np.arange(len(x))
    slope = powers[:, :-1] @ (np.arange(1, len(x)) * x[1:])
    return slope - (powers @ x) ** 2 - 1, x[0], x[1] - x[0] ** 2 - 1


def _tridiagonal(x):
    return [(3 - 2 * x) * x - np.append(0, x[:-1]) - 2 * np.append(x[1:], 0) + 1]


def _flow(rates, start, span, steps=20):
    """A model that integrates rates(state, x) by the midpoint rule, four steps to an output."""
    rates = numba.njit(rates, error_model="numpy")

    @numba.njit(error_model="numpy")
    def integrate(state, x):
        course, step = np.empty((steps, len(state))), span / steps / 4
        for index in range(4 * steps):
            state = state + step * np.array(rates(state + step / 2 * np.array(rates(state, x)), x))
            course[index // 4] = state
        return course

    return lambda _, *x: integrate(np.array(start, float), np.array(x))


def _chain(y, k):
    return -k[0] * y[0] + k[1] * y[1], k[0] * y[0] - (k[1] + k[2] + k[3] * y[1]) * y[1], k[2] * y[1]


def _predators(y, k):
    return k[0] * y[0] - k[1] * y[0] * y[1], k[2] * y[0] * y[1] - k[3] * y[1]


def _enzymes(y, k):
    first, second = k[0] * y[0] / (k[1] + y[0]), k[2] * y[1] / (k[3] + y[1])
    back = k[4] * y[2]
    return (
        k[5] / (1 + k[6] * y[2]) - first,
        first - second + back - k[7] * y[1],
        second - back - k[8] * y[2],
    )


def _outbreak(y, k):
    caught = k[0] * y[0] * y[2]
    return k[3] * (1 - y[0] - y[1] - y[2]) - caught, caught - k[1] * y[1], k[1] * y[1] - k[2] * y[2]


def _neuron(y, k):
    return k[2] * (y[0] - y[0] ** 3 / 3 + y[1]), -(y[0] - k[0] + k[1] * y[1]) / k[2]


def _rational(t, *x):
    return np.polyval(x[3::-1], t) / np.polyval([*x[:3:-1], 1], t)


def _seasons(t, level, *x):
    angles = 2 * pi * t / np.array([[12], [x[0] + 1e-9], [x[1] + 1e-9]])
    return level + np.array(x[2:5]) @ cos(angles) + np.array(x[5:]) @ sin(angles)


def _lines(t, level, *x):
    heights, places, widths = np.reshape(x, (3, -1, 1))
    return level + (heights * widths**2 / (widths**2 + (t - places) ** 2 + 1e-300)).sum(axis=0)


T = np.linspace(0, 1, 60)
TUNED = {
    "rosenbrock": system(lambda x: (10 * (x[1] - x[0] ** 2), 1 - x[0]), [-1.2, 1], [1, 1]),
    "chained": system(lambda x: (10 * (x[1:] - x[:-1] ** 2), 1 - x[:-1]), [0.3] * 8, [1] * 8),
    "helix": system(_helix, [-1, 0, 0], [1, 0, 0]),
    "powell": system(_powell, [3, -1, 0, 1], [0] * 4),
    "brown_dennis": system(_brown_dennis, [25, 5, -5, -1], [-11.6, 13.2, -0.4, 0.24], 50),
    "watson": system(_watson, [0] * 6, [0, 1, -0.2, 1.3, -1.5, 1]),
    "tridiagonal": system(_tridiagonal, [-1] * 20, [-0.7] * 20, 3),
    "bard": curve(
        lambda t, a, b, c: a + t / (b * (16 - t) + c * np.minimum(t, 16 - t)),
        *(1 + 14 * T, [0.08, 1.1, 2.3]),
    ),
    "kowalik": curve(
        lambda t, a, b, c, d: a * t * (t + b) / (t * (t + c) + d),
        *(4 / 64**T, [0.19, 0.19, 0.12, 0.14]),
    ),
    "meyer": curve(
        lambda t, a, b, c: a * exp(b / (t + c)), 50 + 75 * T, [0.0056, 6181, 345], 1e-3, 0.15
    ),
    "osborne": curve(lambda t, a, *x: a + _decays(t, *x), 320 * T, [0.38, 1.9, 0.013, -1.5, 0.022]),
    "osborne_2": curve(
        lambda t, a, b, *x: a * exp(-b * t) + _bells(t, *x),
        *(6.4 * T, [1.3, 0.75, 0.43, 2.4, 1.05, 0.63, 4.6, 0.85, 0.6, 5.7, 0.45]),
        off=[0.3, 0.3, *[0.3, 0.05, 0.3] * 3],
        bounds=([0] * 11, [4, 4, *[2, 6.4, 2] * 3]),
    ),
    "wave": curve(
        lambda t, a, b, c, d: a * exp(-b * t) * sin(c * t + d),
        *(10 * T, [2.5, 0.3, 4.1, 0.7], 0.05, [0.4, 0.4, 0.05, 0.4]),
        bounds=([0, 0, 0, -pi], [10, 5, 15, pi]),
    ),
    "chord": curve(
        lambda t, *x: sum(x[at] * sin(x[at + 1] * t + x[at + 2]) for at in (0, 3)),
        *(10 * T, [2, 3.3, 0.7, 1.1, 8.2, 2], 0.05, [0.4, 0.03, 0.3] * 2),
        bounds=([0] * 6, [5, 15, 2 * pi] * 2),
    ),
    "bells": curve(
        *(_bells, 10 * T, [3, 2, 0.4, 1.5, 5.5, 0.7, 2.2, 7, 0.35], 0.05, [0.4, 0.04, 0.4] * 3),
        bounds=([0, 0, 0.05] * 3, [10, 10, 3] * 3),
    ),
    "dose": curve(
        lambda t, a, b, c, d: a + b / (1 + (c / t) ** d), 1e-9 * 1e5**T, [20, 900, 3e-7, 1.4], 0.03
    ),
    "reactions": curve(_flow(_chain, [1, 0, 0], 8), None, [0.9, 0.3, 0.4, 0.7], 0.03, 0.7),
}
HELD_OUT = {
    "misra": curve(lambda t, a, b: a * (1 - exp(-b * t)), 80 + 700 * T, [239, 5.5e-4]),
    "chwirut": curve(lambda t, a, b, c: exp(-a * t) / (b + c * t), 0.5 + 5 * T, [0.19, 6e-3, 0.01]),
    "lanczos": curve(_decays, 1.15 * T, [0.095, 1, 0.86, 3, 1.56, 5], 1e-5),
    "gauss": curve(
        lambda t, a, b, *x: a * exp(-b * t) + _bells(t, *x),
        *(250 * T, [99, 0.011, 101, 107, 23, 72, 153, 19], 0.05),
        off=[0.3, 0.3, *[0.3, 0.05, 0.3] * 2],
        bounds=([0] * 8, [300, 0.1, *[300, 250, 60] * 2]),
    ),
    "thurber": curve(_rational, 5 * T - 3, [1288, 1491, 583, 75, 0.97, 0.4, 0.05], 0.02, 0.1),
    "rat": curve(
        lambda t, a, b, c, d: a / (1 + exp(b - c * t)) ** (1 / d), 15 * T, [700, 5.3, 0.76, 1.3]
    ),
    "bennett": curve(
        lambda t, a, b, c: a * (b + t) ** (-1 / c), 7 + 6 * T, [-2523, 46.7, 0.93], 1e-3, 0.15
    ),
    "seasons": curve(
        *(_seasons, np.arange(168.0), [10.5, 44.3, 26.9, 3.1, -1.6, 0.2, 0.5, 0.5, 1.5], 0.3),
        off=[0.3, 0.04, 0.04, *[0.4] * 6],
        bounds=([0, 15, 15, *[-5] * 6], [20, 60, 60, *[5] * 6]),
    ),
    "predators": curve(_flow(_predators, [2, 1], 10), None, [1.1, 0.6, 0.4, 0.9], 0.05, 0.2),
    "enzymes": curve(
        _flow(_enzymes, [4, 0, 0], 15, 30), None, [1.5, 1, 1, 0.6, 0.2, 0.8, 2, 0.1, 0.3], 0.02
    ),
    "outbreak": curve(_flow(_outbreak, [0.99, 0.01, 0], 60), None, [0.8, 0.3, 0.15, 0.02], 0.03),
    "neuron": curve(_flow(_neuron, [-1, 1], 15, 50), None, [0.2, 0.2, 3], 0.1),
    "lines": curve(
        *(_lines, np.linspace(400, 700, 150)),
        [0.3, 2, 3.5, 1.2, 2.6, 450, 510, 560, 640, 9, 14, 7, 18],
        noise=0.03,
        off=[0.4] * 5 + [0.01] * 4 + [0.4] * 4,
        bounds=([0] * 5 + [400] * 4 + [1] * 4, [2] + [6] * 4 + [700] * 4 + [50] * 4),
    ),
}
