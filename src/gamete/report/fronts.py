"""The trade-off between objectives."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from gamete.core import pareto
from gamete.core.goals import Goals
from gamete.jit.arrays import Floats
from gamete.report import canvas
from gamete.report.canvas import BLUE, GREY, MANY, ORANGE, finite
from gamete.report.progress import mark_restarts
from gamete.report.timeline import timeline
from gamete.run.results.result import Result

_LINES, _STEPS, _MOST_MEASURED, _MEASURED_SIZE = 500, 80, 6, 5000
_MARGIN = 0.1  # How far the reference point lies beyond the last front, as a share of its range.


def front(result: Result, ax: Axes | None) -> Axes:
    objectives = result.front.objectives
    if len(objectives) == 1:
        raise ValueError('a front needs several objectives, and this run has one: plot "progress"')
    ax, values = canvas.axes(ax), finite(result.front.values)
    knee = finite(np.array(list(result.front.knee().value.values())))
    label = "knee" if result.feasible else "the least violating: none is feasible"
    (_scatter if len(objectives) <= 3 else _parallel)(ax, objectives, values, knee, label)
    return ax


def _scatter(
    ax: Axes, objectives: dict[str, str], values: Floats, knee: Floats, label: str
) -> None:
    names = [canvas.goal(objectives, name) for name in objectives]
    is_many, shades = len(values) > MANY, values[:, 2] if len(names) == 3 else BLUE
    x, y = values.T[:2]
    dots = ax.scatter(x, y, s=6 if is_many else 20, c=shades, lw=0, rasterized=is_many)
    if len(names) == 3:
        ax.figure.colorbar(dots, ax=ax, label=names[2])
    ax.plot(*knee[:2], "o", ms=11, mfc="none", mec=ORANGE, mew=2, label=label)
    ax.set(xlabel=names[0], ylabel=names[1])
    # On a straight axis, such a front would be two lines along the edges.
    if all(1e-190 < np.fmin.reduce(v) < np.fmax.reduce(v) / 1000 for v in (x, y)):
        ax.set(xscale="log", yscale="log")
    canvas.legend(ax)


def _parallel(
    ax: Axes, objectives: dict[str, str], values: Floats, knee: Floats, label: str
) -> None:
    """One upright axis an objective, with its best value at the top."""
    signs, places = Goals(objectives).signs, np.arange(len(objectives))
    best, worst = (signs * end.reduce(signs * values) for end in (np.fmin, np.fmax))
    span = np.where(best == worst, 1, best - worst)
    shown = values[:: -(-len(values) // _LINES)]
    lines = [np.column_stack([places, 1 - (best - row) / span]) for row in shown]
    alpha = float(np.clip(20 / len(lines), 0.1, 0.8))
    ax.add_collection(LineCollection(lines, color=BLUE, lw=0.8, alpha=alpha, rasterized=True))
    ax.plot(places, 1 - (best - knee) / span, color=ORANGE, lw=2.5, label=label)
    ax.vlines(places, 0, 1, color=GREY, lw=1)
    turn = 90 if len(places) > 8 else 0
    for place, top, bottom in zip(places.tolist(), best, worst, strict=True):
        for height, side, value in ((1.02, "bottom", top), (-0.02, "top", bottom)):
            ax.text(place, height, f"{value:.3g}", ha="center", va=side, size=8, rotation=turn)
    if len(places) > 5:
        names = [canvas.goal(objectives, name, 16) for name in objectives]
        ax.set_xticks(places, names, rotation=90, size=9)
    else:
        names = [f"{canvas.literal(name, 12)}\n({aim})" for name, aim in objectives.items()]
        ax.set_xticks(places, names, size=9)
    room = 0.3 if turn else 0.1
    ax.set(yticks=[0, 1], yticklabels=["worst", "best"], ylim=(-room, 1 + room))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    canvas.legend(ax)


def has_hypervolume(result: Result) -> bool:
    return result.feasible and 1 < len(result.front.objectives) <= _MOST_MEASURED


def hypervolume(result: Result, ax: Axes | None) -> Axes:
    """The volume that the solutions so far dominate, as a share of the last front's."""
    if not has_hypervolume(result):
        raise ValueError(
            f"a hypervolume needs 2 to {_MOST_MEASURED} objectives and a feasible solution"
        )
    ax, past = canvas.axes(ax), timeline(result)
    last = finite(result._goals.signs * result.front.values)
    best, worst = np.fmin.reduce(last), np.fmax.reduce(last)
    span = np.where(worst > best, worst - best, np.maximum(np.abs(best), 1))
    costs = np.vstack([past.costs[past.is_feasible], last])
    times = np.append(past.evaluations[past.is_feasible], np.full(len(last), result.evaluations))
    scaled, corner = (finite(costs) - best) / span, np.full(len(best), 1 + _MARGIN)
    ends = np.unique(np.linspace(0, result.evaluations, _STEPS).round())
    kept, volumes = scaled[:0], []
    for arrived in np.split(scaled, np.searchsorted(times, ends[:-1], "right")):
        kept = np.vstack([kept, arrived[(arrived < corner).all(axis=1)]])
        kept = kept[pareto.non_dominated(kept)]
        # The exact volume takes time that grows steeply with the points, past three objectives.
        every = 1 if len(best) <= 3 else 1 + len(kept) * len(best) ** 2 // _MEASURED_SIZE
        volumes.append(pareto.hypervolume(kept[::every], corner))
    shares = np.maximum.accumulate(volumes) / (max(volumes) or 1)
    ax.step(ends, shares, where="post", color=BLUE, lw=2, marker="o" * (len(ends) < 3))
    ax.set(ylim=(0, 1.05), ylabel="hypervolume, as a share of the last")
    canvas.count_along(ax, "evaluations")
    if mark_restarts(result, ax):
        canvas.legend(ax)
    return ax
