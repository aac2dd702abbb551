"""The results of `gm.analysis`: what was measured in blue, and the closed form in orange."""

from functools import singledispatch
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Wedge

from gamete import analysis
from gamete.jit.arrays import Array
from gamete.report import canvas
from gamete.report.canvas import BLUE, GREEN, GREY, ORANGE

_LABELLED_SLICES = 30


def plot(result: object, ax: Axes | None) -> Axes:
    ax = canvas.axes(ax)
    _draw(result, ax)
    return ax


@singledispatch
def _draw(result: object, ax: Axes) -> None:
    raise TypeError(f"a {type(result).__name__} has no picture")


def _expect(ax: Axes, x: Array, y: Array, label: str = "closed form", **style: Any) -> None:
    if np.isfinite(y).any():
        ax.plot(x, y, color=ORANGE, label=label, **style)


def _finish(ax: Axes, subject: object, along: str, upright: str) -> None:
    """Name the axes, and in the title the operator."""
    name = subject if isinstance(subject, str) else getattr(subject, "__name__", None)
    ax.set_title(canvas.literal(name or type(subject).__name__, 48), size="medium")
    if along:
        canvas.count_along(ax, along)
    ax.set_ylabel(upright)
    ax.set_ylim(bottom=0)
    if ax.get_legend_handles_labels()[0]:
        canvas.legend(ax)


@_draw.register
def _schema(result: analysis.SchemaHistory, ax: Axes) -> None:
    ax.plot(result.generation, result.share, "o-", color=BLUE, ms=3, label="measured")
    _expect(ax, result.generation, result.bound, "the theorem's bound", ls="--")
    _finish(ax, result.schema.pattern, "generation", "share of the population")


@_draw.register
def _chance(result: analysis.Disruption | analysis.Recombination, ax: Axes) -> None:
    heights = {"measured": result.measured, "closed form": result.expected}
    shown = {name: height for name, height in heights.items() if np.isfinite(height)}
    bars = ax.bar(list(shown), list(shown.values()), 0.5, color=[BLUE, ORANGE])
    ax.bar_label(bars, fmt="%.3f")
    ax.set_ylim(top=1.08)
    _finish(ax, result.crossover, "", f"chance of {type(result).__name__.lower()}")


@_draw.register
def _positional(result: analysis.PositionalBias, ax: Axes) -> None:
    ax.plot(result.distance, result.measured, "o", color=BLUE, ms=4, label="measured")
    _expect(ax, result.distance, result.expected)
    ax.set_ylim(top=1.05)
    _finish(ax, result.crossover, "distance between two loci", "chance of separation")


@_draw.register
def _distributional(result: analysis.DistributionalBias, ax: Axes) -> None:
    ax.bar(result.swapped, result.measured, color=BLUE, label="measured")
    _expect(ax, result.swapped, result.expected, drawstyle="steps-mid")
    ax.margins(y=0.4)
    _finish(ax, result.crossover, "genes swapped", "chance")


@_draw.register
def _hitchhiking(result: analysis.Hitchhiking, ax: Axes) -> None:
    shades = ax.imshow(
        result.frequency, "RdBu", vmin=0, vmax=1, aspect="auto", interpolation="nearest"
    )
    ax.figure.colorbar(shades, ax=ax, label="share with a 1")
    loci = result.frequency.shape[1]
    for edge in range(result.block_size, loci, result.block_size):
        ax.axvline(edge - 0.5, color="black", lw=0.7)
    blocks = np.flatnonzero((result.block_share > 0.5).any(axis=0))
    spread_in = (result.block_share[:, blocks] > 0.5).argmax(axis=0)
    middles = (blocks + 0.5) * result.block_size - 0.5
    ax.plot(middles, spread_in, "v", color="gold", mec="black", ms=8, clip_on=False)
    ax.set(xlabel="locus (▼: the block is whole in over half)", ylabel="generation")


@_draw.register
def _wheel(result: analysis.Wheel, ax: Axes) -> None:
    # Clockwise from the top.
    edges, pointers = (
        90 - 360 * marks / result.edges[-1] for marks in (result.edges, result.pointers)
    )
    counts = np.bincount(result.picks, minlength=len(edges) - 1)
    for index, (start, stop) in enumerate(pairwise(edges)):
        if start == stop:
            continue
        colour = colormaps["Set3"](index % 12)
        ax.add_patch(Wedge((0, 0), 1, stop, start, width=0.45, fc=colour, ec="white"))
        if len(counts) <= _LABELLED_SLICES:
            label, place = f"{index}: ×{counts[index]}", _at((start + stop) / 2, 1.24)
            ax.text(*place, label, ha="center", va="center", size="small")
    for angle in pointers:
        arrow = {"arrowstyle": "-|>", "color": "black", "shrinkA": 0}
        ax.annotate("", _at(angle, 0.8), (0, 0), arrowprops=arrow)
    ax.set(xlim=(-1.45, 1.45), ylim=(-1.35, 1.35), aspect="equal")
    ax.set_title(f"SUS with {len(pointers)} pointers (individual: picks)", size="medium")
    ax.set_axis_off()


def _at(degrees: float, radius: float) -> tuple[float, float]:
    return radius * np.cos(np.radians(degrees)), radius * np.sin(np.radians(degrees))


@_draw.register
def _counts(result: analysis.SelectionCounts, ax: Axes) -> None:
    places, counts = np.arange(len(result.values)), result.counts
    label = "measured ± standard deviation"
    ax.bar(places, counts.mean(axis=0), yerr=counts.std(axis=0), color=BLUE, label=label)
    _expect(ax, places, result.expected, marker="D", ls="", ms=5, zorder=3)
    ax.margins(y=0.35)
    _finish(ax, result.selector, "individual", "picks")


@_draw.register
def _pressure(result: analysis.SelectionPressure, ax: Axes) -> None:
    ax.plot(result.generation, result.best_count, color=BLUE, label="picks of the best")
    ax.plot(result.generation, result.loss, color=GREEN, label="share with no pick")
    ax.axhline(1, color=GREY, lw=1, ls=":", label="no pressure")
    ax.margins(y=0.1)
    _finish(ax, result.selector, "generation", "expected")


@_draw.register
def _takeover(result: analysis.Takeover, ax: Axes) -> None:
    label = f"measured: {result.mean_time:.1f} generations"
    ax.plot(result.generation, result.share, "o", color=BLUE, ms=4, label=label)
    _expect(ax, result.generation, result.expected_share, f"chain: {result.expected_time:.1f}")
    _finish(ax, result.selector, "generation", "share of copies of the best")
