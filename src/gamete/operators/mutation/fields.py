"""Changing the inside of a gene that is a dict."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.core.random import batch_stream, below, uniform, word
from gamete.jit.arrays import Bools, Floats, Ints, Words
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding, Variation
from gamete.operators.families import family_of
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.spaces.rows.conditions import Conditions, mark_active
from gamete.spaces.sequence import VARYING, Sequence, length_of

_FURTHER = 0.25


@dataclass(frozen=True)
class Fields:
    """Mutates one uniform dict of a Sequence, in one uniform field that applies.

    Each other field is mutated too with the chance 1/4, since some gains need two changes.

    Args:
        mutations: For each field that may change, by its dotted name, one from `gm.mutation`.
    """

    mutations: Mapping[str, Variation] = field(hash=False)
    probability: Rate = 1.0

    def __post_init__(self) -> None:
        check_rate("probability", self.probability)
        given = self.mutations.values() if isinstance(self.mutations, Mapping) else []
        if {family_of(mutation) for mutation in given} != {"mutation"}:
            raise TypeError(
                'mutations must be a dict such as {"units": gm.mutation.Creep()}, not'
                f" {checks.shown(self.mutations)}"
            )

    def bind(self, breeding: Breeding) -> list[Step]:
        breeding.require(self, Sequence, also=" with a dict as its gene")
        assert isinstance(breeding.space, Sequence)
        if not breeding.space.fields:
            raise TypeError(
                f"Fields cannot work on {breeding.space}; it serves a Sequence of dicts"
            )
        layout = breeding.space.fields.layout
        parts = {part.name: part for part in layout.parts}
        if unknown := [name for name in self.mutations if name not in parts]:
            raise ValueError(f"Fields names {unknown[0]!r}, and the fields are {list(parts)}")

        # The mutations work on a copy of each child's dict, and the chosen fields are taken back.
        dicts = copy.copy(breeding.population)
        dicts.genes = np.tile(layout.any_row, (dicts.rows, 1))
        inner, steps = replace(breeding, layout=layout, population=dicts), []
        for name, mutation in self.mutations.items():
            bound = replace(inner.within(name, parts[name]), slot=(breeding.slot[0], name))
            steps += [*mutation.bind(bound), *bound.space.repair_steps(bound.batch, bound.genes)]
        rates = bind_rate(breeding, "probability", self.probability)
        rows = breeding.batch, breeding.key, breeding.words, inner.children
        places = np.zeros(len(inner.children), np.int64)
        is_named = np.array([name in self.mutations for name in parts])
        choice = layout.conditions, is_named, is_named.copy()
        return [
            _copy_out.bind(*rows, places, rates),
            *steps,
            _take_back.bind(*rows, places, *choice),
        ]


@step
def _copy_out(
    batch: Batch, key: int, sequences: Genes, dicts: Words, places: Ints, rates: Floats
) -> None:
    stream, width = batch_stream(key, batch.number), dicts.shape[1]
    for row in range(batch.start, batch.stop):
        child, genes = word(stream, row), genes_of(sequences, row)
        length, places[row] = length_of(genes, VARYING), -1
        if length and happens(child, rates, row):
            places[row] = width * below(child, 1, length)
            for index in range(width):
                dicts[row, index] = genes[places[row] + index]


@step
def _take_back(
    batch: Batch,
    key: int,
    sequences: Genes,
    dicts: Words,
    places: Ints,
    conditions: Conditions,
    is_named: Bools,
    may_change: Bools,
) -> None:
    stream, edges = batch_stream(key, batch.number), conditions.edges
    for row in range(batch.start, batch.stop):
        if places[row] < 0:
            continue
        child, gene, count = word(stream, row), genes_of(sequences, row)[places[row] :], 0
        mark_active(conditions, gene, may_change)
        for part in range(len(is_named)):
            may_change[part] &= is_named[part]
            count += may_change[part]
        before_chosen = below(child, 2, count)
        for part in range(len(is_named)):
            if may_change[part]:
                if before_chosen == 0 or uniform(child, 3 + part) < _FURTHER:
                    for index in range(edges[part], edges[part + 1]):
                        gene[index] = dicts[row, index]
                before_chosen -= 1
