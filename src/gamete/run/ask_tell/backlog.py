"""Results that were told one by one, held back so that they enter the books in bulk."""

import numpy as np

from gamete.core.counters import Counters
from gamete.jit.arrays import Ints
from gamete.run.ask_tell.session import Session


class Backlog:
    """It is cleared before the search updates, and must be before anything else is asked of it."""

    def __init__(self, session: Session, counters: Counters) -> None:
        self._session, self._counters = session, counters
        self._expected: set[int] = set()
        self._held: dict[int, list[float]] = {}
        self._room = 0

    def expect(self, ids: Ints) -> None:
        self._expected.update(ids.tolist())

    def forget(self, trial: int) -> None:
        self._expected.discard(trial)

    def take(self, trial: object, outputs: list[float]) -> bool:
        """Hold an expected trial's outputs. Gives False for any other trial."""
        if type(trial) is not int or trial not in self._expected:
            return False
        if not 0 < len(self._held) < self._room:
            self.clear()
            self._room = self._session.room
        self._held[trial] = outputs
        self._expected.remove(trial)
        if len(self._held) == self._room:
            self.clear()
        return True

    def clear(self) -> None:
        if held := self._held:
            before = self._counters.evaluations
            try:
                self._session.tell_all(np.array(list(held)), np.array(list(held.values())))
            finally:
                if self._counters.evaluations > before:  # Otherwise Ctrl-C came first.
                    held.clear()
