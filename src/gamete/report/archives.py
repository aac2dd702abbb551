"""The heat map of an archive."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from gamete.core import checks
from gamete.report import canvas
from gamete.run.results.result import Result

_PIXELS = 1000


def heat_map(result: Result, ax: Axes | None, descriptors: Sequence[str] | None = None) -> Axes:
    """The best value in each bin of two descriptors, whatever the others are. One gets a curve."""
    archive, objectives = result.archive, result.front.objectives
    names = list(archive.bins)
    chosen = names[:2] if descriptors is None else descriptors
    if isinstance(chosen, str) or len(chosen) not in (1, 2):
        raise ValueError(f"descriptors must list one or two names, not {checks.shown(chosen)}")
    columns = [names.index(checks.one_of("descriptors", name, names)) for name in chosen]
    bins = [archive.bins[name] for name in chosen]
    edges = [np.linspace(own.low, own.high, min(own.count, _PIXELS) + 1) for own in bins]
    places = tuple(
        np.searchsorted(own[1:-1], archive.descriptors[:, column], side="right")
        for own, column in zip(edges, columns, strict=True)
    )
    ((objective, direction),) = objectives.items()
    best = np.full([len(own) - 1 for own in edges], np.nan)
    (np.fmax if direction == "max" else np.fmin).at(best, places, canvas.finite(archive.values))

    ax, label = canvas.axes(ax), canvas.goal(objectives, objective)
    if len(bins) == 1:
        ax.stairs(best, edges[0], baseline=None, color=canvas.BLUE, lw=2)
        ax.set_ylabel(label)
    else:
        extent = bins[0].low, bins[0].high, bins[1].low, bins[1].high
        shades = "viridis" if direction == "max" else "viridis_r"  # The best is the brightest.
        image = ax.imshow(
            best.T, shades, origin="lower", extent=extent, aspect="auto", interpolation="nearest"
        )
        ax.figure.colorbar(image, ax=ax, label=label)
        ax.set_ylabel(canvas.literal(chosen[1]))
    ax.set_xlabel(canvas.literal(chosen[0]))
    return ax
