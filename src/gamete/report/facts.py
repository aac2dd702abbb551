"""The words and tables of the report. Each has a bounded size, whatever the run's."""

import math
from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from gamete.evaluation.failures import Failure
from gamete.report.tours import tour_of
from gamete.run.results.result import Result
from gamete.run.store.reading import Contents
from gamete.spaces.rows.layout import Layout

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

_SHADES, _IDLE = 9, {"0", "None", "off", "-", ""}


class SolutionGrid(NamedTuple):
    """Each cell has its text and the number of its colour, or 0 for none."""

    width: int
    rows: list[list[tuple[str, int]]]


Rows = list[tuple[str, str | SolutionGrid]]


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
        "constraints": _constraints(result, outputs),
        "outputs": _rows({k: v for k, v in outputs.items() if k not in result._goals.names}),
        "violations": None if result.feasible else _rows(result.violations),
        "size": len(front),
        "front": [
            (row == at, [f"{v:.6g}" for v in front.values[row]], _text(front.solutions[row], 400))
            for row in sorted(listed)
        ],
    }


def _constraints(result: Result, outputs: dict[str, Any]) -> list[tuple[str, str, str, bool]]:
    """Each one's name, output and limit, and whether it holds."""
    goals, rows = result._goals, []
    for name, (low, high) in islice(zip(goals.constraints, goals.bounds, strict=True), _ROWS):
        limit = f"at most {high:.6g}" if low == -math.inf else f"at least {low:.6g}"
        limit = f"{low:.10g} to {high:.10g}" if math.isfinite(high - low) else limit
        output = _text(outputs.get(name, "not kept"), 80)
        rows.append((clip(name, 80), output, limit, name not in result.violations))
    return rows


def _whole(result: Result, solution: Any) -> str | SolutionGrid:
    tour, limit = tour_of(result), 10 * _LETTERS
    return clip(tour.describe(solution), limit) if tour else _grid_or_text(solution, limit)


def _grid_or_text(value: Any, limit: int) -> str | SolutionGrid:
    """A grid for a table or a list of lists, such as a roster or the routes of vans."""
    is_table = isinstance(value, np.ndarray) and value.ndim == 2
    is_lists = isinstance(value, list) and value and all(isinstance(row, list) for row in value)
    if not (is_table or is_lists) or sum(map(len, value)) + len(value) > limit // 4:
        return _text(value, limit)
    cells = [[_text(cell, 24) for cell in row] for row in value]
    kinds = sorted({cell for row in cells for cell in row}, key=lambda c: (c not in _IDLE, c))
    shades = {cell: at for at, cell in enumerate(kinds, start=not _IDLE & {*kinds})}
    shades = shades if len(kinds) < _SHADES else {}
    rows = [[(cell, shades.get(cell, 0)) for cell in row] for row in cells]
    return SolutionGrid(max(map(len, rows)), rows)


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
    names = ("seed", "horizon", "concurrency")
    settings = {name: str(known[name]) for name in names if known[name] is not None} | recipe
    ran = "algorithm (the default)" if settings.pop("algorithm", None) else "algorithm"
    settings[ran] = repr(known["algorithm"])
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
    rows: Rows = [
        (clip(str(k), 80), _grid_or_text(v, limit)) for k, v in islice(named.items(), _ROWS)
    ]
    return rows + [("…", f"and {len(named) - _ROWS:,} more")] * (len(named) > _ROWS)


def _text(value: Any, limit: int) -> str:
    if isinstance(value, Mapping):
        pairs = islice(value.items(), _ROWS)
        return clip(", ".join(f"{name}={_text(inner, limit)}" for name, inner in pairs), limit)
    if isinstance(value, np.ndarray) and value.ndim:
        value = value if value.size <= _ITEMS else value.ravel()
    elif not isinstance(value, list):
        if isinstance(value, float | np.floating):
            return f"{value:.6g}"
        return clip(str(int(value) if isinstance(value, np.bool_) else value), limit)
    # The limit falls with the depth, so that a list which holds itself ends.
    items = [_text(item, limit // 2) for item in value[: min(_ITEMS, limit // 8)]]
    rest = [f"… {len(value):,} in all"] * (len(value) > len(items))
    return clip(f"[{', '.join(items + rest)}]", limit)
