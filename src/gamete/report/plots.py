"""Choosing the picture of a run."""

import inspect
from collections.abc import Callable
from typing import Any

from gamete.core import checks
from gamete.report import archives, fronts, genes, progress, tours
from gamete.run.results.result import Result

_KINDS: dict[str, Callable[..., Any]] = {
    "progress": progress.best_value,
    "front": fronts.front,
    "hypervolume": fronts.hypervolume,
    "violation": progress.violation,
    "importances": genes.importances,
    "archive": archives.heat_map,
    "tour": tours.tour,
    "diversity": progress.diversity,
    "rates": progress.rates,
    "genes": genes.against_objective,
}


def plot(result: Result, kind: str | None, ax: Any, options: dict[str, Any]) -> Any:
    if kind is None and result._archive is not None:
        kind = "archive"
    if kind is None:
        is_tour = "problem" in options or tours.has_map(result)
        kind = "front" if len(result.front.objectives) > 1 else "tour" if is_tour else "progress"
    draw = _KINDS[checks.one_of("kind", kind, _KINDS)]
    known = list(inspect.signature(draw).parameters)[2:]
    for name in options.keys() - known:
        allowed = ", ".join(["ax", *known])
        raise TypeError(f"plot({kind!r}) takes {allowed}, and not {name}")
    return draw(result, ax, **options)
