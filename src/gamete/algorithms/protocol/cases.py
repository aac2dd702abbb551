"""An error for each case, for a selection that asks for them."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from gamete.algorithms.protocol.search import Task
from gamete.jit.arrays import Floats, Words


def vector_asked_by(setting: Any) -> str | None:
    """The `vector` of an algorithm, or of an algorithm or operator inside it."""
    if isinstance(vector := getattr(setting, "vector", None), str):
        return vector
    inner: list[Any] = list(setting) if isinstance(setting, list | tuple) else []
    if dataclasses.is_dataclass(type(setting)):
        inner = [getattr(setting, field.name, None) for field in dataclasses.fields(setting)]
    return next(filter(None, map(vector_asked_by, inner)), None)


def case_errors(task: Task) -> Callable[[Words, Floats], Floats] | None:
    """From genes and scores to errors, lower being better. They are NaN where infeasible."""
    goals, measures = task.goals, task.measures
    if not (measures and goals.vector):
        return None

    def errors_of(genes: Words, scores: Floats) -> Floats:
        errors = measures(genes)[:, len(goals.descriptors) :]
        if goals.vector == "residuals":
            errors = np.abs(errors)
        elif goals.signs[0] < 0 and not _fall_with(errors.sum(axis=1), scores[:, 0]):
            errors = -errors
        errors[(scores[:, goals.count :] > 0).any(axis=1)] = np.nan
        return errors

    return errors_of


def _fall_with(totals: Floats, costs: Floats) -> bool:
    """A maximised objective is the sum of the cases, or is named beside errors that oppose it."""
    are_known = np.isfinite(totals) & np.isfinite(costs)
    totals, costs = totals[are_known], costs[are_known]
    return bool(len(costs) and totals[costs.argmin()] < totals[costs.argmax()])
