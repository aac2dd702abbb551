"""The trade-off between objectives."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from gamete.core.goals import Goals
from gamete.jit.arrays import Floats
from gamete.report import canvas
from gamete.report.canvas import BLUE, GREY, MANY, ORANGE, finite
from gamete.run.results.result import Result

_LINES = 500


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
    canvas.legend(ax, loc="lower right", bbox_to_anchor=(1, 0.98))
