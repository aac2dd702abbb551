"""What a run gives back."""

import html
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from gamete.algorithms.protocol.search import Algorithm
from gamete.core import checks
from gamete.core.errors import warn
from gamete.core.goals import Goals
from gamete.evaluation.failures import Failure
from gamete.evaluation.log import KNOWN, Evaluated
from gamete.jit.arrays import Floats, Words
from gamete.run.results import variety
from gamete.run.results.archive import Archive
from gamete.run.results.frames import data_frame
from gamete.run.results.front import Front, Point
from gamete.run.results.history import History
from gamete.run.results.pictures import pictures
from gamete.run.results.trace import Trace
from gamete.spaces.rows.layout import Layout

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

Picture = Literal[
    "progress",
    "front",
    "archive",
    "hypervolume",
    "violation",
    "importances",
    "tour",
    "diversity",
    "rates",
]
MAX_TOP = 100
_ITEMS = 30
_LINE = re.compile(r"(.{1,80}(?:,(?= )|$)|.+?(?:,(?= )|$)) ?")  # It breaks only after a comma.


class SeveralObjectivesError(ValueError, AttributeError):
    """A run with several objectives has no single best solution."""


class NotAskedForError(ValueError, AttributeError):
    """The run lacked the keyword that this part of a result needs."""


class Violations(dict[str, float]):
    """By how much each broken constraint fails, in its own units. One that holds gives 0."""

    def __init__(self, excesses: Iterable[tuple[str, float]] = ()) -> None:
        self._all = dict(excesses)
        super().__init__((name, excess) for name, excess in self._all.items() if excess > 0)

    def __missing__(self, name: str) -> float:
        return max(0.0, self._all[name])


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The outcome of a run.

    Attributes:
        front: With several objectives, their trade-off. With one, just the best solution.
        feasible: Whether any solution met every constraint. If none did, the least violating one
            is returned, and `violations` says what it breaks.
        evaluations: The fitness calls made; a batch counts its rows.
        generations: The number of the last generation reached. The first population is 0.
        stop_reason: A stopping keyword's name, "callback", "exhausted", "interrupted" or "error".
        seconds: The time that the search took, without compilation.
        seed, horizon, concurrency: The settings that repeat the run. `horizon` is None where no
            number of evaluations was planned for.
        cache_hits: Candidates that needed no call, because their value was known.
        failure_count: Failed evaluations. `failures` has the first 100.
        algorithm: The algorithm that ran, with its defaults filled in.
        trace: The population's diversity and the changing rates, in a sample of the generations.
    """

    front: Front
    feasible: bool
    violations: Violations
    evaluations: int
    generations: int
    stop_reason: str
    seconds: float
    seed: int
    horizon: int | None
    concurrency: int
    cache_hits: int
    failure_count: int
    failures: list[Failure]
    history: History
    trace: Trace
    algorithm: Algorithm
    layout: Layout
    _goals: Goals
    _recipe: dict[str, str]
    _outputs: dict[str, Any]
    _hall_of_fame: tuple[Words, Floats] = field(repr=False)
    _front_genes: Words = field(repr=False)
    _archive: Archive | None
    _optima: variety.Valued | None
    _is_exact: bool  # One evaluation gives a solution's value.
    _evaluations: Iterable[Evaluated] = field(repr=False)

    @property
    def best(self) -> Any:
        """The best solution that was ever evaluated, as the fitness received it."""
        self._require_one_objective("best")
        return self.front.solutions[0]

    @property
    def value(self) -> float:
        """The best solution's value, in the fitness's own sign."""
        self._require_one_objective("value")
        return float(self.front.values[0, 0])

    @property
    def outputs(self) -> dict[str, Any]:
        """Every named output of the best solution."""
        self._require_one_objective("outputs")
        return self._outputs

    @property
    def archive(self) -> Archive:
        """The best feasible solution that was ever evaluated in each cell of `descriptors`."""
        if self._archive is None:
            raise NotAskedForError(
                'only a run with descriptors has an archive: give descriptors={"width":'
                " gm.Bins(0, 1, 20)}, for outputs that the fitness names"
            )
        return self._archive

    def top(self, k: int, *, apart: float | None = None) -> list[Point]:
        """The `k` best distinct feasible solutions, up to 100, as (solution, value), best first.

        Args:
            apart: The least distance between any two, above 0 and up to 1. For numbers, it is the
                mean difference of a gene as a share of its range. They are then chosen from all
                the evaluations that were recorded, and there may be fewer than `k`.
        """
        self._require_one_objective("top")
        count = checks.whole("k", k, 1, MAX_TOP)
        genes, values = self._hall_of_fame[0][:count], self._hall_of_fame[1][:count]
        if apart is not None:
            least = checks.number("apart, a share of the space,", apart, 0, 1, above=True)
            groups, goals = self._solutions_on_record(), self._goals
            genes, values = variety.best_apart(groups, self.layout, goals, count, least)
        return self._points(genes, values)

    @property
    def optima(self) -> list[Point]:
        """Each separate optimum that was found, as (solution, value), best first."""
        if self._optima is None:
            raise NotAskedForError(
                "only a run with optima=True lists optima. After any run, top(k, apart=0.1) gives"
                " good solutions that differ"
            )
        count = int(self.feasible)
        best = self._hall_of_fame[0][:count], self._hall_of_fame[1][:count]
        return self._points(*variety.led_by(best, self._optima, self.layout, self._goals))

    def _points(self, genes: Words, values: Floats) -> list[Point]:
        solutions = self.layout.decode(genes).solutions() if len(genes) else ()
        return list(map(Point, solutions, values.tolist()))

    def _solutions_on_record(self) -> list[variety.Valued]:
        groups, layout, goals = [self._hall_of_fame], self.layout, self._goals
        if self._is_exact:
            scores = self.trace.scores.reshape(-1, len(goals.names))
            traced = variety.feasible_among(
                self.trace.genes.reshape(-1, layout.words), scores, goals
            )
            groups += [traced, variety.feasible_evaluations(self._evaluations, layout, goals)]
            if self._archive is not None:
                groups.append((self._archive._genes, self._archive.values))
        return [*groups, self._optima] if self._optima else groups

    def to_frame(self) -> "pandas.DataFrame":
        """One row for each recorded evaluation, as corrected, and for each known result.

        It has the `id`, the `generation`, the genes, the outputs, the `status`, and a failure's
        `kind` and `message`. `known=` takes it back. If some were not recorded, it warns.
        """
        from gamete.run.tables.writing import entries_of, frame_columns

        entries = list(entries_of(self.layout, self._goals, self._evaluations))
        recorded = sum(entry.get("origin") != KNOWN for entry in entries)
        in_flight = self.concurrency * (self.stop_reason in ("interrupted", "error"))
        if recorded + in_flight < self.evaluations:
            warn(
                f"only {recorded:,} of the {self.evaluations:,} evaluations were recorded. The log"
                " in memory is limited, while store= keeps every call of a fitness that is neither"
                " compiled nor a batch"
            )
        return data_frame(frame_columns(self.layout, self._goals.outputs, entries))

    def importances(self, objective: str | None = None) -> dict[str, float]:
        """How much each gene matters, as shares that sum to 1, the largest first.

        A share is the variance that a gene causes, alone or with others, in a model of the
        recorded evaluations, as all genes vary evenly over the space.

        Args:
            objective: The name of an objective or a constraint. By default, the mean over the
                objectives.
        """
        from gamete.run.results.importances import importances

        names = self._goals.names
        chosen = self.front.objectives if objective is None else [objective]
        columns = [names.index(checks.one_of("objective", name, names)) for name in chosen]
        return importances(self.layout, self._goals, self._evaluations, columns)

    def summary(self) -> dict[str, str]:
        """The few facts that a person wants first."""
        if len(self.front.objectives) == 1:
            facts = {"value": f"{self.value:.10g}", "best": _outline(self.best)}
        else:
            knee = ", ".join(f"{k}={v:.6g}" for k, v in self.front.knee().value.items())
            facts = {"front": f"{len(self.front):,} solutions", "knee": knee}
        if self._optima:
            facts["optima"] = f"{len(self.optima):,}"
        if self._archive is not None:
            facts["archive"] = f"{len(self._archive):,} of {self._archive.cell_count:,} cells"
        if not self.feasible:
            facts["infeasible"] = ", ".join(f"{k} by {v:.6g}" for k, v in self.violations.items())
        failed = f", {self.failure_count:,} failed" if self.failure_count else ""
        return facts | {
            "evaluations": f"{self.evaluations:,} in {self.seconds:.3g} s{failed}",
            "stop_reason": self.stop_reason,
            "algorithm": f"{type(self.algorithm).__name__}, seed {self.seed}",
        }

    @overload
    def plot(
        self, kind: Picture | None = None, *, ax: "Axes | None" = None, **options: Any
    ) -> "Axes": ...

    @overload
    def plot(
        self, kind: Literal["genes"], *, ax: "Axes | Sequence[Axes] | None" = None, **options: Any
    ) -> "list[Axes]": ...

    def plot(self, kind: str | None = None, *, ax: Any = None, **options: Any) -> Any:
        """Draw the run on Matplotlib axes, and return them.

        Args:
            kind: "progress", "front", "archive", "hypervolume", "violation", "importances", "tour",
                "diversity", "rates" or "genes". By default the archive, the front or the tour if
                there is one, and else progress.
            ax: Where to draw: for "genes", one for each gene. By default, in a new figure.
            **options: `objective=`, a name, for "progress", "importances" and "genes"; `genes=`,
                a list of names, for "genes"; `problem=` for "tour", unless `gm.solve` made it;
                `descriptors=`, one or two names, for "archive".
        """
        return pictures("plots").plot(self, kind, ax, options)

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write the run as one HTML file that opens offline, and return its path."""
        written: Path = pictures("page").write(self, path)
        return written

    def _repr_html_(self) -> str:
        cell = '<{0} style="text-align: left">{1}</{0}>'.format
        rows = [cell("th", k) + cell("td", html.escape(v)) for k, v in self.summary().items()]
        # The classes keep a notebook from reading what lies between two $ signs as a formula.
        opening = '<table class="tex2jax_ignore mathjax_ignore">'
        return opening + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"

    def __repr__(self) -> str:
        lines = ["Result"]
        for name, text in self.summary().items():
            first, *rest = _LINE.findall(text) or [""]
            lines += [f"  {name:<12} {first}", *(" " * 16 + line for line in rest)]
        return "\n".join(lines)

    def _require_one_objective(self, name: str) -> None:
        if len(self.front.objectives) > 1:
            raise SeveralObjectivesError(
                f"a run with several objectives has no single `{name}`: see r.front.solutions and"
                " r.front.values, or r.front.knee() for a compromise"
            )


def _outline(value: Any, room: int = _ITEMS) -> str:
    """A solution on one line: whole and in its own order, unless it has very many genes."""
    if isinstance(value, float):
        return f"{value:.8g}"
    if isinstance(value, np.generic):
        return _outline(int(value) if isinstance(value, np.bool_) else value.item())
    if not (isinstance(value, dict | list) or (isinstance(value, np.ndarray) and value.ndim)):
        return checks.shown(value)
    inner = 2 * room // max(len(value), 3)
    if isinstance(value, dict):
        pairs = islice(value.items(), room)
        texts = [f"{checks.shown(name)}: {_outline(gene, inner)}" for name, gene in pairs]
    else:
        texts = [_outline(item, inner) for item in value[:room]]
    listed = ", ".join(texts + [f"... {len(value):,} in all"] * (len(value) > room))
    return f"{{{listed}}}" if isinstance(value, dict) else f"[{listed}]"
