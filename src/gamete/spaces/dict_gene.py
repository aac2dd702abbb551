"""A dict of spaces as the gene of a Sequence. Each such gene is a row of the dict's layout."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.core.counters import Batch
from gamete.core.population import Genes, genes_of
from gamete.jit.arrays import Bools, Words
from gamete.jit.kernels import kernel, routine
from gamete.jit.steps import Step, step
from gamete.spaces.bits import Bits
from gamete.spaces.choice import Choice
from gamete.spaces.numbers import Numbers
from gamete.spaces.rows.conditions import Conditions, mark_active
from gamete.spaces.rows.layout import Layout


class DictGene:
    """An inactive field has one fixed value, so that equal solutions are equal rows."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.layout = Layout(fields)
        self.words = self.layout.words
        for part in self.layout.parts:
            if not isinstance(part.space, Bits | Numbers | Choice):
                raise TypeError(
                    f"gene[{part.name!r}] must be a Bits, Real, Integer or Choice, not"
                    f" {checks.shown(part.space)}"
                )

    def draw(self, rng: np.random.Generator, count: int) -> Words:
        genes = np.zeros((count, self.words), np.uint64)
        self.layout.draw(rng, genes)
        return self._settled(genes)

    def pack(self, dicts: list[Any]) -> Words:
        genes = [self.layout.pack(one, f"item {index}") for index, one in enumerate(dicts)]
        return self._settled(np.array(genes))

    def lists(self, rows: Words) -> Iterator[list[dict[str, Any]]]:
        """The solutions that rows of a Sequence stand for."""
        lengths = rows[:, -1].astype(np.int64)
        genes = rows[:, :-1].reshape(len(rows), (rows.shape[1] - 1) // self.words, self.words)
        used = genes[np.arange(genes.shape[1]) < lengths[:, None]]
        dicts = iter(self.layout.decode(used).solutions() if len(used) else ())
        return (list(islice(dicts, length)) for length in lengths.tolist())

    def repair_steps(self, batch: Batch, sequences: Genes) -> list[Step]:
        has_rules = len(self.layout.conditions.rules)
        return [_settle_block.bind(batch, sequences, *self._rules())] if has_rules else []

    def _settled(self, genes: Words) -> Words:
        if len(self.layout.conditions.rules):
            _settle_all(genes.reshape(-1), len(genes), *self._rules())
        return genes

    def _rules(self) -> tuple[Conditions, Words, Bools]:
        layout = self.layout
        return layout.conditions, layout.any_row, np.zeros(len(layout.parts), np.bool_)


@routine
def _settle(genes: Words, count: int, conditions: Conditions, fixed: Words, active: Bools) -> None:
    for index in range(count):
        gene = genes[index * len(fixed) : (index + 1) * len(fixed)]
        mark_active(conditions, gene, active)
        for part in range(len(active)):
            if not active[part]:
                for word in range(conditions.edges[part], conditions.edges[part + 1]):
                    gene[word] = fixed[word]


@kernel
def _settle_all(genes: Words, count: int, rules: Conditions, fixed: Words, active: Bools) -> None:
    _settle(genes, count, rules, fixed, active)


@step
def _settle_block(
    batch: Batch, rows: Genes, rules: Conditions, fixed: Words, active: Bools
) -> None:
    for row in range(batch.start, batch.stop):
        genes = genes_of(rows, row)
        _settle(genes, int(np.int64(genes[-1])), rules, fixed, active)
