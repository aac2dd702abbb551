"""Problems of two to ten genes, for 30 to 120 evaluations, with their best known values."""

import math

import numpy as np

import gamete as gm
from benchmarks.mixed.design_tasks import DESIGN_TASKS
from benchmarks.mixed.problem import Problem
from benchmarks.mixed.tuned import TUNED
from benchmarks.mixed.tuning_tasks import TUNING_TASKS

_rng = np.random.default_rng(11)
_ROTATION = np.linalg.qr(_rng.normal(size=(6, 6)))[0]
_SHIFT = _rng.uniform(-1, 1, 10)
_TIMES = np.linspace(0.25, 8, 24)
_HARTMANN_DEPTHS = np.array([1.0, 1.2, 3.0, 3.2])
_HARTMANN_WIDTHS = np.array(
    [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
)
_HARTMANN_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


def _vector(x):
    return np.array(list(x.values()))


def _box(*bounds):
    return {f"x{axis}": gm.Real(*pair) for axis, pair in enumerate(bounds)}


def branin(x):
    a, b = _vector(x)
    valley = b - 5.1 * a**2 / (4 * math.pi**2) + 5 * a / math.pi - 6
    return (valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(a) + 10,)


def hartmann(x):
    distances = (_HARTMANN_WIDTHS * (_vector(x) - _HARTMANN_CENTRES) ** 2).sum(axis=1)
    return (-_HARTMANN_DEPTHS @ np.exp(-distances),)


def rosenbrock(x):
    v = _vector(x)
    return (np.sum(100 * (v[1:] - v[:-1] ** 2) ** 2 + (1 - v[:-1]) ** 2),)


def ackley(x):
    v = _vector(x) - 6 * _SHIFT[:5]
    bowl, ripples = math.sqrt(np.mean(v**2)), np.mean(np.cos(2 * math.pi * v))
    return (20 + math.e - 20 * math.exp(-0.2 * bowl) - math.exp(ripples),)


def ellipsoid(x):
    return (np.logspace(0, 3, 6) @ (_ROTATION @ (_vector(x) - 3 * _SHIFT[:6])) ** 2,)


def styblinski_tang(x):
    v = _vector(x)
    return (np.sum(v**4 - 16 * v**2 + 5 * v) / 2,)


def levy(x):
    w = 1 + (_vector(x) - 5 * _SHIFT[2:]) / 4
    middle = np.sum((w[:-1] - 1) ** 2 * (1 + 10 * np.sin(math.pi * w[:-1] + 1) ** 2))
    last = (w[-1] - 1) ** 2 * (1 + math.sin(2 * math.pi * w[-1]) ** 2)
    return (math.sin(math.pi * w[0]) ** 2 + middle + last,)


def process_yield(x):
    """Less a yield that peaks at 90, and is near 0 over much of the box."""
    heat, time = (x["celsius"] - 142) / 28, math.log(x["minutes"] / 35) / 0.9
    acid, dose = (x["ph"] - 5.2) / 2.2, (x["dose"] - 3.4) / 1.8
    return (-90 * math.exp(-(heat**2 + time**2 + heat * time + acid**2 + dose**2) / 2),)


def camel(x):
    a, b = _vector(x)
    return ((4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + 4 * (b**2 - 1) * b**2,)


def michalewicz(x):
    v = _vector(x)
    return (-np.sum(np.sin(v) * np.sin(np.arange(1, 5) * v**2 / math.pi) ** 20),)


def powers(x):
    """A sum of different powers along turned axes, with a sharp point at its optimum."""
    turned = np.abs(_ROTATION @ (_vector(x) - 3 * _SHIFT[4:]))
    return (math.sqrt(np.sum(turned ** np.linspace(2, 6, 6))),)


def _concentration(uptake, clearance, volume, lag):
    hours = np.maximum(_TIMES - lag, 0)
    rise_and_fall = np.exp(-clearance * hours) - np.exp(-uptake * hours)
    return 100 * uptake / (volume * (uptake - clearance or 1e-12)) * rise_and_fall


def dose_fit(x):
    """The squared error of a one-compartment model of a drug in the blood."""
    return (np.sum((_concentration(**x) - _concentration(1.7, 0.25, 14, 0.4)) ** 2),)


def absorber(x):
    """The highest resonance of a machine with a tuned mass damper, plus the price of its mass."""
    forcing = np.linspace(0.5, 1.5, 81)
    coupling = x["tuning"] ** 2 + 2j * x["damping"] * x["tuning"] * forcing
    load = x["mass"] * forcing**2 * coupling / (coupling - forcing**2)
    return (np.max(1 / np.abs(1 + 0.04j * forcing - forcing**2 - load)) + 25 * x["mass"],)


def coating(x):
    """The mean reflectance over visible light of glass with three thin layers."""
    wavelengths, admittance = np.linspace(420, 680, 14), 1.52
    for layer in "123":
        index = x["index" + layer]
        tangent = 1j * np.tan(2 * math.pi * index * x["depth" + layer] / wavelengths)
        admittance = index * (admittance + index * tangent) / (index + admittance * tangent)
    return (np.mean(np.abs((1 - admittance) / (1 + admittance)) ** 2),)


_NAMED = {problem.name: problem for problem in [*TUNED, *TUNING_TASKS, *DESIGN_TASKS]}
_YIELD = {
    "celsius": gm.Real(60, 200),
    "minutes": gm.Real(5, 240, log=True),
    "ph": gm.Real(2, 11),
    "dose": gm.Real(0, 8),
}
_DRUG = {
    "uptake": gm.Real(0.5, 10, log=True),
    "clearance": gm.Real(0.02, 0.5, log=True),
    "volume": gm.Real(5, 100, log=True),
    "lag": gm.Real(0, 2),
}
_ABSORBER = {
    "mass": gm.Real(0.01, 0.4),
    "tuning": gm.Real(0.5, 1.5),
    "damping": gm.Real(0.01, 1, log=True),
}
_LAYERS = {f"index{layer}": gm.Real(1.38, 2.35) for layer in "123"} | {
    f"depth{layer}": gm.Real(10, 160) for layer in "123"
}

#: Each problem with the lowest value that long runs found.
SMALL_TUNED = [
    (Problem(branin, _box((-5, 10), (0, 15))), 0.39788735773),
    (Problem(hartmann, _box(*[(0, 1)] * 6)), -3.32236801142),
    (Problem(rosenbrock, _box(*[(-2, 2)] * 4)), 0),
    (Problem(ackley, _box(*[(-15, 15)] * 5)), 0),
    (Problem(ellipsoid, _box(*[(-5, 5)] * 6)), 0),
    (Problem(styblinski_tang, _box(*[(-5, 5)] * 4)), -156.664662815),
    (Problem(levy, _box(*[(-10, 10)] * 8)), 0),
    (Problem(process_yield, _YIELD), -90),
    (_NAMED["branches"], 0),
    (_NAMED["shifted_ripples"], 0),
    (_NAMED["pressure_vessel"], 6059.714335),
    (_NAMED["welded_beam"], 1.7248523),
]
SMALL_HELD_OUT = [
    (Problem(camel, _box((-3, 3), (-2, 2))), -1.03162845349),
    (Problem(michalewicz, _box(*[(0, math.pi)] * 4)), -3.69885709847),
    (Problem(powers, _box(*[(-5, 5)] * 6)), 0),
    (Problem(dose_fit, _DRUG), 0),
    (Problem(absorber, _ABSORBER), 6.35153036482),
    (Problem(coating, _LAYERS), 0.00121013863736),
    (_NAMED["kernel_ridge"], -3.46421550733),
    (_NAMED["low_pass"], 0.035614972185),
    (_NAMED["reaction"], -87.5699650296),
    (_NAMED["training"], -8.71324599791),
    (_NAMED["boosting"], 0.0505229862241),
    (_NAMED["controller"], 2.01077177459),
]
