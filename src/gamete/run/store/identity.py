"""The settings that make a stored run the run that it is, and how two of them differ."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import gamete
from gamete.core import checks
from gamete.run.engine import Engine
from gamete.run.settings import Settings
from gamete.run.store.encoding import decode, describe, encode

_MODES = {"study": "a Study", "asynchronous": "an asynchronous run", "generations": "a plain run"}
_STOPS = ("max_evals", "max_generations", "max_time", "target", "patience")
_LISTED = 20


def identity(settings: Settings, mode: str, fitness: Any) -> dict[str, Any]:
    """What is known before the algorithm starts."""
    functions = {"fitness": fitness, "repair": settings.repair, "valid": settings.valid}
    return {
        "mode": mode,
        "space": encode(settings.layout.space),
        "objectives": encode(settings.goals.objectives),
        "constraints": encode(settings.goals.constraints),
        "descriptors": encode(settings.goals.bins or list(settings.goals.descriptors) or None),
        "vector": settings.goals.vector,
        "named_algorithm": encode(settings.algorithm),
        "noisy": settings.noisy,
        "dynamic": settings.dynamic,
        "source": {name: function is not None for name, function in functions.items()},
        "stopping": {
            name: encode(settings.given[name]) for name in _STOPS if name in settings.given
        },
    }


def started_identity(engine: Engine) -> dict[str, Any]:
    """The rest, with every default filled in."""
    settings, counters = engine.settings, engine.context.counters
    horizon = counters.horizon_evaluations, counters.horizon_generations, counters.horizon_seconds
    return {
        "algorithm": encode(engine.search.algorithm),
        "seed": settings.seed,
        "horizon": encode(list(horizon)),
        "concurrency": settings.concurrency,
        "cache": engine.caches,
        "rarely_valid": settings.rarely_valid,
        "initial": settings.initial.tobytes().hex(),
        "version": gamete.__version__,
    }


def conflicts(stored: dict[str, Any], own: dict[str, Any], settings: Settings) -> list[str]:
    """Why a call with these settings cannot take up a stored run, but for its algorithm."""
    found = []
    if stored["mode"] != own["mode"]:
        found.append(f"it is {_MODES[stored['mode']]}, and this is {_MODES[own['mode']]}")
    for name in ("space", "objectives", "constraints", "descriptors", "vector", "noisy", "dynamic"):
        found += differences(name, stored.get(name), own[name])
    held = {name: stored[name] for name in ("seed", "concurrency", "cache")}
    held["horizon"] = decode(stored["horizon"][0])
    for name in held:
        if settings.given.get(name, held[name]) != held[name]:
            found.append(
                f"{name} was {str(held[name]).removesuffix('.0')} and is now {settings.given[name]}"
            )
    if "initial" in settings.given and settings.initial.tobytes().hex() != stored["initial"]:
        found.append("initial has other solutions")
    return found


def algorithms_to_compare(stored: dict[str, Any], own: dict[str, Any], filled: Any) -> list[Any]:
    """The stored algorithm and this call's, in the forms that must agree.

    `filled` is this call's with its defaults. Those may have changed since an earlier release.
    """
    before, named = stored["named_algorithm"], own["named_algorithm"]
    if stored["version"] == gamete.__version__ or (before and not named):
        return [stored["algorithm"], filled]
    if not named or not differences("algorithm", stored["algorithm"], filled):
        return [None, None]
    return [_without_open_settings(before or stored["algorithm"], named), named]


def _without_open_settings(old: Any, new: Any) -> Any:
    """An earlier release's algorithm, less what is now left open, which may have had a default."""
    if not all(isinstance(item, dict) and item.get("$") == "gamete" for item in (old, new)):
        return old
    given = {key: value for key, value in new["arguments"].items() if value is not None}
    shared = given.keys() & old["arguments"].keys()
    kept = {key: _without_open_settings(old["arguments"][key], given[key]) for key in shared}
    return old | {"arguments": kept}


def differences(name: str, old: Any, new: Any) -> list[str]:
    return list(islice(_differences(name, old, new), _LISTED))


def _differences(name: str, old: Any, new: Any) -> Iterator[str]:
    kinds = [item.get("$", "mapping") if isinstance(item, dict) else None for item in (old, new)]
    if kinds == ["gamete", "gamete"] and old["name"] == new["name"]:
        before, after = old["arguments"], new["arguments"]
        # An algorithm lists all its settings, so one that is missing came with a later release.
        for key in before if name.startswith("algorithm") else before | after:
            yield from _differences(f"{name}.{key}", before.get(key), after.get(key))
    elif kinds == ["mapping", "mapping"] and list(old) == list(new):
        for key in old:
            yield from _differences(f"{name}[{key!r}]", old[key], new[key])
    elif kinds == ["object", "object"] and old["text"] == new["text"]:
        return  # What lies behind the text is for `Edits` to compare.
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(f"{name}[{index}]", *pair)
    elif kinds == ["mapping", "mapping"]:
        yield f"{name} had {checks.shown(list(old))} and now has {checks.shown(list(new))}"
    elif old != new:
        yield f"{name} was {_shown(old)} and is now {_shown(new)}"


def _shown(data: Any) -> str:
    return checks.shown(decode(data, describe))
