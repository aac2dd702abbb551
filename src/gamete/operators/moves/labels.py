"""Moves on genes that each take one of some values: bits, choices, whole numbers and groups.

A move is a list of genes with their new values. Values count from each gene's lowest.
"""

from typing import NamedTuple

import numpy as np

from gamete.core.random import Stream, below
from gamete.core.state import Context
from gamete.jit.arrays import Array, Ints
from gamete.jit.kernels import inline, routine
from gamete.jit.steps import Step
from gamete.operators.moves.distances import near, short_run
from gamete.operators.moves.move_set import PLAN_WIDTH, Workbench, move_kernel
from gamete.operators.moves.notes import ITEM, KIND, PARTNER, add_feature, name_move
from gamete.operators.moves.partners import draw_partner
from gamete.spaces.rows.parts import Part

(
    RESET,  # A gene takes another value.
    COPY,  # It takes another gene's.
    EXCHANGE,  # Two genes trade values.
    CHAIN,  # It takes another gene's value, and that gene a new one.
    TWO_FOR_ONE,  # Two genes with one value trade with a third.
    EMPTY,  # All genes with one value take those of other genes.
    STEP,  # A number goes up or down.
    TRANSFER,  # One goes up, and another down by as much.
    TRADE_RUNS,  # Two runs along an axis trade values.
    FILL_RUN,  # A run takes one value.
    RECTANGLE,  # Two lines trade values at two places.
) = range(11)
#: How a move finds its second gene. From IN_LINE up, it is along an axis of the shape.
ANYWHERE, NEARBY, AT_PARTNER, IN_LINE = range(4)
#: What features are about.
_SIZE, _VALUE, _GENE, _PAIR, _LEAVES, _JOINS, _BETWEEN = range(7)
_BIT, _LOW, _COUNT = range(3)
_MOST_CHANGES, _DESCRIBED, _MOST_AXES = PLAN_WIDTH // 2 - 1, 4, 3


class Labels(NamedTuple):
    """Attributes:
    table: For each gene, its first bit in a row, its lowest stored value, and its count of values.
    mask: The bits of a gene.
    kinds: For each kind of move, its shape and its way of finding a second gene.
    axes: The stride and the length of each axis.
    """

    table: Ints
    mask: int
    kinds: Ints
    axes: Ints


class LabelMoves:
    """Resets and exchanges; for numbers also steps; and with a shape, moves along its axes.

    It serves one part, or many parts of one gene each as if they were one.
    """

    combines = True

    def __init__(self, parts: list[Part], ranges: list[tuple[Ints, Ints]], steps: bool) -> None:
        space = parts[0].space
        bits = [64 * p.first + p.space.gene_bits * np.arange(p.space.size) for p in parts]
        table = np.column_stack(
            [np.concatenate(column) for column in (bits, *zip(*ranges, strict=True))]
        )
        self.items = self.genes = len(table)
        shape = [n for n in space.shape if n > 1] if len(parts) == 1 else [len(parts)]
        strides = np.cumprod([1, *shape[:0:-1]])
        axes = np.array([*zip(strides, shape[::-1] or [1], strict=True)], np.int64)[:_MOST_AXES]
        kinds = _kinds(self.genes, int(table[:, _COUNT].max()), len(axes), steps)
        self.kinds = len(kinds)
        mask = 1 if space.gene_bits == 1 and len(parts) == 1 else -1
        self._labels = Labels(table.astype(np.int64), mask, np.array(kinds), axes)

    def bind(self, bench: Workbench, context: Context) -> list[Step]:
        return [_move.bind(self._labels, bench)]


def _kinds(genes: int, values: int, axes: int, steps: bool) -> list[tuple[int, int]]:
    kinds = [(RESET, ANYWHERE)] + [(STEP, ANYWHERE)] * (steps and values > 2)
    if genes < 2:
        return kinds
    lines = range(IN_LINE, IN_LINE + axes * (axes > 1))
    kinds += [(EXCHANGE, way) for way in (ANYWHERE, NEARBY, AT_PARTNER, *lines)]
    kinds += [(TWO_FOR_ONE, ANYWHERE), (TWO_FOR_ONE, AT_PARTNER), (FILL_RUN, IN_LINE)]
    kinds += [(shape, way) for shape in (TRADE_RUNS, RECTANGLE) for way in lines]
    if values > 2:
        kinds += [(COPY, ANYWHERE), (CHAIN, ANYWHERE), (CHAIN, AT_PARTNER), (EMPTY, ANYWHERE)]
        kinds += [(TRANSFER, ANYWHERE), (TRANSFER, NEARBY)] * steps
    return kinds


@inline
def _value(labels: Labels, row: Ints, gene: int) -> int:
    entry = labels.table[np.uint64(gene)]
    return int((row[np.uint64(entry[_BIT] >> 6)] >> (entry[_BIT] & 63) & labels.mask) - entry[_LOW])


@inline
def _count(labels: Labels, gene: int) -> int:
    return int(labels.table[np.uint64(gene), _COUNT])


@inline
def _put(plan: Ints, gene: int, value: int) -> None:
    """Add a change to a plan, whose last number counts them."""
    plan[np.uint64(2 * plan[-1])], plan[np.uint64(2 * plan[-1] + 1)] = gene, value
    plan[-1] += 1


@inline
def _trade(labels: Labels, row: Ints, plan: Ints, a: int, b: int) -> None:
    first, second = _value(labels, row, a), _value(labels, row, b)
    if first != second:
        _put(plan, a, second)
        _put(plan, b, first)


@inline
def _other_value(labels: Labels, stream: Stream, gene: int, value: int) -> int:
    other = below(stream, 3, _count(labels, gene) - 1)
    return other + (other >= value)


@inline
def _along(labels: Labels, axis: int, gene: int) -> tuple[int, int, int]:
    """An axis's stride and length, and a gene's place on it."""
    stride, length = labels.axes[axis, 0], labels.axes[axis, 1]
    return stride, length, int(np.int64(np.uint32(gene) // np.uint32(stride) % np.uint32(length)))


@inline
def _draw(
    labels: Labels, partners: Array, row: Ints, stream: Stream, site: float, note: Ints, plan: Ints
) -> bool:
    shape, way, size = labels.kinds[note[KIND], 0], labels.kinds[note[KIND], 1], len(labels.table)
    gene, plan[-1] = int(site * size), 0
    value, other = _value(labels, row, gene), gene
    note[ITEM], note[PARTNER] = gene, -1
    if shape == RESET:
        _put(plan, gene, _other_value(labels, stream, gene, value))
    elif shape == STEP:
        _put(plan, gene, value + near(stream, 1, _count(labels, gene)))
    else:
        partner = draw_partner(partners, gene, stream)
        if way == AT_PARTNER and partner >= 0:
            other = partner
        elif way == NEARBY:
            other = gene + near(stream, 1, min(size, 16))
        elif way >= IN_LINE:
            stride, length, place = _along(labels, way - IN_LINE, gene)
            other = gene + (below(stream, 1, length) - place) * stride
        else:
            other = below(stream, 1, size)
        if other == gene or not 0 <= other < size:
            return False
        if shape == EXCHANGE:
            _trade(labels, row, plan, gene, other)
        else:
            _plan_larger(labels, row, stream, shape, way, gene, other, plan)
        note[ITEM], note[PARTNER] = gene, other
    for change in range(plan[-1]):
        if not 0 <= plan[2 * change + 1] < _count(labels, plan[2 * change]):
            return False
    return bool(plan[-1] > 0)


@routine
def _plan_larger(
    labels: Labels,
    row: Ints,
    stream: Stream,
    shape: int,
    way: int,
    gene: int,
    other: int,
    plan: Ints,
) -> None:
    size, value, theirs = len(labels.table), _value(labels, row, gene), _value(labels, row, other)
    if shape == TRANSFER:
        amount = value if stream >> np.uint64(62) == 0 else near(stream, 2, _count(labels, gene))
        if amount:
            _put(plan, gene, value - amount)
            _put(plan, other, theirs + amount)
    elif shape >= TRADE_RUNS:
        axis = int(way == IN_LINE and shape != FILL_RUN)
        stride, length, place = _along(labels, axis, gene)
        run = min(1 + short_run(stream >> np.uint64(16)), length - place)
        if shape == RECTANGLE:
            shift, run = (below(stream, 2, length) - place) * stride, 0
            if shift and value != theirs:
                _trade(labels, row, plan, gene, other)
                _trade(labels, row, plan, gene + shift, other + shift)
        for offset in range(0, run * stride, stride):
            if shape == TRADE_RUNS:
                _trade(labels, row, plan, gene + offset, other + offset)
            elif _value(labels, row, gene + offset) != theirs:
                _put(plan, gene + offset, theirs)
    elif value != theirs:
        _put(plan, gene, theirs)
        if shape == CHAIN:
            _put(plan, other, _other_value(labels, stream, other, theirs))
        elif shape == TWO_FOR_ONE:
            _put(plan, other, value)
        mate = below(stream, 2, size)
        for turn in range(size if shape in (TWO_FOR_ONE, EMPTY) else 0):
            mate = mate + 1 if mate + 1 < size else 0
            if mate != gene and _value(labels, row, mate) == value:
                new = _value(labels, row, below(stream, 4 + turn, size))
                _put(plan, mate, new if shape == EMPTY and new != value else theirs)
                if shape == TWO_FOR_ONE or plan[-1] == _MOST_CHANGES:
                    break


@inline
def _describe(labels: Labels, row: Ints, note: Ints, plan: Ints) -> None:
    shape, gene, other = labels.kinds[note[KIND], 0], note[ITEM], note[PARTNER]
    add_feature(note, _SIZE, shape, plan[-1], 1)
    add_feature(note, _LEAVES, _value(labels, row, plan[0]), shape, 1)
    add_feature(note, _JOINS, plan[1], shape, 1)
    if other < 0:
        name_move(note, gene, 16 * plan[1] + shape)
    else:
        name_move(note, min(gene, other), 16 * max(gene, other) + shape)
        add_feature(note, _PAIR, min(gene, other), 16 * max(gene, other) + shape, 1)
    for change in range(min(plan[-1], _DESCRIBED)):
        gene, new = plan[2 * change], plan[2 * change + 1]
        old = _value(labels, row, gene)
        add_feature(note, _VALUE, gene, new, 1)
        add_feature(note, _VALUE, gene, old, -1)
        add_feature(note, _GENE, gene, plan[-1] == 1, 1)
        if len(labels.axes) > 1:  # A roster's rules are often about one day and the next.
            left, right = max(gene - 1, 0), min(gene + 1, len(labels.table) - 1)
            before, after = _value(labels, row, left), _value(labels, row, right)
            add_feature(note, _BETWEEN, before + (after << 12), old, -1)
            before, after = _planned(plan, left, before), _planned(plan, right, after)
            add_feature(note, _BETWEEN, before + (after << 12), new, 1)


@inline
def _planned(plan: Ints, gene: int, value: int) -> int:
    """A gene's value after the move."""
    for change in range(plan[-1]):
        value = plan[2 * change + 1] if plan[2 * change] == gene else value
    return value


@inline
def _make(labels: Labels, row: Ints, plan: Ints) -> None:
    for change in range(plan[-1]):
        entry = labels.table[np.uint64(plan[2 * change])]
        place, shift = np.uint64(entry[_BIT] >> 6), entry[_BIT] & 63
        stored = plan[2 * change + 1] + entry[_LOW]
        row[place] = row[place] & ~(labels.mask << shift) | stored << shift


_move = move_kernel(_draw, _describe, _make)
