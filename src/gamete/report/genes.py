"""Each gene against an objective, over the solutions that a run has kept."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gamete.core import checks
from gamete.core.goals import Goals
from gamete.jit.arrays import Floats, Words
from gamete.report import canvas
from gamete.report.canvas import BLUE, GREY, MANY, ORANGE
from gamete.report.timeline import timeline
from gamete.run.results.result import Result
from gamete.spaces.items import items_of
from gamete.spaces.rows.layout import Layout
from gamete.spaces.space import Space

SHOWN = 12
_POINTS, _WORDS, _OPTIONS_NAMED = 2000, 2**22, 15


class PlottedGene(NamedTuple):
    """One item of one part of the space."""

    name: str
    part: int
    item: int


def first_genes(layout: Layout, *, orders: bool) -> list[PlottedGene]:
    """The first few of each part, so that a long array does not crowd out the other genes.

    One place of an order says little, so those come only if asked for.
    """
    in_turn = (
        (number, item)
        for item in range(SHOWN)
        for number, part in enumerate(layout.parts)
        if item < part.space.size and (orders or _has_own_values(part.space))
        if part.space.shape or part.space.words == 1  # A program, say, has no numbers to plot.
    )
    genes = []
    for number, item in sorted(islice(in_turn, SHOWN)):
        name, shape = layout.parts[number].name or "x", layout.parts[number].space.shape
        index = f"[{','.join(map(str, np.unravel_index(item, shape)))}]" if shape else ""
        genes.append(PlottedGene(name + index, number, item))
    return genes


def _has_own_values(space: Space) -> bool:
    """Whether each gene is a number or an option that means something by itself."""
    is_list = space.varies_in_length and space.shape
    return bool(space.scale or space.alleles() or space.gene_bits < 64 or is_list)


def most_important(layout: Layout, shares: dict[str, float]) -> list[PlottedGene]:
    genes = []
    for name in islice(shares, SHOWN):
        with suppress(ValueError):  # It names a whole part.
            genes.append(named_gene(layout, name))
    return [gene for gene in genes if _has_own_values(layout.parts[gene.part].space)]


def named_gene(layout: Layout, name: str) -> PlottedGene:
    for number, part in enumerate(layout.parts):
        stem, shape = part.name or "x", part.space.shape
        if name == stem and not shape:
            return PlottedGene(name, number, 0)
        if match := re.fullmatch(re.escape(stem) + r"\[(\d+(, ?\d+)*)\]", str(name)):
            at = tuple(map(int, match[1].split(",")))
            if len(at) == len(shape) and all(map(int.__lt__, at, shape)):
                return PlottedGene(name, number, int(np.ravel_multi_index(at, shape)))
    some = [gene.name for gene in first_genes(layout, orders=True)]
    raise ValueError(f"genes must have names such as {checks.shown(some)}, not {name!r}")


class GeneScatter:
    """Evaluated solutions: a sample of those that were kept, and the best or the front."""

    def __init__(self, result: Result, objective: str | None) -> None:
        self._layout, self._objectives = result.layout, result.front.objectives
        column, self._objective = canvas.column_of(self._objectives, objective)
        limit = max(2, min(_POINTS, _WORDS // result.layout.words))
        genes, scores = _sample(result, limit)
        count, signs = len(self._objectives), Goals(self._objectives).signs
        top, values = (
            result._hall_of_fame
            if count == 1
            else (result._front_genes, result.front.values[:, column])
        )
        rows = slice(limit) if count == 1 else slice(None, None, math.ceil(len(top) / limit))
        top, values = top[rows], values[rows]
        self._decoder = result.layout.decode(np.concatenate([genes, top]))
        self._values = canvas.finite(np.append(signs[column] * scores[:, column], values))
        meets = (scores[:, count:] <= 0).all(axis=1)
        self._is_feasible = np.append(meets, np.full(len(top), result.feasible))
        self._is_best = np.arange(len(self._values)) >= len(genes)
        self._is_best[len(genes) + 1 :] = count > 1

    def draw(self, gene: PlottedGene, ax: Axes) -> Axes:
        space, buffer = self._layout.parts[gene.part].space, self._decoder.buffers[gene.part]
        x = canvas.finite(buffer.reshape(len(buffer), -1)[:, gene.item].astype(np.float64))
        applies, lengths = self._decoder.active[:, gene.part], space.lengths(buffer)
        if lengths is not None:
            applies = applies & (lengths[: len(x)] > gene.item)
        single, items = getattr(space, "gene", space), items_of(space)
        options = items.values if items else [0, 1] if buffer.dtype == np.bool_ else []
        if 0 < len(options) <= _OPTIONS_NAMED:
            labels = [canvas.literal(option, 12) for option in options]
            widest = max(map(len, labels))
            turn: Any = {"rotation": 45, "ha": "right"} if widest * len(labels) > 16 else {}
            ax.set_xticks(range(len(options)), labels, **turn)
            ax.set_xlim(-0.5, len(options) - 0.5)
            x += np.random.default_rng(0).uniform(-0.2, 0.2, len(x)) * ~self._is_best
        elif getattr(single, "log", False):
            ax.set_xscale("log")
        else:
            ax.xaxis.set_major_locator(MaxNLocator(4, integer=buffer.dtype.kind == "i"))
        for rows, colour, size, alpha in (
            (~self._is_feasible, GREY, 7, 0.4),
            (self._is_feasible, BLUE, 7, 0.4),
            (self._is_best, ORANGE, 36 if self._is_best.sum() < 10 else 7, 1),
        ):
            dots = x[rows & applies], self._values[rows & applies]
            ax.scatter(*dots, size, colour, alpha=alpha, lw=0, rasterized=len(x) > MANY)
        canvas.scale_to(ax, self._values)
        ax.set_xlabel(canvas.literal(gene.name, 24))
        ax.set_ylabel(canvas.goal(self._objectives, self._objective, 18))
        return ax


def _sample(result: Result, limit: int) -> tuple[Words, Floats]:
    """Genes, with their objectives as costs and then the violation of each constraint."""
    past = timeline(result)
    rows = slice(None, None, math.ceil(len(past.genes) / limit) or 1)
    return past.genes[rows], np.hstack([past.costs[rows], past.violations[rows]])


def importances(result: Result, ax: Axes | None, objective: str | None = None) -> Axes:
    return draw_shares(result.importances(objective), objective, ax)


def draw_shares(shares: dict[str, float], objective: str | None, ax: Axes | None) -> Axes:
    ax, largest = canvas.axes(ax), dict(islice(shares.items(), SHOWN))
    bars = ax.barh(range(len(largest)), list(largest.values()), 0.7, color=BLUE)
    ax.bar_label(bars, [f"{share:.0%}" for share in largest.values()], padding=3, size=9)
    ax.set_yticks(range(len(largest)), [canvas.literal(name, 24) for name in largest])
    ax.set(
        ylim=(len(largest) - 0.4, -0.6), xlim=(0, 1.15 * max(*largest.values(), 0.01)), xticks=[]
    )
    ax.set_xlabel("importance" + (f" for {canvas.literal(objective, 24)}" if objective else ""))
    ax.spines["bottom"].set_visible(False)
    return ax


def against_objective(
    result: Result, ax: Any, genes: Sequence[str] | None = None, objective: str | None = None
) -> list[Axes]:
    given = None if ax is None else [canvas.axes(each) for each in np.ravel(ax)]
    if genes is None:
        chosen = first_genes(result.layout, orders=False) or first_genes(result.layout, orders=True)
        chosen = chosen[: len(given or chosen)]
    else:
        names = [genes] if isinstance(genes, str) else genes
        chosen = [named_gene(result.layout, name) for name in names]
    if not chosen or (given is not None and len(given) < len(chosen)):
        raise ValueError(
            f"genes must name at least one gene, and ax must have axes for each of {len(chosen)}"
        )
    scatter = GeneScatter(result, objective)
    return list(map(scatter.draw, chosen, given or _grid(len(chosen))))


def _grid(count: int) -> list[Axes]:
    from matplotlib import pyplot

    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = pyplot.figure(figsize=(0.6 + 2.6 * columns, 2.4 * rows), layout="constrained")
    return [canvas.tidy(figure.add_subplot(rows, columns, at + 1)) for at in range(count)]
