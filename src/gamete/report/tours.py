"""A tour on its map."""

import numpy as np
from matplotlib.axes import Axes

from gamete.core import checks
from gamete.jit.arrays import Floats
from gamete.problems.tours.distances import GEO, MATRIX, SPHERE
from gamete.problems.tours.tour import Tour
from gamete.report import canvas
from gamete.report.canvas import BLUE, ORANGE
from gamete.run.results.result import Result

_NAMED, _DOTTED = 30, 2000
_LEGS_A_LINE = 5000  # Matplotlib refuses to draw one line that crosses too many pixels.


def tour_of(result: Result) -> Tour | None:
    """The problem that the algorithm or its local search was built on."""
    for part in (result.algorithm, getattr(result.algorithm, "improve", None)):
        if isinstance(found := getattr(part, "tour", None), Tour):
            return found
    return None


def has_map(result: Result) -> bool:
    problem = tour_of(result)
    return problem is not None and problem.metric.rule != MATRIX


def tour(result: Result, ax: Axes | None, problem: Tour | None = None) -> Axes:
    problem = tour_of(result) if problem is None else problem
    if not isinstance(problem, Tour) or problem.metric.rule == MATRIX:
        raise ValueError(
            f"problem must be a gm.problems.Tour with coordinates, not {checks.shown(problem)}"
        )
    order, places = problem.visits(result.best), _places(problem)
    ax, count = canvas.axes(ax), len(order)
    route = places[np.append(order, order[: problem.route.closed])]
    width, is_many = float(np.clip(30 / count**0.5, 0.25, 1.6)), count > _DOTTED
    for first in range(0, max(1, len(route) - 1), _LEGS_A_LINE):
        ax.plot(*route[first : first + _LEGS_A_LINE + 1].T, c=BLUE, lw=width, rasterized=is_many)
    if not is_many:
        ax.plot(*places.T, "o", color=BLUE, ms=2.2 * width)
    ax.plot(*route[0], "o", color=ORANGE, ms=7)
    for name, (x, y) in zip(problem.names or [] if count <= _NAMED else [], places, strict=False):
        label = canvas.literal(name, 20)
        ax.annotate(label, (x, y), (0, 5), textcoords="offset points", size=8, ha="center")
    on_globe = problem.metric.rule in (GEO, SPHERE)
    stretch = 1 / max(np.cos(np.radians(places[:, 1].mean())), 0.2) if on_globe else 1
    ax.set_aspect(stretch, adjustable="datalim")
    ax.set(xlabel="longitude" if on_globe else "x", ylabel="latitude" if on_globe else "y")
    room = np.ptp(places, axis=0) * (0.1 if count <= _NAMED else 0.02)
    ax.update_datalim([places.min(axis=0) - room, places.max(axis=0) + room])
    if on_globe:
        ax.xaxis.set_major_formatter(lambda degrees, _: f"{(degrees + 180) % 360 - 180:.8g}")
    unit = " km" if problem.metric.rule == SPHERE else ""
    ax.set_title(f"{count:,} stops, length {result.value:,.8g}{unit}", size="medium")
    return ax


def _places(problem: Tour) -> Floats:
    table = problem.metric.table
    if problem.metric.rule not in (GEO, SPHERE):
        return table[:, :2]
    # Longitudes are taken about the middle of the places, so that the date line cuts no route.
    around = table[:, 0] + 1j * table[:, 1]
    middle = np.angle(around.sum())
    longitude = middle + np.angle(around * np.exp(-1j * middle))
    latitude = np.arcsin(np.clip(table[:, 2], -1, 1))
    return np.column_stack([np.degrees(longitude), np.degrees(latitude)])
