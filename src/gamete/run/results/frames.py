"""Tables for pandas, which stays optional."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from gamete.core.optional import require

if TYPE_CHECKING:
    import pandas


def data_frame(data: Any) -> "pandas.DataFrame":
    frame: pandas.DataFrame = require("pandas", "to_frame()").DataFrame(data)
    return frame


def flatten(solution: Any, name: str = "") -> dict[str, Any]:
    """A solution as columns: `a.b` for a nested gene, and `x[0]` for an item of an array."""
    if isinstance(solution, np.ndarray) and solution.ndim:
        items = zip(np.ndindex(solution.shape), solution.ravel().tolist(), strict=True)
        return {f"{name or 'x'}[{','.join(map(str, at))}]": value for at, value in items}
    if not isinstance(solution, Mapping):
        return {name or "x": solution}
    columns: dict[str, Any] = {}
    for key, inner in solution.items():
        columns |= flatten(inner, f"{name}.{key}" if name else str(key))
    return columns
