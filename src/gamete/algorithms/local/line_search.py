"""Searching along a line, by fitting parabolas to the merits of the lengths tried."""

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Floats
from gamete.jit.records import Record, record

#: A round of differences costs far more than a trial, so the line is searched quite closely.
_WORTHWHILE = 0.02
_MOST_ROUNDS = 6
_MOST_AT_ONCE = 6


@record
class LineSearchState(Record):
    length: float
    slope: float
    shortest: float
    rounds: int
    rounds_wanted: int


class LineSearch:
    """Each round tries one length, or with more workers several around it."""

    def __init__(self, context: Context, concurrency: int, kept: int, only_shorter: bool) -> None:
        """`kept` is how many numbers the caller keeps with each trial."""
        ranks = np.arange(1, min(concurrency, _MOST_AT_ONCE) + 1)
        self._factors = 1.7 ** (ranks // 2 * (-1.0) ** (ranks + 1))
        if only_shorter:  # A longer step may have more merit, and leave the constraints far behind.
            self._factors = 0.6 ** (ranks - 1.0)
        self._progress = context.record("progress", LineSearchState())
        # Each row is a length, the change in merit, and the caller's numbers.
        self._tried = context.array("tried", (_MOST_ROUNDS * len(ranks), 2 + kept))
        self.width = len(ranks)

    def begin(self, length: float, slope: float, shortest: float, rounds: int) -> None:
        """Start from `length`. Once something is gained, stop after `rounds` in all."""
        progress = self._progress
        progress.length, progress.slope, progress.shortest = length, slope, shortest
        progress.rounds, progress.rounds_wanted = 0, rounds if len(self._factors) < 4 else 1

    def lengths(self) -> Floats:
        return np.asarray(self._progress.length * self._factors)

    def learn(self, changes: Floats, kept: Floats) -> bool:
        """Take in a round. False once the search is over."""
        progress, rows = self._progress, np.column_stack([self.lengths(), changes, kept])
        self._tried[progress.rounds * len(rows) :][: len(rows)] = rows
        progress.rounds += 1
        tried = self._tried[: progress.rounds * len(rows)]
        progress.length = _next_length(tried[:, 0], tried[:, 1], progress.slope) or 0.0
        allowed = progress.rounds_wanted if tried[:, 1].min() < 0 else _MOST_ROUNDS
        return progress.length > progress.shortest and progress.rounds < allowed

    def best(self) -> tuple[float, Floats]:
        """The best trial's change in merit, and what was kept with it."""
        row = self._tried[self._tried[: self._progress.rounds * len(self._factors), 1].argmin()]
        return row[1], row[2:]


def vertex(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Where parabolas through three points, on the first axis, are lowest, and their values there.

    Both are NaN where a parabola has no lowest point.
    """
    left, right = (y[1] - y[0]) / (x[1] - x[0]), (y[2] - y[1]) / (x[2] - x[1])
    bend = np.where(right > left, (right - left) / (x[2] - x[0]), np.nan)
    slope = left + bend * (x[1] - x[0])
    return x[1] - slope / (2 * bend), y[1] - slope * slope / (4 * bend)


def _next_length(lengths: Floats, changes: Floats, slope: float) -> float | None:
    """The length to try next, or None if the best one will do. `changes` are from length 0."""
    order = np.argsort(lengths)
    x, y = np.append(0, lengths[order]), np.append(0, changes[order])
    best = int(np.argmin(y))
    if best == 0 or len(x) == 2:
        bend = (y[1] - slope * x[1]) / x[1] ** 2
        length = -slope / (2 * bend) if bend > 0 else np.inf
        if best == 0:
            return float(np.clip(length / x[1], 0.01 if np.isfinite(bend) else 0.2, 0.5) * x[1])
        expected = slope * length / 2
    else:
        three = slice(min(best, len(x) - 2) - 1, None)
        length, expected = map(float, vertex(x[three], y[three]))
        if np.isnan(length):
            length, expected = np.inf, -np.inf if best == len(x) - 1 else 0.0
    return float(min(length, 8 * x[best])) if expected < y[best] * (1 + _WORTHWHILE) else None
