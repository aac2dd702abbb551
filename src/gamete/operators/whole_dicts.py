"""Letting the operators that move, add or remove genes serve a Sequence of dicts.

They work on a Sequence of the dicts' numbers, and the dicts then follow those.
"""

import copy
from dataclasses import replace

import numpy as np

from gamete.core.counters import Batch
from gamete.core.population import Genes, copy_row, genes_of
from gamete.core.state import Generators
from gamete.jit.arrays import Words
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding, Variation
from gamete.operators.custom import FunctionCrossover, FunctionMutation
from gamete.operators.mutation.fields import Fields
from gamete.spaces.choice import Choice
from gamete.spaces.rows.layout import Layout
from gamete.spaces.sequence import VARYING, Sequence, length_of


class _DictNumbers(Sequence):
    """Its one option stands for a new dict, so that is what an operator draws."""

    def __init__(self, dicts: Sequence) -> None:
        super().__init__(Choice(["new"]), dicts.min_length, dicts.max_length)

    def __repr__(self) -> str:
        return "a Sequence of dicts, unless it is given to gm.mutation.Fields"


def bind_on_sequence(space: Sequence, operator: Variation, breeding: Breeding) -> list[Step]:
    fields, batch = space.fields, breeding.batch
    if not fields or isinstance(operator, Fields | FunctionCrossover | FunctionMutation):
        return operator.bind(breeding)
    layout, numbers = Layout(_DictNumbers(space)), copy.copy(breeding.population)
    numbers.genes = np.zeros((numbers.rows, layout.words), np.uint64)
    part = replace(layout.parts[0], path=breeding.part.path)
    inner = replace(breeding, layout=layout, population=numbers, part=part)
    matrix, first, last = sequences = breeding.words
    before, generators = (
        np.zeros((breeding.block, space.words), np.uint64),
        Generators(breeding.context),
    )

    def draw_new() -> None:
        block = inner.children[batch.start : batch.stop]
        is_new = (block[:, :-1] == 0) & (np.arange(space.max_length) < block[:, -1:])
        if count := np.count_nonzero(is_new):
            genes = matrix[batch.start : batch.stop, first : last - 1]
            new = fields.draw(generators.for_row(batch.start), int(count))
            genes[np.repeat(is_new, fields.words, axis=1)] = new.ravel()

    rows = batch, sequences, before, inner.children
    return [_number.bind(*rows), *operator.bind(inner), _follow.bind(*rows), draw_new]


@step
def _number(batch: Batch, sequences: Genes, before: Words, numbers: Words) -> None:
    places = numbers.shape[1] - 1
    for row in range(batch.start, batch.stop + batch.stop % 2):
        genes = genes_of(sequences, row)
        copy_row(genes, before[row - batch.start])
        for place in range(places):
            number = 1 + (row - batch.start) * places + place
            numbers[row, place] = number * (place < length_of(genes, VARYING))
        numbers[row, -1] = genes[-1]


@step
def _follow(batch: Batch, sequences: Genes, before: Words, numbers: Words) -> None:
    places = numbers.shape[1] - 1
    width = (before.shape[1] - 1) // places
    for row in range(batch.start, batch.stop + batch.stop % 2):
        genes = genes_of(sequences, row)
        for place in range(places):
            source, old = divmod(int(np.int64(numbers[row, place])) - 1, places)
            for index in range(width):
                genes[place * width + index] = 0
                if source >= 0:
                    genes[place * width + index] = before[source, old * width + index]
        genes[-1] = numbers[row, -1]
