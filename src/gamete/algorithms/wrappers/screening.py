"""Choosing among children by what a model predicts of them."""

import numpy as np

from gamete.algorithms.protocol.search import Task
from gamete.jit.arrays import Floats, Ints
from gamete.surrogates.radial_basis import RadialBasis

#: The weight of distance from what is known, against predicted merit, in successive turns.
_CURIOSITY = (0.0, 0.1, 0.3, 0.6)


def choose(
    points: Floats, scores: Floats, children: Floats, misses: Floats, task: Task, turns: range
) -> Ints:
    """One child for each turn, given evaluated points and their scores.

    Turns alternate between the best prediction and some distance from what is known, as in
    stochastic response surface methods (Regis and Shoemaker, 2007).

    Args:
        misses: How far each child is expected to miss constraints that are not among the scores.
    """
    objectives, smoothing = task.goals.count, 0.3 if task.noisy else 0.0
    # Axes on which the points agree are stretched, but at most a little past the others.
    centre, spread = points.mean(axis=0), points.std(axis=0)
    spread = (spread + spread.mean() + 1e-300) * np.sqrt(len(spread))
    points, children = (points - centre) / spread, (children - centre) / spread
    children = np.clip(children, -1e6, 1e6)
    known = _tamed(scores, objectives)
    model = RadialBasis(points, known, smoothing)
    distances = model.distances(children)
    expected, gaps = model.predict(children, distances), distances.min(axis=1)
    excess = misses + np.maximum(expected[:, objectives:], 0).sum(axis=1)
    feasible = known[(known[:, objectives:] <= 0).all(axis=1), :objectives]
    gain = _gain(feasible if len(feasible) else known[:, :objectives], expected[:, :objectives])
    chosen = np.zeros(len(turns), np.int64)
    for index, turn in enumerate(turns):
        weight = _CURIOSITY[turn % len(_CURIOSITY)]
        promise = np.lexsort((gain, -excess)).argsort()
        merit = (1 - weight) * promise + weight * gaps.argsort().argsort()
        merit[gaps < 1e-6] -= 2 * len(merit)
        merit[chosen[:index]] = -np.inf
        best = chosen[index] = merit.argmax()
        if index + 1 < len(turns):
            gaps = np.minimum(gaps, np.linalg.norm(children - children[best], axis=1))
            if objectives > 1:
                gain = np.minimum(
                    gain, _gain(expected[best, None, :objectives], expected[:, :objectives])
                )
    return chosen


def _tamed(scores: Floats, objectives: int) -> Floats:
    """Scores of about unit size, with outliers drawn in. A failure is poor and infeasible."""
    scores = np.clip(np.nan_to_num(scores, nan=np.inf), -1e300, 1e300)
    ranked = np.sort(scores[:, :objectives], axis=0)
    low, high = ranked[0], ranked[int(0.75 * (len(ranked) - 1))]
    sizes = np.sort(np.abs(scores[:, objectives:]), axis=0)[int(0.75 * (len(scores) - 1))]
    with np.errstate(over="ignore"):
        scores[:, :objectives] -= low
        scores /= np.concatenate([high - low, sizes]) + 1e-300
    size = np.minimum(np.abs(scores), 50)
    return np.asarray(np.sign(scores) * (np.minimum(size, 1) + np.log(np.maximum(size, 1))))


def _gain(known: Floats, expected: Floats) -> Floats:
    """How far each prediction leads every known point, on the objective where it leads it most."""
    lead = known[:, 0] - expected[:, :1]
    for objective in range(1, known.shape[1]):
        np.maximum(lead, known[:, objective] - expected[:, objective, None], out=lead)
    return np.asarray(lead.min(axis=1))
