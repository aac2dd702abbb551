"""What every space provides."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Genes, gather_rows
from gamete.jit.arrays import Array, Ints, aligned_zeros
from gamete.jit.records import Count
from gamete.jit.steps import Step, step

MAX_GENES = 100_000_000
MAX_AXES = 16

Shape = int | tuple[int, ...] | list[int]
#: The values that other genes must have for this one to apply: {"kernel": ["poly", "rbf"]}.
When = Mapping[str, Any] | None


class Rows(NamedTuple):
    """A list of row numbers, of which the first used.count apply."""

    used: Count
    numbers: Ints


class Space(ABC):
    """A set of solutions, each stored as a row of 64-bit words.

    Attributes:
        shape: The shape of a solution; () for a scalar.
        size: The number of genes.
    """

    shape: tuple[int, ...]
    size: int
    when: Mapping[str, Any]
    gene_bits: int = 64
    stored_as: type[np.generic]
    received_as: type[np.generic]
    #: Whether a solution is an array or a number, which a compiled fitness can take.
    is_numeric: bool = True

    @property
    def words(self) -> int:
        """The width of a row."""
        return -(-self.size * self.gene_bits // 64)

    @abstractmethod
    def draw(self, rng: np.random.Generator, count: int) -> Array:
        """Random rows, of shape (count, words) and type `stored_as`."""

    @abstractmethod
    def pack(self, solution: Any) -> Array:
        """A solution as a row. Raises ValueError with the reason if it is not in the space."""

    def unpacker(self, rows: Rows, genes: Genes) -> tuple[list[Step], Array]:
        """Steps that decode the listed rows, and the buffer that they fill, one entry a row."""
        buffer = aligned_zeros((len(rows.numbers), self.words), self.received_as)
        return [_copy_out.bind(rows, genes, buffer)], buffer.reshape(-1, *self.shape)

    def solutions(self, buffer: Array) -> Iterable[Any]:
        """Each entry of a buffer as a plain fitness receives it: its own copy."""
        solutions: Iterable[Any] = map(np.ndarray.copy, buffer) if self.shape else buffer.tolist()
        return solutions

    def lengths(self, buffer: Array) -> Ints | None:
        """How much of each entry of a buffer is its solution, or None if all of it is."""
        return None

    def stacked(self, buffer: Array) -> Any:
        """A buffer as a batch fitness receives it."""
        return buffer.copy()

    def mender(self, batch: Batch, genes: Genes) -> list[Step]:
        """Steps that restore a rule across genes, after an operator has changed them singly."""
        return []

    @abstractmethod
    def own_arguments(self) -> dict[str, Any]:
        """`arguments`, but for `when`."""

    def arguments(self) -> dict[str, Any]:
        """The keywords that make this space again, less any default."""
        return self.own_arguments() | ({"when": self.when} if self.when else {})

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={checks.shown(v)}" for name, v in self.arguments().items())
        return f"{type(self).__name__}({listed})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.arguments() == other.arguments()

    def __hash__(self) -> int:
        return hash((type(self), self.shape))

    def _set_shape(self, shape: Shape | None) -> None:
        axes = shape if isinstance(shape, tuple | list) else () if shape is None else (shape,)
        self.shape = tuple(checks.whole("shape", axis, 1) for axis in axes)
        self.size = math.prod(self.shape)
        if self.size > MAX_GENES or len(self.shape) > MAX_AXES:
            raise ValueError(
                f"shape must have at most {MAX_GENES:,} genes on {MAX_AXES} axes, not {shape}"
            )

    def _set_when(self, when: When) -> None:
        if when is not None and not (
            isinstance(when, Mapping) and all(isinstance(name, str) for name in when)
        ):
            raise TypeError(f'when must be a dict such as {{"kernel": "poly"}}, not {when!r}')
        self.when = dict(when or {})

    def _numbers(self, solution: Any) -> Array:
        """A solution of the right shape, flattened."""
        values = np.asarray(solution)
        if values.dtype.kind not in "biuf":
            raise ValueError(f"it must hold numbers, not {checks.shown(solution)}")
        if values.shape != self.shape:
            raise ValueError(f"its shape is {values.shape}, not {self.shape}")
        return values.ravel()


def require_all(holds: Array, values: Array, otherwise: str) -> None:
    """Raise a ValueError that names the first gene for which a test fails."""
    if not holds.all():
        gene = int(np.argmin(holds))
        where = f"gene {gene} is " if len(values) > 1 else "it is "
        raise ValueError(f"{where}{values[gene]}, {otherwise}")


@step
def _copy_out(rows: Rows, genes: Genes, buffer: Array) -> None:
    gather_rows(genes.matrix, rows.numbers[: rows.used.count], genes.first, buffer)
