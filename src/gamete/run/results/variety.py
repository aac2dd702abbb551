"""Solutions that differ: the good ones that lie apart, and the separate optima."""

from collections.abc import Iterable

import numpy as np

from gamete.core.goals import Goals
from gamete.evaluation.log import Evaluated
from gamete.evaluation.scoring import score_rows
from gamete.jit.arrays import Floats, Words
from gamete.spaces.rows.distances import distances
from gamete.spaces.rows.layout import Layout

#: Genes, and a value for each in the fitness's own sign.
Valued = tuple[Words, Floats]
_NEAR = 0.05


def feasible_among(genes: Words, scores: Floats, goals: Goals) -> Valued:
    rows = ~np.isnan(scores[:, 0]) & (scores[:, 1:] <= 0).all(axis=1)
    return genes[rows], goals.signs[0] * scores[rows, 0]


def feasible_evaluations(evaluations: Iterable[Evaluated], layout: Layout, goals: Goals) -> Valued:
    kept = [(own.genes, own.reply.numbers) for own in evaluations if not own.reply.kind]
    genes = np.frombuffer(b"".join(row for row, _ in kept), np.uint64).reshape(-1, layout.words)
    outputs = np.array([numbers for _, numbers in kept], float).reshape(-1, len(goals.outputs))
    return feasible_among(genes, score_rows(goals, outputs), goals)


def best_apart(
    groups: list[Valued], layout: Layout, goals: Goals, count: int, apart: float
) -> Valued:
    """The best, then the best that is at least `apart` from it, and so on."""
    genes, values = map(np.concatenate, zip(*groups, strict=True))
    if any(part.space.scale and part.space.scale.unbounded for part in layout.parts):
        layout = layout.around(genes[:1])  # Any difference is no share of an infinite range.
    left, chosen = np.argsort(goals.signs[0] * values, kind="stable"), list[int]()
    while len(left) and len(chosen) < count:
        chosen.append(left[0])
        left = left[distances(layout, genes[left], genes[left[:1]]) >= apart]
    return genes[chosen], values[chosen]


def led_by(best: Valued, optima: Valued, layout: Layout, goals: Goals) -> Valued:
    """The optima with the best solution, which takes the place of one that it lies beside."""
    genes, values = optima
    if len(genes) and len(best[0]):
        gaps = distances(layout, genes, best[0])
        nearest = int(gaps.argmin())
        others = np.delete(distances(layout, genes, genes[nearest, None]), nearest)
        if gaps[nearest] <= min(_NEAR, others.min(initial=1) / 2):
            genes, values = np.delete(genes, nearest, axis=0), np.delete(values, nearest)
        elif best[1][0] in values:  # It may be anywhere on a flat top that is listed.
            return optima
    genes, values = np.concatenate([best[0], genes]), np.concatenate([best[1], values])
    order = np.argsort(goals.signs[0] * values, kind="stable")
    return genes[order], values[order]
