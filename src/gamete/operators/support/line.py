"""Numeric genes as points on a line, so that one formula serves real, whole and log genes."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gamete.core.population import Genes
from gamete.jit.arrays import Floats
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding
from gamete.operators.support.sites import Sites
from gamete.spaces.traits import Scale

_LARGEST_WHOLE = 2.0**63 - 1024


class Line(NamedTuple):
    """For each site, its gene's value and bounds, and the value to give it."""

    old: Floats
    new: Floats
    low: Floats
    high: Floats


def on_lines(
    breeding: Breeding, sites: Sites, children: int, formula: Callable[..., Step]
) -> list[Step]:
    """Steps that read the sites, run `formula(*lines)`, and write back within bounds.

    There is one line for a mutation, and one for each child of a pair for a crossover.
    """
    scale, genes = breeding.scale, breeding.genes
    low, high = np.empty((2, len(sites.rows)))
    lines = [Line(np.empty_like(low), np.empty_like(low), low, high) for _ in range(children)]
    return [
        *(_read.bind(sites, child, genes, scale, line) for child, line in enumerate(lines)),
        formula(*lines),
        *(_write.bind(sites, child, genes, scale, line) for child, line in enumerate(lines)),
    ]


@step
def _read(sites: Sites, child: int, genes: Genes, scale: Scale, line: Line) -> None:
    count = sites.used.count
    for site in range(count):
        row, gene = np.uint64(sites.rows[site] + child), sites.genes[site]
        line.old[site] = genes.matrix[row, np.uint64(genes.first + gene)]
    if scale.log:
        for site in range(count):
            line.old[site] = np.log(line.old[site] + scale.offset[sites.genes[site]])
    if child == 0:
        for site in range(count):
            gene = np.uint64(sites.genes[site])
            line.low[site], line.high[site] = scale.line_low[gene], scale.line_high[gene]


@step
def _write(sites: Sites, child: int, genes: Genes, scale: Scale, line: Line) -> None:
    count = sites.used.count
    for site in range(count):
        line.new[site] = min(max(line.new[site], line.low[site]), line.high[site])
    if not (scale.log or scale.whole):
        for site in range(count):
            row, column = sites.rows[site] + child, genes.first + sites.genes[site]
            genes.matrix[np.uint64(row), np.uint64(column)] = line.new[site]
        return
    for site in range(count):
        row, gene, value = sites.rows[site] + child, sites.genes[site], line.new[site]
        if value == line.old[site]:
            continue  # The way back from the line could round it to a neighbour.
        if scale.log:
            value = math.exp(value) - scale.offset[gene]
        low, high = scale.low[gene], scale.high[gene]
        if scale.whole:
            whole = np.int64(min(np.rint(value), _LARGEST_WHOLE))
            genes.matrix[row, genes.first + gene] = min(max(whole, low), high)
        else:
            genes.matrix[row, genes.first + gene] = min(max(value, low), high)
