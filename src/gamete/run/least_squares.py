"""Fitting a model to data."""

from typing import Unpack

from gamete.run.optimize import Fitness, run_settings
from gamete.run.results.result import Result
from gamete.run.settings import Keywords, Settings
from gamete.spaces.rows.layout import Layout
from gamete.spaces.rows.parts import SearchSpace


def least_squares(residuals: Fitness, space: SearchSpace, **keywords: Unpack[Keywords]) -> Result:
    """Find the solution whose residuals have the least sum of squares, which is the result's value.

    It needs far fewer evaluations than `minimize` does for that sum, since it models each residual.
    Once it has the nearest fit, it looks for a better one elsewhere until a stopping rule holds.

    Args:
        residuals: A function of one solution that returns an array of up to 100,000 numbers, such
            as (model - data) / sigma. With constraints it returns that array and then their
            outputs, or a dict with the key "residuals". With `batch=True`, one row a solution.
        space: What a solution is, as for `optimize`.
        **keywords: Those of `minimize`. `initial=[guess]` gives the start and each gene's scale.
    """
    return run_settings(residuals, Settings(Layout(space), {"value": "min"}, keywords, "residuals"))
