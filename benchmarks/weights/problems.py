"""Each problem takes a generator, and gives a `Weights`. Its least value is 0, or near it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numba
import numpy as np
from scipy import fft
from sklearn import datasets


@dataclass(frozen=True)
class Weights:
    """`measured` is what a method sees, where that differs from the `loss` that judges it."""

    loss: Callable
    guess: np.ndarray
    measured: Callable | None = None


def _network(sizes, activation):
    """The number of weights, and a function of them and the inputs."""

    def outputs(weights, signal):
        for layer, (inputs, units) in enumerate(pairwise(sizes)):
            matrix, weights = weights[: inputs * units], weights[inputs * units :]
            signal = activation(signal) if layer else signal
            signal = signal @ matrix.reshape(inputs, units) + weights[:units]
            weights = weights[units:]
        return signal

    return sum((inputs + 1) * units for inputs, units in pairwise(sizes)), outputs


def _relu(signal):
    return np.maximum(signal, 0)


def _classifier(rng, inputs, labels, hidden, activation, minibatch=None):
    count, outputs = _network([inputs.shape[1], *hidden, labels.max() + 1], activation)
    inputs, places = inputs.astype(np.float32), np.arange(len(labels))

    def loss(weights, rows=slice(None)):
        logits = outputs(weights.astype(np.float32), inputs[rows]).T.astype(float, order="C")
        logits -= logits.max(axis=0)
        right = logits[labels[rows], places[: logits.shape[1]]]
        return (np.log(np.exp(logits).sum(axis=0)) - right).mean()

    def sampled(weights):
        return loss(weights, rng.integers(len(labels), size=minibatch))

    return Weights(loss, rng.normal(0, 0.1, count), sampled if minibatch else None)


def _digits(count):
    images, labels = datasets.load_digits(return_X_y=True)
    return images[:count] / 16, labels[:count]


def digits(rng):
    """A 64-16-10 tanh network, by cross-entropy on 400 images: 1,210 weights."""
    return _classifier(rng, *_digits(400), [16], np.tanh)


def minibatches(rng):
    """The same, but each call sees 100 random images."""
    return _classifier(rng, *_digits(400), [16], np.tanh, 100)


def _bowl(rng, curvatures, turned):
    centre = rng.normal(0, 0.5, len(curvatures))
    signs, curvatures = rng.choice([-1, 1], len(centre)), curvatures / curvatures.sum()

    def loss(x):
        offset = fft.dct(signs * (x - centre), norm="ortho") if turned else x - centre
        return offset**2 @ curvatures

    return Weights(loss, rng.normal(0, 0.1, len(centre)))


def sphere(rng, genes=1000):
    return _bowl(rng, np.ones(genes), turned=False)


def ellipsoid(rng, genes=1000):
    """Curvatures that span four powers of ten, along the genes."""
    return _bowl(rng, rng.permutation(np.logspace(0, 4, genes)), turned=False)


def spectrum(rng, genes=1000):
    """Curvatures that fall as 1/k, along directions that mix all the genes."""
    return _bowl(rng, 1 / np.arange(1, genes + 1), turned=True)


def noisy_sphere(rng, genes=1000):
    """With noise of 1% of the first value."""
    bowl = sphere(rng, genes)
    return Weights(bowl.loss, bowl.guess, lambda x: bowl.loss(x) + 0.0026 * rng.normal())


def rastrigin(rng, genes=1000):
    centre = rng.normal(0, 2, genes)

    def loss(x):
        return np.mean((x - centre) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - centre)))

    return Weights(loss, rng.normal(0, 1, genes))


def tumours(rng):
    """A 30-32-16-2 ReLU network on 300 of the Wisconsin breast cancer cases: 1,554 weights."""
    inputs, labels = datasets.load_breast_cancer(return_X_y=True)
    inputs = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    return _classifier(rng, inputs[:300], labels[:300], [32, 16], _relu)


def autoencoder(rng):
    """A 64-12-64 tanh network, by its squared error on 100 images: 1,612 weights."""
    (count, outputs), images = _network([64, 12, 64], np.tanh), _digits(100)[0]
    return Weights(lambda x: np.mean((outputs(x, images) - images) ** 2), rng.normal(0, 0.1, count))


def surface(rng):
    """A 2-32-32-1 ReLU network that fits a wavy surface at 100 points: 1,185 weights."""
    (count, outputs), points = _network([2, 32, 32, 1], _relu), rng.uniform(-1, 1, (100, 2))
    heights = np.sin(3 * points[:, :1]) * np.cos(2 * points[:, 1:])
    return Weights(
        lambda x: np.mean((outputs(x, points) - heights) ** 2), rng.normal(0, 0.1, count)
    )


@numba.njit(fastmath=True)
def _swing(weights):
    layer, cost = weights.reshape(6, -1), 0.0
    for angle in (3.0, -2.0, 0.3):
        speed = 0.0
        for _ in range(80):
            across, up, torque = math.sin(angle), math.cos(angle), 0.0
            for unit in range(layer.shape[1]):
                drive = layer[0, unit] * across + layer[1, unit] * up + layer[2, unit] * speed / 4
                drive += layer[3, unit]
                torque += layer[4, unit] * max(drive, 0.0) + layer[5, unit] * min(drive, 0.0)
            speed = min(max(speed + 0.05 * (15 * across + 6 * math.tanh(torque)), -8.0), 8.0)
            angle += 0.05 * speed
            cost += 1 - math.cos(angle) + 0.02 * speed**2
    return cost / 240


def pendulum(rng):
    """A policy of 1,200 weights that swings a weak pendulum up from three angles, and holds it."""
    return Weights(_swing, rng.normal(0, 0.1, 1200))


@numba.njit(fastmath=True)
def _drive(weights):
    layer, cost = weights.reshape(7, -1), 0.0
    for goal in range(6):
        across, along, heading, speed = 2 * math.cos(goal + 0.3), 2 * math.sin(goal + 0.3), 0.0, 0.0
        for _ in range(30):
            forward, sideways, push, steer = math.cos(heading), math.sin(heading), 0.0, 0.0
            ahead, left = -across * forward - along * sideways, across * sideways - along * forward
            for unit in range(layer.shape[1]):
                drive = layer[0, unit] * ahead + layer[1, unit] * left + layer[2, unit] * speed
                drive += layer[3, unit] * math.sqrt(ahead**2 + left**2) + layer[4, unit]
                push += layer[5, unit] * max(drive, 0.0)
                steer += layer[6, unit] * max(drive, 0.0)
            speed += 0.2 * (2 * math.tanh(push) - speed)
            heading += 0.2 * speed * math.tanh(steer)
            across, along = across + 0.2 * speed * forward, along + 0.2 * speed * sideways
        cost += across**2 + along**2 + speed**2
    return cost / 6


def parking(rng):
    """A policy of 1,050 weights that drives a car to a spot from six places, and stops there."""
    return Weights(_drive, rng.normal(0, 0.1, 1050))


def rosenbrock(rng, genes=1000):
    def loss(x):
        return np.mean(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)

    return Weights(loss, rng.normal(0, 0.5, genes))


def turned_ellipsoid(rng, genes=1000):
    """Curvatures that span six powers of ten, along directions that mix all the genes."""
    return _bowl(rng, np.logspace(0, 6, genes), turned=True)


def noisy_spectrum(rng, genes=1000):
    """`spectrum`, with noise of 3% of each value."""
    bowl = spectrum(rng, genes)
    return Weights(bowl.loss, bowl.guess, lambda x: bowl.loss(x) * (1 + 0.03 * rng.normal()))


def wide_layer(rng):
    """A linear classifier of 20 cases with 10,000 inputs: 100,010 weights."""
    return _classifier(rng, rng.normal(0, 0.1, (20, 10_000)), np.arange(20) % 10, [], None)


TUNED = digits, minibatches, sphere, ellipsoid, spectrum, noisy_sphere, rastrigin, pendulum
HELD_OUT = (
    *(tumours, autoencoder, surface, parking),
    *(rosenbrock, turned_ellipsoid, noisy_spectrum, wide_layer),
)
