"""Named outputs that are neither objectives nor constraints, kept for the solutions that matter."""

import hashlib
from collections.abc import Callable
from typing import Any

from gamete.core.state import State
from gamete.jit.arrays import Words


class Extras:
    """Outputs by solution.

    Attributes:
        holders: Functions that give the gene rows whose outputs may still be asked for.
    """

    def __init__(self, state: State, candidates: Words) -> None:
        self._kept = state.documents.setdefault("outputs", {})
        self.holders: list[Callable[[], Words]] = [lambda: candidates]
        self._limit = 2 * len(candidates)

    def keep(self, row: Words, outputs: dict[str, Any]) -> None:
        if len(self._kept) >= self._limit:
            self._forget_unwanted()
        self._kept[_key(row)] = outputs

    def of(self, row: Words) -> dict[str, Any]:
        return dict(self._kept.get(_key(row), {})) if self._kept else {}

    def of_each(self, rows: Words) -> list[dict[str, Any]]:
        return list(map(self.of, rows)) if self._kept else [{} for _ in range(len(rows))]

    def _forget_unwanted(self) -> None:
        wanted = {_key(row) for holder in self.holders for row in holder()}
        for key in self._kept.keys() - wanted:
            del self._kept[key]
        self._limit = max(self._limit, 2 * len(self._kept))


def _key(row: Words) -> str:
    return hashlib.blake2b(row.tobytes(), digest_size=16).hexdigest()
