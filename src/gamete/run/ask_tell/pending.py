"""The candidates that were asked for and not yet told."""

import numpy as np

from gamete.core.state import Context
from gamete.jit.arrays import Ints, Words
from gamete.jit.records import Record, record


@record
class Counts(Record):
    issued: int
    removed: int


class Pending:
    """Parcels by id. Ids count up from 0, and a removal only marks its row until half are gone."""

    def __init__(self, context: Context, width: int) -> None:
        self._counts = context.record("counts", Counts())
        self._tables = context.state.arrays
        self._names = [context.path + name for name in ("ids", "waiting", "prints", "parcels")]
        empties = [np.zeros(0, kind) for kind in (np.int64, np.bool_, np.uint64)]
        for name, empty in zip(
            self._names, [*empties, np.zeros((0, width), np.uint64)], strict=True
        ):
            context.state.add(name, empty, growing=True)

    def add(self, candidates: Words, prints: Words) -> Ints:
        ids = np.arange(self._counts.issued, self._counts.issued + len(candidates))
        self._counts.issued += len(candidates)
        added = ids, np.ones(len(ids), np.bool_), prints, candidates
        for name, rows in zip(self._names, added, strict=True):
            self._tables[name] = np.concatenate([self._tables[name], rows])
        return ids

    def listed(self) -> tuple[Ints, Words, Words]:
        """The ids, fingerprints and parcels."""
        ids, waiting, prints, candidates = map(self._tables.__getitem__, self._names)
        return ids[waiting], prints[waiting], candidates[waiting]

    def prints(self) -> set[int]:
        _, waiting, prints, _ = map(self._tables.__getitem__, self._names)
        return set(prints[waiting].tolist())

    def candidates(self, trials: Ints) -> Words:
        """A copy of the parcels of pending trials."""
        candidates: Words = self._tables[self._names[3]][self._places(trials)]
        return candidates

    def remove(self, trials: Ints) -> None:
        waiting = self._tables[self._names[1]]
        waiting[self._places(trials)] = False
        self._counts.removed += len(trials)
        if 2 * self._counts.removed > len(waiting):
            self._tables.update({name: self._tables[name][waiting] for name in self._names})
            self._counts.removed = 0

    def require(self, trial: int) -> Ints:
        """A pending id, as an array of one. Raises ValueError for any other."""
        ids, waiting, _, _ = map(self._tables.__getitem__, self._names)
        if not 0 <= trial < self._counts.issued:
            raise ValueError(f"id {trial} is not pending: it is unknown, as nobody asked for it")
        place = int(ids.searchsorted(trial))
        if place == len(ids) or ids[place] != trial or not waiting[place]:
            raise ValueError(f"id {trial} is not pending: it was told already")
        return ids[place : place + 1]

    def _places(self, trials: Ints) -> Ints:
        return self._tables[self._names[0]].searchsorted(trials)
