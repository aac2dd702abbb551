"""The keywords of a run, checked before anything is evaluated."""

import math
import os
import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypedDict

import numpy as np

from gamete.algorithms.default.variety import for_optima
from gamete.algorithms.protocol.cases import vector_asked_by
from gamete.algorithms.protocol.search import Algorithm, Task, require_algorithm
from gamete.core import checks
from gamete.core.cells import Bins, checked_bins
from gamete.core.counters import Counters, new_counters
from gamete.core.errors import FormError
from gamete.core.goals import Constraint, Goals
from gamete.jit.arrays import Bools, Words
from gamete.run.results.view import GenerationView
from gamete.run.stopping import Limits, new_limits
from gamete.run.unknown_names import refuse_unknown
from gamete.spaces.rows.layout import Layout

MAX_CONCURRENCY = 100_000
_PROBES, _ENOUGH_PASSES = 200, 6
Function = Callable[[Any], Any]


class Keywords(TypedDict, total=False):
    """What `optimize`, `minimize` and `maximize` take. docs/running.md explains each."""

    algorithm: Algorithm | None
    max_evals: int | None
    max_generations: int | None
    max_time: float | None
    target: float | None
    patience: int | None
    horizon: int | None
    constraints: Mapping[str, Constraint] | None
    descriptors: Mapping[str, Bins] | None
    seed: int | None
    optima: bool
    initial: Iterable[Any] | None
    known: Any
    repair: Callable[[Any], Any] | None
    valid: Callable[[Any], object] | None
    batch: bool
    workers: Any
    concurrency: int | None
    asynchronous: bool
    timeout: float | None
    noisy: bool
    dynamic: bool
    on_error: Literal["raise", "skip"]
    cache: bool | None
    store: str | os.PathLike[str] | None
    accept_changes: bool
    callback: Callable[[GenerationView], object] | None
    progress: bool | None


class Settings:
    """Checked keywords, with their defaults."""

    def __init__(
        self,
        layout: Layout,
        objectives: Any,
        keywords: Mapping[str, Any],
        vector: str | None = None,
    ) -> None:
        refuse_unknown(keywords, Keywords.__annotations__)
        given = {name: value for name, value in keywords.items() if value is not None}

        def checked(name: str, default: Any, check: Callable[..., Any], *arguments: Any) -> Any:
            return check(name, given[name], *arguments) if name in given else default

        stops = ("max_evals", "max_generations", "max_time", "target", "patience")
        self.layout, self.given = layout, given
        asker = given.get("algorithm")
        further = _descriptors(given, layout), vector or vector_asked_by(asker)
        self.goals = Goals(objectives, given.get("constraints"), *further)
        self.limits: Limits = new_limits(self.goals.signs[0], *map(given.get, stops))
        self.has_patience = "patience" in given
        self.horizon: int | None = checked("horizon", None, checks.whole, 1)
        self.concurrency: int = checked("concurrency", 1, checks.whole, 1, MAX_CONCURRENCY)
        self.seed: int = checked("seed", secrets.randbits(32), checks.whole, 0, 2**128)
        self.algorithm: Algorithm | None = checked("algorithm", None, require_algorithm)
        if checked("optima", False, checks.flag):
            self.algorithm = for_optima(self.algorithm, self.goals, bool(given.get("dynamic")))
        self.repair: Function | None = checked("repair", None, checks.function, "solution")
        self.valid: Function | None = checked("valid", None, checks.function, "solution")
        self.callback: Function | None = checked("callback", None, checks.function, "view")
        self.batch: bool = checked("batch", False, checks.flag)
        self.on_error: str = checked("on_error", "raise", checks.one_of, ("raise", "skip"))
        self.cache: bool | None = checked("cache", None, checks.flag)
        self.noisy: bool = checked("noisy", False, checks.flag)
        self.dynamic: bool = checked("dynamic", False, checks.flag)
        self.progress: bool | None = checked("progress", None, checks.flag)
        self.workers: Any = given.get("workers")  # Checked when they are started.
        self.asynchronous: bool = checked("asynchronous", False, checks.flag)
        self.timeout: float | None = checked("timeout", None, _seconds)
        self.store: Path | None = checked("store", None, _path)
        self.accept_changes: bool = checked("accept_changes", False, checks.flag)
        #: The evaluations, generations and seconds that a stored run planned for.
        self.stored_horizon: list[float] | None = None
        self.rarely_valid: bool | None = None  #: Found out at the first start.
        self.initial = self._pack_initial(given.get("initial", ()))
        self._check_together(given)

    def _check_together(self, given: Mapping[str, Any]) -> None:
        if "target" in given and self.goals.count > 1:
            raise ValueError(f"target needs one objective, and there are {self.goals.count}")
        if self.goals.bins and self.goals.count > 1:
            raise ValueError(f"descriptors takes one objective, not {self.goals.count}")
        if self.goals.bins and self.dynamic:
            raise ValueError("descriptors takes no dynamic=True, which makes an archive stale")
        if self.accept_changes and not self.store:
            raise ValueError("accept_changes=True needs a store to accept them in")
        if self.noisy and self.dynamic:
            raise ValueError("noisy=True averages old values, which dynamic=True makes stale")
        for name in ("noisy", "dynamic"):
            if getattr(self, name):
                if self.cache:
                    raise ValueError(f"cache=True would keep stale values with {name}=True")
                self.cache = False
        if "known" in given:
            if self.dynamic:
                raise ValueError("known has old values, which dynamic=True makes stale")
            self.cache = self.cache is not False  # So that they are not evaluated again.
        if self.valid and not self.repair:
            for index, solution in enumerate(self.layout.decode(self.initial).solutions()):
                if not self.valid(solution):
                    raise ValueError(f"initial[{index}] fails valid: {checks.shown(solution)}")

    def _pack_initial(self, initial: Any) -> Words:
        if isinstance(initial, Mapping | str) or not isinstance(initial, Iterable):
            raise TypeError(f"initial must be a list of solutions, not {checks.shown(initial)}")
        rows = [self._completed(solution, index) for index, solution in enumerate(initial)]
        return np.array(rows, np.uint64).reshape(len(rows), self.layout.words)

    def _completed(self, solution: Any, index: int) -> Words:
        """An initial solution, with random values for the genes that it does not name."""
        layout, name = self.layout, f"initial[{index}]"
        with suppress(FormError):
            return layout.pack(solution, name)
        rng, rows = np.random.default_rng(index), np.zeros((1, layout.words), np.uint64)
        for _ in range(_PROBES):
            layout.draw(rng, rows)
            rows[0] = layout.pack(solution, name, rows[0], partial=True)
            if not self.valid or self.admits(rows)[0]:
                break
        return rows.ravel()

    @property
    def needs_workers(self) -> bool:
        """Whether the fitness must be called from somewhere other than this thread."""
        is_alone = self.workers is None or (type(self.workers) is int and self.workers == 1)
        return not is_alone or self.timeout is not None or self.asynchronous

    def task(self, caches: bool = False) -> Task:
        self.layout = self.layout.around(self.initial)  # Only now: a store may supply the guesses.
        admits = self.admits if self.valid and not self.repair else None
        if self.rarely_valid is None:
            self.rarely_valid = bool(admits and not self.algorithm) and self._few_pass()
        arguments = self.initial, self.dynamic, self.noisy, self.concurrency
        rules = admits, self.rarely_valid, bool(self.repair)
        return Task(self.layout, self.goals, *arguments, caches, *rules)

    def admits(self, genes: Words) -> Bools:
        """Which of these rows pass `valid`."""
        solutions = self.layout.decode(genes).solutions()
        return np.array([bool(self.given["valid"](x)) for x in solutions], np.bool_)

    def _few_pass(self) -> bool:
        rng, row = np.random.default_rng(0), np.zeros((1, self.layout.words), np.uint64)
        passes = 0
        for _ in range(_PROBES):
            self.layout.draw(rng, row)
            if (passes := passes + int(self.admits(row)[0])) == _ENOUGH_PASSES:
                return False
        return True

    def new_counters(self) -> Counters:
        """A clock with the horizon, which by default is this call's budget."""
        if self.stored_horizon is not None:
            return new_counters(*self.stored_horizon)
        if self.horizon is not None:
            return new_counters(self.horizon)
        counts = self.limits.max_evals, self.limits.max_generations
        evaluations, generations = (math.inf if n == checks.LARGEST else max(n, 1) for n in counts)
        return new_counters(evaluations, generations, self.limits.max_time)


def _descriptors(given: Mapping[str, Any], layout: Layout) -> Iterable[str]:
    """The keyword's bins, or else the names that the algorithm asks for."""
    asked = tuple(getattr(given.get("algorithm"), "descriptors", ()))
    if "descriptors" not in given:
        return asked
    bins = checked_bins(given["descriptors"], layout.words)
    if asked and asked != tuple(bins):
        raise ValueError(f"descriptors must be those that the algorithm asks for, {asked}")
    return bins


def _seconds(name: str, value: Any) -> float:
    return checks.number(name, value, 0, 1e9, above=True)


def _path(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise TypeError(f"{name} must be the path of a file, not {checks.shown(value)}")
    return Path(value)
