"""The way up to `gamete.report`, which is loaded only when a picture is wanted."""

import importlib
from typing import Any

_EXTRA = ("matplotlib", "jinja2")


def pictures(module: str) -> Any:
    """A module of `gamete.report`. If the extra is missing, the error says how to install it."""
    try:
        return importlib.import_module(f"gamete.report.{module}")
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA:
            raise
        raise ModuleNotFoundError(
            "plots and reports need Matplotlib and Jinja2. Run: pip install matplotlib jinja2"
            ' (or in a clone of Gamete: pip install ".[plot]")',
            name=error.name,
        ) from None
