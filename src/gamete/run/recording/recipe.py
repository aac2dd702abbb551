"""The keywords of a run as text, for a person who wants to repeat it."""

import os

from gamete.core import checks
from gamete.run.settings import Settings

# The result has the first four itself, and the rest do not change a run.
_LEFT_OUT = (
    *("seed", "horizon", "concurrency", "algorithm"),
    *("workers", "store", "accept_changes", "progress"),
)


def recipe(settings: Settings) -> dict[str, str]:
    listed = {"objectives": repr(settings.goals.objectives)}
    for name, value in settings.given.items():
        if name == "initial":
            listed[name] = f"{len(settings.initial):,} given solutions"
        elif name == "known" and not isinstance(value, str | os.PathLike):
            listed[name] = "given results"
        elif name == "constraints":
            listed[name] = repr(settings.goals.constraints)
        elif name == "descriptors":
            listed[name] = repr(settings.goals.bins)
        elif name not in _LEFT_OUT:
            listed[name] = str(getattr(value, "__name__", None) or checks.shown(value))
    if settings.algorithm is None:
        listed["algorithm"] = "None"
    return listed
