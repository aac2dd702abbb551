"""Tables for pandas, which stays optional."""

from typing import TYPE_CHECKING, Any

from gamete.core.optional import require

if TYPE_CHECKING:
    import pandas


def data_frame(data: Any) -> "pandas.DataFrame":
    frame: pandas.DataFrame = require("pandas", "to_frame()").DataFrame(data)
    return frame
