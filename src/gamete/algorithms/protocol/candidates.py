"""Candidates on their way between a search and whoever evaluates them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamete.jit.arrays import Array, Floats, Words

#: `Candidates.columns`, which is how a kernel takes them.
Columns = tuple[Words, Floats, Words]


@dataclass(slots=True)
class Candidates:
    """Some candidates, one a row. Indexing picks rows, as it does of an array.

    Attributes:
        scores: To be filled in before they are told.
        carried: The search's own columns, side by side, and last a serial number.
    """

    genes: Words
    scores: Floats
    carried: Words

    def __len__(self) -> int:
        return len(self.genes)

    def __getitem__(self, rows: Any) -> "Candidates":
        return Candidates(self.genes[rows], self.scores[rows], self.carried[rows])

    def __setitem__(self, rows: Any, other: "Candidates") -> None:
        self.genes[rows], self.scores[rows], self.carried[rows] = other.columns

    @property
    def columns(self) -> tuple[Array, Array, Array]:
        return self.genes, self.scores, self.carried

    def copy(self) -> "Candidates":
        return Candidates(self.genes.copy(), self.scores.copy(), self.carried.copy())


def joined(pieces: Sequence[Candidates]) -> Candidates:
    if len(pieces) == 1:
        return pieces[0]
    return Candidates(*map(np.concatenate, zip(*(piece.columns for piece in pieces), strict=True)))
