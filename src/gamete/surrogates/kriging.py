"""A quick local model: a quadratic trend plus a Matérn term, through the points near a centre.

Distances are measured by a search distribution's covariance, which leaves no length scale to fit.
The Cholesky factor grows by a row for each new point, and is rebuilt only now and then.
"""

import math
from typing import NamedTuple

import numpy as np

from gamete.core import vector_math
from gamete.core.dot import dot
from gamete.core.population import copy_row
from gamete.core.ranking import sort_rows
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Ints
from gamete.jit.kernels import arithmetic, inline, routine
from gamete.jit.records import Record, record

MOST_POINTS = 400
_LENGTH = 0.5  # Of the Matérn term, as a share of the points' typical distance from the centre.
_TREND, _BOWL = 1.0, 5.0  # Prior variances: of any quadratic, and of a round bowl at the centre.
_NEAREST = 0.1  # A point this near another, as a share of a typical sample's length, is left out.


@record
class Fit(Record):
    size: int  # The points that a rebuild keeps.
    count: int
    fitted: int  # The first so many points are in the factor.
    age: int  # Fits since the last rebuild.
    radius: float
    low: float  # The first output is modelled as log(1 + (value - low) / bend).
    bend: float


class Kriging(NamedTuple):
    """The points with their values, and what was fitted to them.

    Attributes:
        centre, metric: A point x has the coordinates z = (metric⁻¹·(x - centre)) / radius.
        coordinates: Those of the fitted points, a column each, and in the last row |z|².
        factor: The rows of the kernel matrix's Cholesky factor, one after the other.
        weights: A row for each output. The last entry is the value that it is measured from.
    """

    fit: Fit
    points: Floats
    values: Floats
    centre: Floats
    metric: Floats
    coordinates: Floats
    factor: Floats
    weights: Floats
    z: Floats
    scratch: Floats
    spare: Floats
    order: Ints


def new_kriging(context: Context, axes: int, outputs: int, room: int) -> Kriging:
    """`room` is the most points that are added between two fits."""
    size = min(max((axes + 1) * (axes + 2), 30), MOST_POINTS)
    most = size + size // 5
    rows = most + room
    return Kriging(
        context.record("fit", Fit(size=size)),
        context.array("points", (rows, axes)),
        context.array("values", (rows, outputs)),
        context.array("centre", axes),
        context.array("metric", (axes, axes)),
        context.array("coordinates", (axes + 1, most)),
        context.array("factor", most * (most + 1) // 2),
        context.array("weights", (outputs, most + 1)),
        z=np.zeros(axes),
        scratch=np.zeros((2, rows)),
        spare=np.zeros((rows, axes + outputs)),
        order=np.zeros(rows, np.int64),
    )


@routine
def add(model: Kriging, point: Floats, values: Floats) -> None:
    """Keep a point for the next fit. Without room, it takes the place of the latest."""
    row = min(model.fit.count, len(model.points) - 1)
    copy_row(point, model.points[row])
    copy_row(values, model.values[row])
    model.fit.count = row + 1


@routine
def refit(model: Kriging, centre: Floats, factor: Floats, sigma: float) -> None:
    """Take in the new points. The distribution is N(centre, sigma²·factor·factorᵀ)."""
    fit, most = model.fit, model.coordinates.shape[1]
    fit.age += 1
    # The metric changes with each generation, but a rebuild takes time as the cube of the size.
    rebuilds = fit.count > most or fit.age > (fit.fitted / 110) ** 2
    if rebuilds:
        copy_row(centre, model.centre)
        for axis in range(len(centre)):
            for other in range(axis + 1):
                model.metric[axis, other] = sigma * factor[axis, other]
        _put_nearest_first(model)
        fit.age = fit.fitted = 0
    for row in range(fit.fitted, fit.count):
        if fit.fitted < (fit.size if rebuilds else most):
            _extend_factor(model, row)
    fit.count = fit.fitted
    if rebuilds and fit.count:
        _choose_warp(model)
    for output in range(len(model.weights)):
        _whiten_values(model, output)
        _finish_weights(model, model.weights[output])


@routine
def predict(model: Kriging, point: Floats, out: Floats) -> None:
    """Each output at a point. The first is warped."""
    covariances = model.scratch[0]
    _covariances(model, _locate(model, point), covariances)
    for output in range(len(model.weights)):
        weights = model.weights[output]
        out[output] = weights[-1] + dot(weights, covariances, model.fit.fitted)


@inline
def warp(fit: Fit, value: float) -> float:
    """Flatten the largest values, which would otherwise decide the whole fit."""
    above = (value - fit.low) / fit.bend
    return math.log1p(above) if above > 0 else above


@inline
def unwarp(fit: Fit, warped: float) -> float:
    return fit.low + fit.bend * (math.expm1(min(warped, 300.0)) if warped > 0 else warped)


@routine
def _locate(model: Kriging, point: Floats) -> float:
    """Put a point's coordinates in `z`, and give |z|²."""
    z, metric, shrink = model.z, model.metric, 1 / model.fit.radius
    for axis in range(len(z)):
        offset = (point[axis] - model.centre[axis]) * shrink
        z[axis] = (offset - dot(metric[axis], z, axis)) / metric[axis, axis]
    return dot(z, z, len(z))


@arithmetic
def _kernel(product: float, square: float, other_square: float) -> float:
    r = math.sqrt(max(square + other_square - 2 * product, 0.0)) * (1 / _LENGTH)
    matern = (1 + r + r * r * (1 / 3)) * vector_math.exp(-r)
    return matern + _TREND * (1 + product) * (1 + product) + _BOWL * (1 + square * other_square)


@routine
def _covariances(model: Kriging, square: float, out: Floats) -> None:
    """Those of `z` with the fitted points. It leaves the dot products in the second scratch row."""
    count, products, squares = model.fit.fitted, model.scratch[1], model.coordinates[-1]
    for row in range(count):
        products[row] = 0.0
    for axis in range(len(model.z)):
        column, along = model.coordinates[axis], model.z[axis]
        for row in range(count):
            products[row] += along * column[row]
    for row in range(count):
        out[row] = _kernel(products[row], square, squares[row])


@routine
def _solve_lower(model: Kriging, vector: Floats) -> None:
    first = 0
    for row in range(model.fit.fitted):
        entries = model.factor[first:]
        vector[row] = (vector[row] - dot(entries, vector, row)) / entries[row]
        first += row + 1


@routine
def _extend_factor(model: Kriging, row: int) -> None:
    fit, place = model.fit, model.fit.fitted
    entries, square = model.factor[place * (place + 1) // 2 :], _locate(model, model.points[row])
    _covariances(model, square, entries)
    nearest = _NEAREST**2 * len(model.z) / fit.radius**2
    for other in range(place):
        if square + model.coordinates[-1, other] - 2 * model.scratch[1, other] < nearest:
            return
    _solve_lower(model, entries)
    variance = _kernel(square, square, square)
    pivot = variance * (1 + 1e-8) - dot(entries, entries, place)
    if not 1e-9 * variance < pivot < math.inf:
        return
    entries[place], model.coordinates[-1, place] = math.sqrt(pivot), square
    for axis in range(len(model.z)):
        model.coordinates[axis, place] = model.z[axis]
    copy_row(model.points[row], model.points[place])
    copy_row(model.values[row], model.values[place])
    fit.fitted += 1


@inline
def _put_nearest_first(model: Kriging) -> None:
    fit, squares, axes = model.fit, model.scratch[0], len(model.z)
    order, fit.radius = model.order[: fit.count], 1.0
    for row in range(fit.count):
        order[row], squares[row] = row, _locate(model, model.points[row])
        copy_row(model.points[row], model.spare[row])
        copy_row(model.values[row], model.spare[row, axes:])
    sort_rows(squares, order)
    for row in range(fit.count):
        copy_row(model.spare[order[row], :axes], model.points[row])
        copy_row(model.spare[order[row], axes:], model.values[row])
    if fit.count:
        fit.radius = math.sqrt(max(squares[order[2 * min(fit.count, fit.size) // 3]], axes))


@inline
def _choose_warp(model: Kriging) -> None:
    """Take the bend under which the values are likeliest, with a leaning to none."""
    fit, values = model.fit, model.scratch[0]
    order = model.order[: fit.count]
    for row in range(fit.count):
        order[row], values[row] = row, model.values[row, 0]
    sort_rows(values, order)
    fit.low = values[order[0]]
    whole = values[order[-1]] - fit.low + 1e-300
    quarter = values[order[fit.count // 4]] - fit.low or whole
    chosen, lowest = whole, math.inf
    for option, bend in enumerate((1e6 * whole, 6 * quarter, quarter)):
        fit.bend = bend
        _whiten_values(model, 0)
        misfit = math.log(dot(model.weights[0], model.weights[0], fit.count) + 1e-300) / 2
        misfit += math.log(bend) + (0.2 if option else 0.0)
        for row in range(fit.count):  # The warp's Jacobian.
            misfit += warp(fit, values[row]) / fit.count
        if misfit < lowest:
            chosen, lowest = bend, misfit
    fit.bend = chosen


@routine
def _whiten_values(model: Kriging, output: int) -> None:
    weights = model.weights[output]
    weights[-1] = model.values[0, output] if output else 0.0
    for row in range(model.fit.fitted):
        value = model.values[row, output]
        weights[row] = value - weights[-1] if output else warp(model.fit, value)
    _solve_lower(model, weights)


@inline
def _finish_weights(model: Kriging, weights: Floats) -> None:
    """Solve with the factor's transpose."""
    for row in range(model.fit.fitted - 1, -1, -1):
        entries = model.factor[row * (row + 1) // 2 :]
        weight = weights[row] = weights[row] / entries[row]
        for other in range(row):
            weights[other] -= weight * entries[other]
