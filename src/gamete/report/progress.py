"""A run's best value, its violations, its diversity and its rates, against evaluations."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from gamete.jit.arrays import Floats, Ints
from gamete.report import canvas
from gamete.report.canvas import BLUE, GREEN, GREY, ORANGE, finite
from gamete.report.timeline import timeline
from gamete.run.results.result import Result

_POINTS, _FEW_GENERATIONS, _STRETCHES, _MOST_CONSTRAINTS = 600, 5, 40, 6


def best_value(result: Result, ax: Axes | None, objective: str | None = None) -> Axes:
    history, objectives = result.history, result.front.objectives
    column, name = canvas.column_of(objectives, objective)
    ax = canvas.axes(ax)
    if len(history.evaluations) < _FEW_GENERATIONS and _is_best_of_all(result, column):
        shown = _by_evaluation(result, ax, column)
    else:
        shown = _by_generation(result, ax, column)
    canvas.scale_to(ax, shown)
    canvas.count_along(ax, "evaluations")
    ax.set_ylabel(canvas.goal(objectives, name))
    mark_restarts(result, ax)
    canvas.legend(ax)
    return ax


def _is_best_of_all(result: Result, column: int) -> bool:
    """Whether a few recorded evaluations tell the whole story, as they do not under noise."""
    if not (result.feasible and result.evaluations <= _POINTS and timeline(result).is_whole):
        return False
    past, costs = timeline(result), result._goals.signs * result.front.values
    return bool(past.costs[past.is_feasible, column].min(initial=np.inf) == costs[:, column].min())


def _by_evaluation(result: Result, ax: Axes, column: int) -> Floats:
    past, sign = timeline(result), result._goals.signs[column]
    x, costs, meets = past.evaluations, finite(past.costs[:, column]), past.is_feasible
    best = sign * np.fmin.accumulate(np.where(meets, costs, np.nan))
    ax.step(x, best, where="post", color=BLUE, lw=2, zorder=3, label="best so far")
    for rows, colour, label in ((meets, ORANGE, "evaluation"), (~meets, GREY, "infeasible")):
        if rows.any():
            ax.plot(x[rows], sign * costs[rows], "o", ms=4, mew=0, color=colour, label=label)
    return np.asarray(sign * costs)


def _by_generation(result: Result, ax: Axes, column: int) -> Floats:
    history, objectives = result.history, result.front.objectives
    rows = _thinned(len(history.evaluations))
    x = history.evaluations[rows]
    best, mean, std = (
        finite(values.reshape(len(values), len(objectives))[rows, column])
        for values in (history.best, history.mean, history.std)
    )
    marker = "o" if len(x) < 3 else ""
    label = "best so far" if result.feasible else "best so far: none is feasible"
    ax.step(x, best, where="post", marker=marker, color=BLUE, lw=2, zorder=3, label=label)
    ax.plot(x, mean, marker=marker, color=ORANGE, lw=1, label="population mean")
    if (std > 0).any():
        label = "± one standard deviation"
        ax.fill_between(x, mean - std, mean + std, color=ORANGE, alpha=0.15, lw=0, label=label)
    return np.concatenate([best, mean])


def mark_restarts(result: Result, ax: Axes) -> bool:
    """Draw a line wherever the trace shows that the search had started again."""
    counts = [np.nan_to_num(v) for k, v in result.trace.rates.items() if _counts_restarts(k)]
    rises = np.diff(np.sum(counts, axis=0), prepend=0) if counts else np.zeros(0)
    if (total := round(rises.clip(0).sum())) > 0:
        label = f"{total:,} restart" + "s" * (total > 1)
        places, across = result.trace.evaluations[rises > 0], ax.get_xaxis_transform()
        ax.vlines(places, 0, 1, GREY, ":", label=label, transform=across, lw=1, zorder=1)
    return bool(total > 0)


def _counts_restarts(name: str) -> bool:
    return name.partition(" (")[0].endswith("restarts")


def has_violations(result: Result) -> bool:
    return bool(result._goals.constraints and len(timeline(result).violations))


def violation(result: Result, ax: Axes | None) -> Axes:
    """Each constraint's mean violation in each stretch of the run, and the least sum so far."""
    if not has_violations(result):
        raise ValueError("this run has no violation to plot: that takes constraints")
    ax, past = canvas.axes(ax), timeline(result)
    x, violations = past.evaluations, finite(past.violations)
    least, rows = np.fmin.accumulate(violations.sum(axis=1)), _thinned(len(x))
    ax.step(x[rows], least[rows], where="post", color=BLUE, lw=2, zorder=3, label="least so far")
    starts = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], _STRETCHES, endpoint=False)))
    sizes = np.diff(starts, append=len(x))
    means = np.add.reduceat(np.nan_to_num(violations), starts) / sizes[:, None]
    names, colours = list(result._goals.constraints), cycle((ORANGE, GREEN, *canvas.FURTHER))
    for at in sorted(np.argsort(-means.sum(axis=0), kind="stable")[:_MOST_CONSTRAINTS]):
        label, colour = f"mean of {canvas.literal(names[at], 18)}", next(colours)
        ax.plot(x[starts + sizes - 1], means[:, at], "o", mew=0, ms=4, color=colour, label=label)
    canvas.scale_to(ax, np.append(means, least[rows]))
    canvas.count_along(ax, "evaluations")
    ax.set_ylabel("constraint violation")
    canvas.legend(ax)
    return ax


def has_diversity(result: Result) -> bool:
    return bool(np.isfinite(result.trace.diversity).any())


def diversity(result: Result, ax: Axes | None) -> Axes:
    if not has_diversity(result):
        raise ValueError(
            "this run has no diversity to plot: that takes a finished generation of two members or"
            " more, and a genome of at most 64 KB"
        )
    ax, trace = canvas.axes(ax), result.trace
    marker = "o" if np.isfinite(trace.diversity).sum() < 12 else ""
    ax.plot(trace.evaluations, trace.diversity, color=GREEN, marker=marker, ms=4)
    ax.set_ylim(bottom=0)
    canvas.count_along(ax, "evaluations")
    ax.set_ylabel("mean distance between members")
    return ax


def changing_rates(result: Result) -> dict[str, Floats]:
    rates = {name: v for name, v in result.trace.rates.items() if not _counts_restarts(name)}
    return {name: v for name, v in rates.items() if len(set(v[~np.isnan(v)])) > 1}


def rates(result: Result, ax: Axes | None) -> Axes:
    if not (changing := changing_rates(result)):
        raise ValueError(
            "no rate or step size changed in this run: they do in gm.ES and gm.CMAES, and where an"
            " operator is given a schedule from gm.schedule"
        )
    ax = canvas.axes(ax)
    for name, values in changing.items():
        ax.plot(result.trace.evaluations, finite(values), label=canvas.literal(name))
    canvas.scale_to(ax, finite(np.concatenate(list(changing.values()))), ratio=30)
    canvas.count_along(ax, "evaluations")
    ax.set_ylabel("rate or step size")
    canvas.legend(ax)
    return ax


def _thinned(count: int) -> Ints:
    """Rows to draw: evenly spaced ones, and more of the first, when most happens."""
    if count <= _POINTS:
        return np.arange(count)
    spaced = np.append(np.linspace(1, count, _POINTS), np.geomspace(1, count, _POINTS // 4))
    return np.unique(np.rint(spaced).astype(np.int64)) - 1
