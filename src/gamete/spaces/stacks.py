"""Checking and packing a block of solutions that a user's function returned."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from gamete.jit.arrays import Array, Words
from gamete.spaces.bits import Bits, pack_bits
from gamete.spaces.layout import Layout
from gamete.spaces.numbers import Integer, Real
from gamete.spaces.orders import Permutation

Writer = Callable[[int, Iterable[Any]], None]
_FEWEST = 4  # Rows in a block, below which a stack saves nothing.


def block_writer(layout: Layout, genes: Words, block: int, source: str) -> Writer:
    """A function that writes up to `block` solutions from a row on. `source` names them in errors.

    Arrays of just the form that the space hands out are stacked, and then checked all at once.
    """

    def write_each(first: int, solutions: Iterable[Any]) -> None:
        for row, solution in enumerate(solutions, first):
            genes[row] = layout.pack(solution, source, genes[row])

    space = layout.parts[0].space
    pack = None if layout.is_named or block < _FEWEST else _PACKERS.get(type(space))
    if not (pack and space.shape and space.is_numeric) or getattr(space, "step", None):
        return write_each
    stack = np.empty((block, *space.shape), space.received_as)
    places, kind, shape = list(stack), stack.dtype, space.shape

    def write_stacked(first: int, solutions: Iterable[Any]) -> None:
        count = 0
        for solution in solutions:
            is_usual = type(solution) is np.ndarray and solution.dtype is kind
            if not (is_usual and solution.shape == shape):
                layout.pack(solution, source)  # If this passes, converting it changes no value.
            places[count][...] = solution  # At once, since the function may use its array again.
            count += 1
        rows = pack(space, stack[:count].reshape(count, -1))
        if rows is None:
            write_each(first, places[:count])  # It names what is wrong.
        else:
            genes[first : first + count] = rows

    return write_stacked


def _bits(space: Bits, stack: Array) -> Words:
    padded = np.zeros((len(stack), 64 * space.words), np.bool_)
    padded[:, : space.size] = stack
    return pack_bits(padded).reshape(len(stack), -1)


def _numbers(space: Real | Integer, stack: Array) -> Words | None:
    is_inside = ((stack >= space.scale.low) & (stack <= space.scale.high)).all()
    return stack.view(np.uint64) if is_inside else None


def _orders(space: Permutation, stack: Array) -> Words | None:
    is_order = (np.sort(stack, axis=1) == np.arange(space.size)).all()
    return stack.view(np.uint64) if is_order else None


#: From flat solutions, one a row, to their words; or to None if any is not in the space.
_PACKERS: dict[type, Callable[[Any, Array], Words | None]] = {
    Bits: _bits,
    Real: _numbers,
    Integer: _numbers,
    Permutation: _orders,
}
