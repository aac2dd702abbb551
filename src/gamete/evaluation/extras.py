"""Named outputs that are neither objectives nor constraints, kept for the solutions that matter."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

from gamete.core.state import State
from gamete.evaluation.outputs import has_extras
from gamete.jit.arrays import Ints, Words


class Extras:
    """Outputs by solution.

    Attributes:
        holders: Functions that give the gene rows whose outputs may still be asked for.
    """

    def __init__(self, state: State, names: tuple[str, ...], candidates: Words) -> None:
        self._kept = state.documents.setdefault("outputs", {})
        self._names = frozenset(names)
        self.holders: list[Callable[[], Words]] = [lambda: candidates]
        self._limit = 2 * len(candidates)

    def keep(self, row: Words, returned: Any) -> None:
        if has_extras(returned, self._names):
            if len(self._kept) >= self._limit:
                self._forget_unwanted()
            self._kept[_key(row)] = {k: v for k, v in returned.items() if k not in self._names}

    def keep_batch(self, genes: Words, rows: Ints, returned: Any) -> None:
        if has_extras(returned, self._names):
            # An output with one item a solution is split among them; any other is shared.
            split = {k: v for k, v in returned.items() if _has_length(v, len(rows))}
            for entry, row in enumerate(rows):
                self.keep(genes[row], {**returned, **{k: v[entry] for k, v in split.items()}})
        elif isinstance(returned, list | tuple) and isinstance(returned[0], Mapping):
            for row, outputs in zip(rows, returned, strict=True):
                self.keep(genes[row], outputs)

    def of(self, row: Words) -> dict[str, Any]:
        return dict(self._kept.get(_key(row), {})) if self._kept else {}

    def _forget_unwanted(self) -> None:
        wanted = {_key(row) for holder in self.holders for row in holder()}
        for key in self._kept.keys() - wanted:
            del self._kept[key]
        self._limit = max(self._limit, 2 * len(self._kept))


def _key(row: Words) -> str:
    return hashlib.blake2b(row.tobytes(), digest_size=16).hexdigest()


def _has_length(value: Any, length: int) -> bool:
    is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    return is_list and len(value) == length
