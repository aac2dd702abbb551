"""The course of a run: its progress, its diversity and its rates, against evaluations."""

import numpy as np
from matplotlib.axes import Axes

from gamete.jit.arrays import Floats, Ints
from gamete.report import canvas
from gamete.report.canvas import BLUE, GREEN, ORANGE, finite
from gamete.run.results.result import Result

_POINTS = 600


def progress(result: Result, ax: Axes | None, objective: str | None = None) -> Axes:
    history, objectives = result.history, result.front.objectives
    column, name = canvas.column_of(objectives, objective)
    ax, rows = canvas.axes(ax), _thinned(len(history.evaluations))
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
    canvas.scale_to(ax, np.concatenate([best, mean]))
    canvas.count_along(ax, "evaluations")
    ax.set_ylabel(canvas.goal(objectives, name))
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
    return {name: v for name, v in result.trace.rates.items() if len(set(v[~np.isnan(v)])) > 1}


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
