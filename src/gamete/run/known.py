"""Reading `known=`: results from elsewhere, in any form that it takes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gamete.core import checks
from gamete.core.errors import FormError, warn
from gamete.core.goals import Goals
from gamete.evaluation.log import KNOWN, Evaluated
from gamete.evaluation.outputs import OutputReader
from gamete.evaluation.replies import Reply
from gamete.run.settings import Settings

#: What names a result in a message, its solution, and its outputs or a failure's `Reply`.
Given = tuple[str, Any, Any]


def read_known(settings: Settings) -> list[Evaluated]:
    """The results that lie in the space and pass `valid`. A warning counts the others."""
    results: list[Evaluated] = []
    outside: list[str] = []
    for name, solution, outputs in _given(settings.given.get("known", ()), settings):
        reply = outputs if isinstance(outputs, Reply) else read_reply(name, outputs, settings.goals)
        try:
            genes = settings.layout.pack(solution, name)
            if settings.valid and not settings.admits(genes[None])[0]:
                raise ValueError(f"{name} fails valid")
        except FormError:
            raise
        except ValueError as error:
            outside.append(str(error))
        else:
            results.append(Evaluated(-1, 0, genes.tobytes(), reply, KNOWN))
    if outside:
        total = len(results) + len(outside)
        warn(
            f"{len(outside):,} of {total:,} known results lie outside the space, and are left out."
            f" The first: {outside[0]}"
        )
    return results


def read_reply(name: str, outputs: Any, goals: Goals) -> Reply:
    """Outputs that a user gives, in any form that a fitness may return."""
    try:
        numbers, extras = OutputReader(goals.outputs, goals.vector).read(outputs)
    except ValueError as error:
        raise wrong_result(name, error) from None
    return Reply(numbers, 0.0, extras=extras)


def wrong_result(name: str, error: ValueError) -> ValueError:
    cause = str(error).replace("it must return", "it must be").replace("it returned", "it has")
    return ValueError(f"the result of {name} is wrong: {cause}")


def _given(known: Any, settings: Settings) -> Iterator[Given]:
    if isinstance(known, str | os.PathLike):
        return _from_store(known)
    if isinstance(known, Mapping) or not isinstance(known, Iterable):
        raise TypeError(
            "known must be a list of (solution, outputs), a DataFrame, or the path of a sheet or a"
            f" store, not {checks.shown(known)}"
        )
    return _from_pairs(known)


def _from_pairs(pairs: Iterable[Any]) -> Iterator[Given]:
    for index, pair in enumerate(pairs):
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError(f"known[{index}] must be (solution, outputs), not {checks.shown(pair)}")
        yield f"known[{index}]", pair[0], pair[1]


def _from_store(path: str | os.PathLike[str]) -> Iterator[Given]:
    from gamete.run.store.reading import Contents

    for number, (solution, outputs) in enumerate(Contents(path).results(), start=1):
        yield f"result {number} of {path}", solution, outputs
