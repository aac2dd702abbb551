"""Sharing evaluations among methods by the progress that each makes.

A method works for a *turn*. If that improves the best solution, the method's weight rises and the
others' fall; if not, its own falls. So whichever keeps the lead gets most evaluations, and the
rest get enough to take the lead from it. Only gains are compared, never the values themselves.
"""

from collections.abc import Sequence

import numpy as np

from gamete.core.state import Context

#: What a method adds to its weight by gaining in every recent turn, and in every turn of many.
_RECENT, _OVERALL = 4.0, 1.0
#: How far one turn moves the recent record: up, and down. The overall one moves less.
_RISE, _FALL, _DRIFT = 0.35, 0.15, 0.1
_NEGLIGIBLE = 0.01  # Of the recent pace.


class Scheduler:
    def __init__(self, context: Context, weights: Sequence[float], debts: Sequence[float]) -> None:
        """For each method: its weight while it gains nothing, and the evaluations it first owes."""
        self._least = np.array(weights)
        self._recent, self._overall, self._owed, self._evaluations, self._gains = context.array(
            "accounts", (5, len(weights))
        )
        self._owed[:] = np.negative(debts)
        self._pace = context.array("pace", 1)  # The recent gain for an evaluation.
        self._available = context.array("available", len(weights))

    def choose(self, available: Sequence[bool]) -> int:
        """Whose turn it is: the available method that is owed the most evaluations."""
        # One that has just become available goes first, unless it is in debt.
        is_back = (self._available < available) & (self._owed == 0)
        self._available[:] = available
        if is_back.any():
            return int(is_back.argmax())
        return int(np.where(available, self._owed, -np.inf).argmax())

    def forget(self, method: int) -> None:
        """A method has finished what it was gaining on, so its recent turns promise nothing."""
        self._recent[method], self._owed[method] = 0, min(self._owed[method], 0)
        self._overall[method] /= 2

    def credit(self, method: int, evaluations: int, gain: float) -> float:
        """Count results, and give how many the method has had in this turn."""
        self._evaluations[method] += evaluations
        self._gains[method] += gain
        return float(self._evaluations[method])

    def end_turn(self, method: int) -> None:
        evaluations, pace = self._evaluations[method], self._pace[0]
        speed = self._gains[method] / evaluations
        self._evaluations[method] = self._gains[method] = 0
        # A gain far below the recent ones is hardly progress.
        reward = 1 / (1 + _NEGLIGIBLE * pace / speed) if speed else 0.0
        if speed < np.inf:
            self._pace[0] = pace * 0.9 if not speed else np.sqrt((pace or speed) * speed)
        recent = self._recent[method]
        self._recent *= 1 - _RISE * reward
        self._recent[method] = recent + (_RISE if reward > recent else _FALL) * (reward - recent)
        self._overall[method] += _DRIFT * (reward - self._overall[method])
        weights = self._least + _OVERALL * self._overall + _RECENT * self._recent**2
        weights *= self._available
        self._owed += evaluations * weights / weights.sum()
        self._owed[method] -= evaluations * self._available[method]
        if reward > 0.5:  # A turn that gained need not be made up for.
            self._owed[method] = max(self._owed[method], 0)
