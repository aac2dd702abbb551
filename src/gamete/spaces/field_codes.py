"""How the bits of a field, most significant first, stand for a whole number."""

import numbers
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

import numpy as np

from gamete.core import checks
from gamete.core.packed import mirrored, read_bits
from gamete.core.population import Genes, genes_of
from gamete.jit.arrays import Array, Bools, Ints
from gamete.jit.steps import Step, step
from gamete.spaces.space import Rows

#: A name, or a pair of functions: from a field's bits to an integer, and back.
Code = Literal["binary", "gray", "bcd"] | tuple[Callable[[Any], Any], Callable[[int], Any]]

_NAMES = ("binary", "gray", "bcd")
_BINARY, _GRAY, _BCD = range(3)
_TABLE_WIDTH = 16  # Up to this width, a user's code is tabulated, so decoding needs no Python.


def spell(patterns: Ints, width: int) -> Bools:
    """The bits of each pattern, on a new last axis."""
    bits: Bools = (patterns[..., None] >> np.arange(width - 1, -1, -1) & 1).astype(np.bool_)
    return bits


class FieldCode:
    """A code for fields of one width. A *pattern* is a field's bits read as plain binary.

    Attributes:
        top: The largest number that a field stands for.
    """

    def __init__(self, code: Code, width: int) -> None:
        self._width, self._kind, self.top = width, _BINARY, 2**width - 1
        self.is_own = isinstance(code, tuple | list) and len(code) == 2
        if self.is_own:
            self._decode = checks.function("the first of code", code[0], "bits")
            self._encode = checks.function("the second of code", code[1], "value")
            return
        if code not in _NAMES:
            raise ValueError(
                "code must be 'binary', 'gray', 'bcd' or a pair of functions (decode, encode),"
                f" not {checks.shown(code)}"
            )
        self._kind = _NAMES.index(code)
        if self._kind == _BCD:
            if width % 4:
                raise ValueError(f"width must be a multiple of 4 with code='bcd', not {width}")
            self.top = 10 ** (width // 4) - 1

    def patterns(self, values: Ints) -> Ints:
        """The patterns of a flat array of numbers, each from 0 to `top` unless the code is own."""
        if self.is_own:
            return np.array([self._own_pattern(value) for value in values.tolist()], np.int64)
        if self._kind == _BCD:
            places = np.arange(self._width // 4)
            digits: Ints = (values[:, None] // 10**places % 10 << 4 * places).sum(axis=1)
            return digits
        return values ^ values >> 1 if self._kind == _GRAY else values

    def reader(self, rows: Rows, genes: Genes, out: Ints, bounded: bool) -> list[Step]:
        """Steps that decode the listed rows. `bounded` holds an own code to 0 .. `top`."""
        tabulated = self.is_own and self._width <= _TABLE_WIDTH
        table = self._table if tabulated else np.zeros(0, np.int64)
        steps = [_read.bind(rows, genes, self._width, self._kind, table, out)]

        def within(values: Ints) -> Ints:
            if bounded and (outside := values[(values < 0) | (values > self.top)]).size:
                raise ValueError(
                    f"with low and high, code must decode to 0 .. {self.top}, not {outside[0]}"
                )
            return values

        def decode_in_python() -> None:
            block = out[: rows.used.count]
            distinct, places = np.unique(block, return_inverse=True)
            block[...] = within(self._own_values(distinct))[places].reshape(block.shape)

        within(table)
        return [*steps, decode_in_python] if self.is_own and not tabulated else steps

    @cached_property
    def _table(self) -> Ints:
        return self._own_values(np.arange(self.top + 1))

    def _own_values(self, patterns: Ints) -> Ints:
        values = [self._decode(bits) for bits in spell(patterns, self._width).astype(np.int64)]
        for value in values:
            if not isinstance(value, numbers.Integral) or not -(2**63) <= int(value) < 2**63:
                raise ValueError(f"code must decode to a 64-bit integer, not {checks.shown(value)}")
        return np.array(values, np.int64)

    def _own_pattern(self, value: int) -> int:
        bits = as_bits(self._encode(value), f"what code encodes {value} as")
        if bits.shape != (self._width,):
            raise ValueError(f"code encodes {value} as {bits.size} bits, not {self._width}")
        pattern = int(bits @ (1 << np.arange(self._width - 1, -1, -1)))
        if (back := self._own_values(np.array([pattern]))[0]) != value:
            raise ValueError(f"code encodes {value} as bits that it decodes to {back}")
        return pattern


def as_bits(bits: Any, name: str = "bits") -> Bools:
    """An array of zeros and ones, or text such as "0101 1001" or "[0101,1001]"."""
    if isinstance(bits, str):
        given: Array = np.array([ord(c) - ord("0") for c in bits if c not in "[], \t\n_"], int)
    else:
        given = np.asarray(bits)
    if given.dtype.kind not in "biuf" or not ((given == 0) | (given == 1)).all():
        raise ValueError(f"{name} must be zeros and ones, not {checks.shown(bits)}")
    return given.astype(np.bool_)


@step
def _read(rows: Rows, genes: Genes, width: int, kind: int, table: Ints, out: Ints) -> None:
    for entry in range(rows.used.count):
        # Each stage has a loop of its own, so that most of them vectorise.
        row, values = genes_of(genes, rows.numbers[entry]), out[entry]
        for field in range(len(values)):
            values[field] = np.int64(read_bits(row, field * width, width))
        for field in range(len(values)):
            # A word holds its first bit lowest, and a field's first bit is its most significant.
            values[field] = np.int64(mirrored(np.uint64(values[field]), width))
        for field in range(len(values) if kind == _GRAY else 0):
            value = values[field]
            for doubling in range(6):
                value ^= value >> (1 << doubling)
            values[field] = value
        for field in range(len(values) if kind == _BCD else 0):
            value = 0
            for shift in range(width - 4, -1, -4):
                value = 10 * value + (values[field] >> shift & 15) % 10
            values[field] = value
        for field in range(len(values) if len(table) else 0):
            values[field] = table[values[field]]
