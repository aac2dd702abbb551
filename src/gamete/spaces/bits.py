"""Strings of bits, packed 64 to a word: bit i is bit i % 64 of word i // 64."""

from typing import Any

import numpy as np

from gamete.core.population import Genes, genes_of
from gamete.jit.arrays import Array, Bools, Words
from gamete.jit.intrinsics import spread_bits
from gamete.jit.steps import Step, step
from gamete.spaces.space import Rows, Shape, Space, When, require_all
from gamete.spaces.traits import Alleles


class Bits(Space):
    """Yes-or-no genes. The fitness receives a `bool` array, or a `bool` without `shape`."""

    gene_bits = 1
    stored_as = np.uint64
    received_as = np.bool_

    def __init__(self, shape: Shape | None = None, *, when: When = None) -> None:
        self._set_shape(shape)
        self._set_when(when)

    def own_arguments(self) -> dict[str, Any]:
        return {"shape": self.shape} if self.shape else {}

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        return random_bits(rng, count, self.size)

    def pack(self, solution: Any) -> Array:
        values = self._numbers(solution)
        if values.dtype != np.bool_:
            require_all((values == 0) | (values == 1), values, "not 0 or 1")
        return pack_bits(values.astype(np.bool_))

    def pack_stack(self, stack: Array) -> Words:
        padded = np.zeros((len(stack), 64 * self.words), np.bool_)
        padded[:, : self.size] = stack
        return pack_bits(padded).reshape(len(stack), -1)

    def alleles(self) -> Alleles:
        return Alleles([0] * self.size, [2] * self.size)

    @property
    def feature_count(self) -> int:
        return self.size

    def unpacker(self, rows: Rows, genes: Genes) -> tuple[list[Step], Array]:
        used = len(rows.numbers) * self.size
        flat = np.empty(used + 64, np.bool_)
        return [_unpack.bind(rows, genes, self.size, flat)], flat[:used].reshape(-1, *self.shape)


def random_bits(rng: np.random.Generator, count: int, length: int) -> Words:
    rows = rng.integers(0, 2**64, (count, -(-length // 64)), np.uint64)
    # Spare bits stay zero, so that equal strings are equal rows.
    rows[:, -1] >>= np.uint64(-length % 64)
    return rows


def pack_bits(bits: Bools) -> Words:
    packed = np.packbits(bits, bitorder="little").tobytes()
    return np.frombuffer(packed + bytes(-len(packed) % 8), np.uint64)


@step
def _unpack(rows: Rows, genes: Genes, length: int, flat: Bools) -> None:
    # A row's last word spills into the next entry, which is written later, or into the padding.
    for entry in range(rows.used.count):
        words = genes_of(genes, rows.numbers[entry])
        for index in range(len(words)):
            spread_bits(words[index], flat, entry * length + 64 * index)
