"""The candidates that were asked for and not yet told."""

import numpy as np

from gamete.algorithms.protocol.candidates import Candidates
from gamete.core.state import Context
from gamete.jit.arrays import Array, Bools, Ints, Words
from gamete.jit.records import Count

#: In place of a serial number: the search does not know this candidate.
DISOWNED = 2**64 - 1
_COLUMNS = ("ids", "waiting", "prints", "genes", "scores", "carried")


class Pending:
    """Candidates by id. Ids count up from 0, and a removal only marks its row until half are gone.

    Each change is one update of the state, so Ctrl-C cannot leave it half made.
    """

    def __init__(self, context: Context, none: Candidates) -> None:
        self.issued = context.record("issued", Count())
        self._arrays, self._names = context.state.arrays, [context.path + n for n in _COLUMNS]
        empties = *(np.zeros(0, kind) for kind in (np.int64, np.bool_, np.uint64)), *none.columns
        for name, empty in zip(self._names, empties, strict=True):
            context.state.add(name, empty, growing=True)

    def new_ids(self, count: int) -> Ints:
        self.issued.count += count
        return np.arange(self.issued.count - count, self.issued.count)

    def add(self, ids: Ints, candidates: Candidates, prints: Words) -> None:
        """The ids must be above all that are here."""
        added = ids, np.ones(len(ids), np.bool_), prints, *candidates.columns
        pairs = zip(self._columns(), added, strict=True)
        self._arrays |= dict(zip(self._names, map(np.concatenate, pairs), strict=True))

    def listed(self) -> tuple[Ints, Words]:
        """The ids and the genes."""
        ids, waiting, _, genes, _, _ = self._columns()
        return ids[waiting], genes[waiting]

    def prints(self) -> set[int]:
        _, waiting, prints, *_ = self._columns()
        return set(prints[waiting].tolist())

    def candidates(self, trials: Ints) -> Candidates:
        """A copy of those of pending trials."""
        ids, _, _, *columns = self._columns()
        places = ids.searchsorted(trials)
        return Candidates(*(column[places] for column in columns))

    def has(self, trials: Ints) -> Bools:
        ids, waiting, *_ = self._columns()
        if not len(ids):
            return np.zeros(len(trials), np.bool_)
        places = ids[:-1].searchsorted(trials)
        is_pending: Bools = (ids[places] == trials) & waiting[places]
        return is_pending

    def require(self, trial: int) -> Ints:
        """A pending id, as an array of one. Raises ValueError for any other."""
        if not 0 <= trial < self.issued.count:
            raise ValueError(f"id {trial} is not pending: it is unknown, as nobody asked for it")
        if not self.has(trials := np.array([trial]))[0]:
            raise ValueError(f"id {trial} is not pending: it was told already. amend corrects it")
        return trials

    def remove(self, trials: Ints) -> None:
        """Any that are not pending are passed over."""
        columns = ids, waiting, *_ = self._columns()
        waiting[ids.searchsorted(trials[self.has(trials)])] = False
        if 2 * np.count_nonzero(waiting) < len(waiting):
            self._arrays |= {n: c[waiting] for n, c in zip(self._names, columns, strict=True)}

    def _columns(self) -> list[Array]:
        return list(map(self._arrays.__getitem__, self._names))
