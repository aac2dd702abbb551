"""Numbers coded in fields of bits. The string is packed as `Bits` is."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gamete.core import checks
from gamete.core.population import Genes
from gamete.jit.arrays import Array, Bools, Floats, Ints
from gamete.jit.kernels import inline
from gamete.jit.records import Count
from gamete.jit.steps import Program, Step, step
from gamete.spaces.bits import pack_bits, random_bits
from gamete.spaces.field_codes import Code, FieldCode, as_bits, spell
from gamete.spaces.numbers import Real, as_whole
from gamete.spaces.space import MAX_GENES, Rows, Space, When, require_all

MAX_WIDTH = 63


class BitFields(Space):
    """So many `fields` of `width` bits, most significant bit first.

    The fitness receives the decoded `int64` array, or `float64` where bounds are given.

    Args:
        code: "binary", "gray", "bcd" (four bits a decimal digit; the six spare patterns wrap
            modulo 10), or a pair of functions for one field: `decode(bits)` gives an integer, and
            `encode(integer)` gives the bits.
        low, high: Map each field linearly onto this range, reaching both ends. Numbers, or arrays
            that give each field its own.
        when: In a dict, the values of other genes under which this one applies.
    """

    stored_as = np.uint64

    def __init__(
        self,
        fields: int,
        width: int,
        code: Code = "binary",
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
        *,
        when: When = None,
    ) -> None:
        self.width = self.gene_bits = checks.whole("width", width, 1, MAX_WIDTH)
        self.fields = checks.whole("fields", fields, 1, MAX_GENES // self.width)
        self._set_shape(self.fields)
        self._set_when(when)
        self.code, self._code = code, FieldCode(code, self.width)
        if (low is None) != (high is None):
            raise ValueError(f"give both low and high or neither, not {checks.shown((low, high))}")
        self._range = None if low is None or high is None else Real(low, high, self.fields)
        if self._range and self._range.scale.unbounded:
            raise ValueError("low and high must be finite, since the fields divide their range")
        self.received_as = np.float64 if self._range else np.int64

    def own_arguments(self) -> dict[str, Any]:
        given = {"fields": self.fields, "width": self.width, "code": self.code}
        bounds = self._range.own_arguments() if self._range else {}
        return given | {name: bounds[name] for name in ("low", "high") if name in bounds}

    def decode(self, bits: ArrayLike) -> Array:
        """The values of a string of bits, or of text such as "0101 1001", or of a stack of rows."""
        strings = self._strings(bits)
        count = strings.size // strings.shape[-1]
        packed = [pack_bits(string) for string in strings.reshape(count, strings.shape[-1])]
        words = np.array(packed, np.uint64).reshape(count, self.words)
        rows = Rows(Count(count), np.arange(count))
        steps, values = self.unpacker(rows, Genes(words, 0, self.words))
        Program(steps)()
        return values.reshape(*strings.shape[:-1], self.fields)

    def encode(self, values: ArrayLike) -> Bools:
        """The string of bits for one value a field. With bounds, the nearest that there is."""
        try:
            return self._spell(self._whole_numbers(values))
        except ValueError as error:
            raise ValueError(f"values do not fit {self}: {error}") from None

    def format(self, bits: ArrayLike) -> str:
        """A string of bits with its fields apart, such as [01010,11011]."""
        fields = self._strings(bits).reshape(self.fields, self.width).astype(int).astype(str)
        return f"[{','.join(map(''.join, fields))}]"

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        return random_bits(rng, count, self.fields * self.width)

    def pack(self, solution: Any) -> Array:
        numbers = self._whole_numbers(solution)
        if self._range:
            values, (low, high) = self._range.pack(solution), self._range.scale[:2]
            slack = 1e-9 * (high - low) / self._code.top + 8 * np.spacing(np.maximum(-low, high))
            nearest = _on_line(numbers / self._code.top, low, high)
            why = "not a value of its field: space.decode(space.encode(x)) gives the nearest"
            require_all(np.abs(nearest - values) <= slack, values, why)
        return pack_bits(self._spell(numbers))

    def unpacker(self, rows: Rows, genes: Genes) -> tuple[list[Step], Array]:
        numbers = np.empty((len(rows.numbers), self.fields), np.int64)
        steps = self._code.reader(rows, genes, numbers, bounded=self._range is not None)
        if self._range is None:
            return steps, numbers
        values, (low, high) = np.empty(numbers.shape), self._range.scale[:2]
        return [*steps, _map.bind(rows, numbers, float(self._code.top), low, high, values)], values

    def _strings(self, bits: ArrayLike) -> Bools:
        strings, length = as_bits(bits), self.fields * self.width
        if self.fields > 1 and strings.shape == (self.fields, self.width):
            strings = strings.ravel()
        if strings.shape[-1:] != (length,):
            raise ValueError(f"bits must have length {length}, and its shape is {strings.shape}")
        return strings

    def _spell(self, numbers: Ints) -> Bools:
        return spell(self._code.patterns(numbers), self.width).ravel()

    def _whole_numbers(self, solution: Any) -> Ints:
        top = self._code.top
        if self._range is None:
            numbers = as_whole(self._numbers(solution))
            if not self._code.is_own:
                require_all((numbers >= 0) & (numbers <= top), numbers, f"outside 0 to {top}")
            return numbers
        low, high = self._range.scale[:2]
        share = (self._range.pack(solution) - low) / np.where(high > low, high - low, 1)
        # Beyond 53 bits, a float may round up past the top.
        nearest: Array = np.minimum(np.rint(share * top).astype(np.uint64), np.uint64(top))
        return nearest.astype(np.int64)


@inline
def _on_line(share: Any, low: Any, high: Any) -> Any:
    return (1 - share) * low + share * high


@step
def _map(rows: Rows, numbers: Ints, top: float, low: Floats, high: Floats, values: Floats) -> None:
    for entry in range(rows.used.count):
        for field in range(len(low)):
            value = _on_line(numbers[entry, field] / top, low[field], high[field])
            values[entry, field] = min(max(value, low[field]), high[field])
