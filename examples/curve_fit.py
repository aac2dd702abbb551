"""Fit a damped wave with no first guess. Its frequency has many false minima."""

import numpy as np

import gamete as gm

times = np.linspace(0, 10, 200)


def wave(amplitude, decay, frequency, phase):
    return amplitude * np.exp(-decay * times) * np.sin(frequency * times + phase)


measured = wave(2.5, 0.3, 4.1, 0.7) + np.random.default_rng(0).normal(0, 0.05, len(times))
space = {
    "amplitude": gm.Real(0, 10),
    "decay": gm.Real(1e-3, 10, log=True),
    "frequency": gm.Real(0, 20),
    "phase": gm.Real(-np.pi, np.pi),
}
print(gm.least_squares(lambda x: wave(**x) - measured, space, max_evals=500, seed=1))
