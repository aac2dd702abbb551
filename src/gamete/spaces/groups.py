"""Items that are shared out among groups: bins, teams, machines or vans."""

import numbers
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.core.population import Genes, genes_of
from gamete.jit.arrays import Array, Ints
from gamete.jit.kernels import compile_lazily, inline
from gamete.jit.steps import Step, step
from gamete.spaces.orders import Permutation
from gamete.spaces.space import MAX_GENES, Rows, Space, When
from gamete.spaces.traits import EqualValues


class Groups(Space):
    """Each item is in exactly one of `count` groups, of which some may be empty.

    The fitness receives a list of `count` lists, and a compiled one a list of `int64` arrays.
    Groups keep their places, so the first van may differ from the second.

    Args:
        n_or_items: The number of items, which are then 0 .. n - 1, or the items themselves.
        ordered: Whether the order within a group counts, as on a route. If it does not, a group
            lists its items in the order in which they were given, with equal ones together.
        when: In a dict, the values of other genes under which this one applies.
    """

    # A row has each item's group. If ordered, it has each group's items and then an end mark,
    # which is the number of items.
    stored_as = received_as = np.int64
    arranges_items, is_received_as_stored = True, False

    def __init__(
        self,
        n_or_items: int | Iterable[Any],
        count: int,
        ordered: bool = False,
        *,
        when: When = None,
    ) -> None:
        self.count = checks.whole("count", count, 1, MAX_GENES)
        self.ordered = checks.flag("ordered", ordered)
        self._all = Permutation(n_or_items)
        self._given = self._all.own_arguments()
        if (items := self._all.items) and items.repeats and not ordered:
            self._all = Permutation(items.at(np.argsort(items.first_equal, kind="stable")))
        self.items, self.is_numeric = self._all.items, self._all.is_numeric
        self._set_shape(self._all.size)
        self._set_when(when)

    @property
    def words(self) -> int:
        return self.size + self.count * self.ordered

    def own_arguments(self) -> dict[str, Any]:
        ordered = {"ordered": True} if self.ordered else {}
        return self._given | {"count": self.count} | ordered

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        if not self.ordered:
            return rng.integers(0, self.count, (count, self.size))
        rows = np.tile(np.minimum(np.arange(self.words), self.size), (count, 1))
        rng.permuted(rows[:, :-1], axis=1, out=rows[:, :-1])
        return rows

    def pack(self, solution: Any) -> Array:
        kinds: Any = (list, tuple, np.ndarray) + (() if self.ordered else (set, frozenset))
        is_listed = isinstance(solution, list | tuple | np.ndarray) and np.iterable(solution)
        if not is_listed or not all(isinstance(g, kinds) and np.iterable(g) for g in solution):
            raise ValueError(f"it must be a list of lists, not {checks.shown(solution)}")
        if len(solution) != self.count:
            raise ValueError(f"it has {len(solution)} groups, not {self.count}: some may be empty")
        members, sizes = [item for group in solution for item in group], list(map(len, solution))
        if len(members) != self.size:
            raise ValueError(f"its groups hold {len(members)} items, not {self.size}")
        if not self.items and not all(isinstance(item, numbers.Real) for item in members):
            raise ValueError(f"its groups must hold numbers, not {checks.shown(solution)}")
        positions = self._all.pack(members)
        if self.ordered:
            return np.insert(positions, np.cumsum(sizes), self.size)
        return np.repeat(np.arange(self.count), sizes)[np.argsort(positions)]

    def equal_values(self) -> EqualValues | None:
        if not (self.items and self.items.repeats):
            return None
        if self.ordered:
            return EqualValues(np.append(self.items.first_equal, self.size), self.words)
        edges = [*np.unique(self.items.first_equal).tolist(), self.size]
        runs = tuple((start, stop) for start, stop in pairwise(edges) if stop - start > 1)
        return EqualValues(np.arange(self.count), 0, runs=runs)

    def unpacker(self, rows: Rows, genes: Genes) -> tuple[list[Step], Array]:
        buffer = np.zeros((len(rows.numbers), self.size + self.count + 1), np.int64)
        return [_unpack.bind(rows, genes, self.size, buffer)], buffer

    def taking_entries(self, fitness: Callable[..., Any]) -> Callable[..., Any]:
        return _taking_entries(fitness)

    def solutions(self, buffer: Array) -> Iterable[Any]:
        positions = buffer[:, : self.size]
        members = self.items.at(positions) if self.items else positions.tolist()
        for row, edges in zip(members, buffer[:, self.size :].tolist(), strict=True):
            yield [row[start:stop] for start, stop in pairwise(edges)]

    def stacked(self, buffer: Array) -> Any:
        return list(self.solutions(buffer))


@lru_cache(maxsize=256)
def _taking_entries(fitness: Callable[..., Any]) -> Callable[..., Any]:
    def call(entry: Ints) -> Any:
        edges = entry[entry[-1] :]  # The last edge is the number of items.
        return fitness([entry[edges[g] : edges[g + 1]] for g in range(len(edges) - 1)])

    compiled: Callable[..., Any] = compile_lazily(call, cache=False)
    return compiled


@inline
def list_members(row: Ints, members: Ints, edges: Ints) -> None:
    """Read a row of either form: group g is members[edges[g] : edges[g + 1]]."""
    size = len(members)
    for group in range(len(edges)):
        edges[group] = 0
    if len(row) > size:
        ends = 0
        for place in range(len(row)):
            if row[place] == size:
                ends += 1
                edges[np.uint64(ends)] = place + 1 - ends
            else:
                members[np.uint64(place - ends)] = row[place]
        return
    for item in range(size):
        edges[np.uint64(row[item] + 1)] += 1
    start = 0
    for group in range(1, len(edges)):
        edges[group], start = start, start + edges[group]
    for item in range(size):
        end = np.uint64(row[item] + 1)
        members[np.uint64(edges[end])] = item
        edges[end] += 1


@step
def _unpack(rows: Rows, genes: Genes, size: int, buffer: Ints) -> None:
    for entry in range(rows.used.count):
        list_members(
            genes_of(genes, rows.numbers[entry]), buffer[entry, :size], buffer[entry, size:]
        )
