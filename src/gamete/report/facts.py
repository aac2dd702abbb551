"""The words and tables of the report. Each has a bounded size, whatever the run's."""

import math
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from gamete.evaluation.failures import Failure
from gamete.report.tours import tour_of
from gamete.run.results.result import Result
from gamete.run.store.reading import Contents
from gamete.spaces.layout import Layout

_ROWS, _ITEMS, _FRONT_ROWS, _CAUSES, _LETTERS = 100, 1000, 20, 30, 2000
_REASONS = {
    "max_evals": "it had reached max_evals",
    "max_generations": "it had reached max_generations",
    "max_time": "max_time had passed",
    "target": "it had reached its target",
    "patience": "it had stopped improving",
    "callback": "the callback asked it to",
    "exhausted": "it found nothing new to evaluate",
    "interrupted": "it was interrupted",
    "error": "of an error",
}

Rows = list[tuple[str, str]]


def answer(result: Result) -> dict[str, Any]:
    """The best solution, or the knee of the front."""
    front = result.front
    solution, values = front.knee() if len(front.objectives) > 1 else front[0]
    at = next(index for index in range(len(front)) if front.solutions[index] is solution)
    outputs = front.extras[at] if len(front.objectives) > 1 else result.outputs
    listed = {at, *np.linspace(0, len(front) - 1, _FRONT_ROWS).round().astype(int).tolist()}
    return {
        "goals": [(clip(n, 80), front.objectives[n], f"{v:.10g}") for n, v in values.items()],
        "solution": _rows(solution) if result.layout.is_named else _whole(result, solution),
        "outputs": _rows({name: value for name, value in outputs.items() if name not in values}),
        "violations": None if result.feasible else _rows(result.violations),
        "size": len(front),
        "front": [
            (row == at, [f"{v:.6g}" for v in front.values[row]], _text(front.solutions[row], 400))
            for row in sorted(listed)
        ],
    }


def _whole(result: Result, solution: Any) -> str:
    tour, limit = tour_of(result), 10 * _LETTERS
    return clip(tour.describe(solution), limit) if tour else _text(solution, limit)


def about(result: Result | None, store: Contents | None) -> dict[str, Any]:
    """The counts, the failures and the settings. A store with no result has them too."""
    if result is not None:
        known, failures, layout = vars(result), result.failures, result.layout
        recipe = result._recipe
    else:
        assert store is not None
        horizon = store.settings["horizon"][0]
        planned = {"horizon": int(horizon) if horizon < math.inf else None}
        known, failures = store.summary | store.settings | planned, store.failures
        layout, recipe = store.layout, store.summary.get("recipe", {})
    settings = {name: str(known[name]) for name in ("seed", "horizon", "concurrency")}
    ran = "chosen algorithm" if "algorithm" in recipe else "algorithm"
    settings |= recipe | {ran: repr(known["algorithm"])}
    return {
        **{name: known[name] for name in ("evaluations", "seconds", "cache_hits", "failure_count")},
        "reason": _REASONS.get(known["stop_reason"]),
        "pending": len(store.pending) if store else 0,
        "causes": _causes(failures),
        "listed_failures": len(failures),
        "settings": [(name, clip(text)) for name, text in settings.items()],
        "space": _space(layout),
        "gene_count": layout.size,
    }


def clip(text: str, limit: int = _LETTERS) -> str:
    """Its two ends, since the cause of an error is often last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]} … {text[-(limit // 2) :]}"


def _causes(failures: list[Failure]) -> list[dict[str, Any]]:
    groups: dict[tuple[str, str], list[Failure]] = {}
    for failure in failures:
        groups.setdefault((failure.kind, failure.message), []).append(failure)
    ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
    # Messages that quote their solution are all different: they must not crowd out another kind.
    firsts = {kind: at for at, ((kind, _), _) in reversed(list(enumerate(ranked)))}
    return [
        {
            "kind": kind,
            "count": len(group),
            "message": clip(message),
            "solution": _text(group[0].solution, 400),
        }
        for at, ((kind, message), group) in enumerate(ranked)
        if at < _CAUSES or firsts[kind] == at
    ]


def _space(layout: Layout) -> Rows:
    return _rows({part.name or "x": part.space for part in layout.parts})


def _rows(named: Mapping[str, Any]) -> Rows:
    limit = _LETTERS * 10 // min(max(len(named), 1), 40)
    rows = [(clip(str(k), 80), _text(v, limit)) for k, v in islice(named.items(), _ROWS)]
    return rows + [("…", f"and {len(named) - _ROWS:,} more")] * (len(named) > _ROWS)


def _text(value: Any, limit: int) -> str:
    if isinstance(value, Mapping):
        pairs = islice(value.items(), _ROWS)
        return clip(", ".join(f"{name}={_text(inner, limit)}" for name, inner in pairs), limit)
    if isinstance(value, np.ndarray) and value.ndim:
        whole = value.size <= _ITEMS
        items = value if whole else value.ravel()[:_ITEMS]
        text = str((items.astype(np.uint8) if value.dtype == np.bool_ else items).tolist())
        return clip(text if whole else f"{text[:-1]}, … {value.size:,} in all]", limit)
    return clip(str(value), limit)
