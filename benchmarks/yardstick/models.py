"""Models from science and engineering. They are held out: no setting was chosen on them.

A fit has data that its model made, so that its least value is 0.
"""

import numpy as np
from scipy import linalg, signal

from benchmarks.yardstick.problems import boxed

TIMES = np.linspace(0, 1, 60)


def _fit(model, low, high, truth, loss=np.square):
    data = model(np.array(truth, float))
    return boxed(lambda x: loss(model(x) - data).sum(), np.array(low), np.array(high), truth)


def spectrum():
    """Three overlapping peaks on a baseline: heights, places and widths."""

    def model(x):
        heights, places, widths = x[:9].reshape(3, 3, 1)
        return x[9] + (heights / (1 + ((TIMES - places) / widths) ** 2)).sum(axis=0)

    truth = [2, 3.5, 1.2, 0.25, 0.45, 0.8, 0.08, 0.12, 0.05, 0.4]
    return _fit(model, [0] * 6 + [0.01] * 3 + [0], [5] * 3 + [1] * 3 + [0.3] * 3 + [2], truth)


def ringing():
    """Two damped oscillations: amplitudes, dampings, frequencies and phases."""

    def model(x):
        amplitudes, dampings, frequencies, phases = x.reshape(4, 2, 1)
        waves = np.sin(frequencies * TIMES + phases)
        return (amplitudes * np.exp(-dampings * TIMES) * waves).sum(axis=0)

    truth = [2, 1.2, 1.5, 3, 11, 27, 0.6, -1]
    return _fit(model, [0] * 6 + [-4] * 2, [4, 4, 6, 6, 40, 40, 4, 4], truth)


def drug():
    """Five rates of a drug's flow among gut, blood and tissue, and a volume."""

    def model(x):
        uptake, out, back, cleared, lost, volume = x
        rates = [[-uptake - lost, 0, 0], [uptake, -out - cleared, back], [0, out, -back]]
        step, amounts = linalg.expm(0.4 * np.array(rates)), [np.array([50.0, 0, 0])]
        for _ in range(15):
            amounts.append(step @ amounts[-1])
        return (np.array(amounts) / [10, volume, 10]).ravel()

    return _fit(model, [0] * 5 + [1], [4] * 5 + [20], [1.3, 0.7, 0.35, 0.5, 0.2, 6])


def epidemic():
    """An outbreak whose contact rate falls on some day, fitted by absolute errors."""

    def model(x):
        early, late, day, onset, recovery, seeded = x.tolist()
        healthy, exposed, ill, course = 1.0, seeded / 1000, 0.0, []
        for today in range(60):
            contact = late + (early - late) / (1 + 1.5 ** min(max(today - day, -99), 99))
            caught, sick = min(contact * ill, 1) * healthy, min(onset, 1) * exposed
            healthy, exposed = healthy - caught, exposed + caught - sick
            ill += sick - min(recovery, 1) * ill
            course.append((sick, ill))
        return 10 * np.array(course)

    return _fit(model, [0] * 6, [2, 1, 60, 1, 1, 20], [0.9, 0.2, 22, 0.3, 0.15, 4], np.abs)


def impedance():
    """A cell's resistances and time constants, from its response at 60 frequencies."""
    omega = 1j * 10 ** (6 * TIMES - 3)

    def model(x):
        arcs = x[1:3, None] / (1 + (omega * 10 ** x[3:5, None]) ** x[5:7, None])
        return (x[0] + arcs.sum(axis=0)).view(float)

    truth = [0.8, 2.5, 4, -1.2, 1.1, 0.85, 0.7]
    return _fit(model, [0, 0, 0, -3, -3, 0.3, 0.3], [5, 10, 10, 3, 3, 1, 1], truth)


def digital_filter():
    """Nine coefficients of a recursive filter, by the worst error of its step response."""

    def model(x):
        return signal.lfilter(x[:5], [1, *x[5:]], np.ones(25))

    truth = [0.3, 0.5, -0.2, 0.4, 0.1, -0.6, 0.45, -0.2, 0.1]
    return _fit(model, [-1] * 9, [1] * 9, truth, lambda error: np.abs(error).max())


def arm():
    """The lengths and offsets of a robot's six links, from where its hand went in 12 poses."""
    poses = np.random.default_rng(0).uniform(-1, 1, (12, 6))

    def model(x):
        return (np.exp(1j * np.cumsum(poses + x[6:], axis=1)) @ x[:6]).view(float)

    truth = [1.2, 0.9, 1.5, 0.6, 0.8, 0.4, 0.3, -0.5, 0.2, 0.7, -0.4, 0.1]
    return _fit(model, [0] * 6 + [-2] * 6, [2] * 12, truth)


def sensors():
    """The places of seven sensors, from their distances to near neighbours and four beacons."""
    truth = np.random.default_rng(1).uniform(1, 9, 14)

    def distances(x):
        places = np.append(x[::2] + 1j * x[1::2], [0, 10, 10j, 10 + 10j])
        return np.abs(places[:7, None] - places)

    heard = distances(truth) < 6.5
    return _fit(lambda x: distances(x)[heard], [0] * 14, [10] * 14, truth)


def charges():
    """Six charges on a sphere. The least energy is the octahedron's."""
    pairs = np.triu_indices(6, 1)

    def energy(x):
        polar, around = x.reshape(2, 6)
        places = np.array([*np.sin(polar) * [np.cos(around), np.sin(around)], np.cos(polar)]).T
        return (1 / (np.linalg.norm(places[pairs[0]] - places[pairs[1]], axis=1) + 1e-12)).sum()

    tilt = np.arccos(3**-0.5)
    optimum = [*[tilt] * 3, *[np.pi - tilt] * 3, *(0.5 + np.array([0, 2, 4, 1, 3, 5]) * np.pi / 3)]
    return boxed(energy, 0, np.repeat([np.pi, 2 * np.pi], 6), optimum)


def regulator():
    """Eight feedback gains for two masses on springs, by their cost over 30 steps."""
    flow = np.array([[0, 0, 1, 0], [0, 0, 0, 1], [-2, 1, 0, 0], [1, -1, 0, 0]])
    plant, push = linalg.expm(0.3 * flow), 0.3 * np.eye(4)[:, 2:]
    final = linalg.solve_discrete_are(plant, push, np.eye(4), np.eye(2))
    best = np.linalg.solve(np.eye(2) + push.T @ final @ push, push.T @ final @ plant)

    def cost(x):
        gains, total = x.reshape(2, 4), final
        closed, stage = plant - push @ gains, np.eye(4) + gains.T @ gains
        for _ in range(30):
            total = stage + closed.T @ total @ closed
        return np.trace(total)

    return boxed(cost, -3, 3, best.ravel())


def classifier():
    """Fifteen weights of a logistic regression on correlated inputs, by cross-entropy."""
    rng = np.random.default_rng(2)
    inputs, truth = np.cumsum(rng.normal(size=(80, 15)), axis=1) / 3, rng.normal(size=15)
    labels = 1 / (1 + np.exp(-inputs @ truth))

    def loss(x):
        logits = inputs @ x
        return (np.logaddexp(0, logits) - labels * logits).sum()

    return boxed(loss, -5, 5, truth)


def coating():
    """The thicknesses of five optical layers, from their reflectance at 60 wavelengths."""
    waves, indices = 400 + 400 * TIMES, [1.52, 2.3, 1.38, 2.1, 1.46, 1.9, 1.0]

    def model(x):
        reflected = (indices[1] - indices[0]) / (indices[1] + indices[0])
        for thickness, inner, outer in zip(x, indices[1:], indices[2:], strict=False):
            face = (outer - inner) / (outer + inner)
            delayed = reflected * np.exp(-4j * np.pi * inner * thickness / waves)
            reflected = (face + delayed) / (1 + face * delayed)
        return 10 * np.abs(reflected) ** 2

    return _fit(model, [0] * 5, [200] * 5, [62, 118, 45, 150, 88])


MODELS = (
    *(spectrum, ringing, drug, epidemic, impedance, digital_filter),
    *(arm, sensors, charges, regulator, classifier, coating),
)


def models(case, genes=None):
    """The models in turn. Each has its own number of genes, from 5 to 15."""
    return MODELS[case % len(MODELS)]()
