"""Real genes in fixed steps. Each is stored as a whole number of steps from its lower bound."""

from decimal import Decimal
from typing import NamedTuple

import numpy as np

from gamete.core.population import Genes, genes_of
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.kernels import inline
from gamete.jit.steps import step
from gamete.spaces.space import Rows, require_all

_MAX_STEPS = 2.0**50


class Grid(NamedTuple):
    """Point k of gene i is (origins[i] + k·stride) / divisor, and at most high[i].

    Dividing whole numbers by a power of ten gives 0.3, where 3 · 0.1 gives 0.30000000000000004.
    """

    origins: Floats
    stride: float
    divisor: float
    high: Floats


def new_grid(low: Floats, high: Floats, size: float) -> tuple[Grid, Ints]:
    """The grid for flat bounds, and each gene's last point."""
    largest = float(np.abs([low, high]).max())
    if largest / size > _MAX_STEPS:
        raise ValueError(f"step must be at least {largest / _MAX_STEPS:g} here, not {size}")
    given = [size, *np.unique(low).tolist()]
    places = max(0, *(-int(Decimal(repr(number)).as_tuple().exponent) for number in given))
    if places <= 22 and max(largest, size) * 10.0**places < _MAX_STEPS:
        divisor = 10.0**places
        grid = Grid(np.rint(low * divisor), float(round(size * divisor)), divisor, high)
    else:
        grid = Grid(low, size, 1.0, high)
    slack = 1e-9 + 4 * np.spacing(largest) / size
    return grid, np.floor((high - low) / size + slack).astype(np.int64)


def steps_to(grid: Grid, values: Floats) -> Ints:
    """The points that these values are, allowing only for rounding."""
    exact = (values * grid.divisor - grid.origins) / grid.stride
    nearest = np.rint(exact)
    slack = 1e-9 + 4 * np.abs(np.spacing(values * grid.divisor)) / grid.stride
    size = grid.stride / grid.divisor
    require_all(np.abs(exact - nearest) <= slack, values, f"not a multiple of {size} from low")
    return nearest.astype(np.int64)


@inline
def _point(grid: Grid, gene: int, steps: int) -> float:
    return float(min((grid.origins[gene] + steps * grid.stride) / grid.divisor, grid.high[gene]))


@step
def unpack_grid(rows: Rows, genes: Genes, grid: Grid, buffer: Array) -> None:
    for entry in range(rows.used.count):
        steps, points = genes_of(genes, rows.numbers[entry]), buffer[entry]
        for gene in range(len(steps)):
            points[gene] = _point(grid, gene, steps[gene])
