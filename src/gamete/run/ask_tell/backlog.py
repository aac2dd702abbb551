"""Results that were told one by one, held back so that they are recorded in bulk."""

import numpy as np

from gamete.jit.arrays import Ints
from gamete.run.ask_tell.session import Session


class Backlog:
    """It is cleared before the search updates, and must be before anything else is asked of it."""

    def __init__(self, session: Session) -> None:
        self._session = session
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
        self._expected.remove(trial)
        self._held[trial] = outputs
        if len(self._held) == self._room:
            self.clear()
        return True

    def clear(self) -> None:
        self._session.recover()
        if held := self._held:
            self._session.tell_all(np.array(list(held)), np.array(list(held.values())))
            held.clear()
