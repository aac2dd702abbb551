"""The base class for a space that is written in plain Python."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gamete.core import checks
from gamete.jit.arrays import Array
from gamete.spaces.numbers import as_whole
from gamete.spaces.space import Space, require_all


class PlainSpace(Space):
    """A space of your own. It needs `sample` and `mutate`, and may have `cross(a, b, rng)`.

    A solution is kept as a fixed count of numbers: integers if `sample` gives only those, and
    otherwise floats. Unless it is an array, write `to_numbers` and `from_numbers` too.
    """

    is_numeric = False

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Any:
        """A random solution."""

    @abstractmethod
    def mutate(self, x: Any, rng: np.random.Generator) -> Any:
        """A solution a little different from `x`, which it may change in place."""

    def to_numbers(self, x: Any) -> ArrayLike:
        """The numbers that stand for a solution. Raise ValueError if `x` is not in the space."""
        return np.asarray(x)

    def from_numbers(self, numbers: Array) -> Any:
        """The solution that an array from `to_numbers` stands for."""
        return numbers if numbers.ndim else numbers.item()

    @cached_property
    def _example(self) -> Array:
        name, solution = type(self).__name__, self.sample(np.random.default_rng(0))
        own = type(self)
        if (own.to_numbers is PlainSpace.to_numbers) > (
            own.from_numbers is PlainSpace.from_numbers
        ):
            raise TypeError(f"{name} has from_numbers, and so needs to_numbers(self, x)")
        if (own.to_numbers is PlainSpace.to_numbers) < (
            own.from_numbers is PlainSpace.from_numbers
        ):
            raise TypeError(f"{name} has to_numbers, and so needs from_numbers(self, numbers)")
        try:
            numbers = np.asarray(self.to_numbers(solution))
        except ValueError as error:
            raise ValueError(
                f"{name} cannot turn its sample {checks.shown(solution)} into numbers: {error}"
            ) from error
        if numbers.dtype.kind not in "biuf" or not numbers.size:
            raise TypeError(
                f"{name} needs to_numbers(self, x) and from_numbers(self, numbers) to turn a"
                f" solution such as {checks.shown(solution)} into an array of numbers and back"
            )
        return numbers

    @cached_property
    def shape(self) -> tuple[int, ...]:  # type: ignore[override]
        return self._example.shape

    @cached_property
    def size(self) -> int:  # type: ignore[override]
        return self._example.size

    @cached_property
    def stored_as(self) -> type[np.generic]:  # type: ignore[override]
        return np.float64 if self._example.dtype.kind == "f" else np.int64

    @cached_property
    def received_as(self) -> type[np.generic]:  # type: ignore[override]
        return self.stored_as

    @property
    def words(self) -> int:
        if (self.size, self.shape) != (self._example.size, self._example.shape):
            raise TypeError(
                f"{type(self).__name__} must name its own attribute otherwise: `size` and `shape`"
                f" are those of a solution's numbers, here {self._example.shape}"
            )
        return self.size

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        return np.array([self._pack_sample(self.sample(rng)) for _ in range(count)])

    def _pack_sample(self, solution: Any) -> Array:
        try:
            return self.pack(solution)
        except ValueError as error:
            raise ValueError(f"{self} gave a sample that it cannot hold: {error}") from error

    def pack(self, solution: Any) -> Array:
        try:
            numbers = self._numbers(self.to_numbers(solution))
        except (TypeError, AttributeError, LookupError) as error:
            raise ValueError(f"to_numbers fails on {checks.shown(solution)}: {error!r}") from error
        if self.stored_as is np.int64:
            return as_whole(numbers)
        require_all(~np.isnan(numbers), numbers, "not a number")
        return numbers.astype(np.float64) + 0.0  # -0.0 and 0.0 are one solution.

    def solutions(self, buffer: Array) -> Iterable[Any]:
        kind = np.bool_ if self._example.dtype == np.bool_ else self.stored_as
        return (self.from_numbers(np.array(entry, kind)) for entry in buffer)

    def stacked(self, buffer: Array) -> Any:
        return list(self.solutions(buffer))
