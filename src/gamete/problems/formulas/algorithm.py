"""The search for formulas: edit those of an archive, and fit each child before it is scored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gamete.algorithms.protocol.search import Phase, Search, Task
from gamete.core.population import Population
from gamete.core.state import Context, Generators
from gamete.jit.arrays import Bools, Words
from gamete.problems.formulas.archive import FormulaArchive
from gamete.problems.formulas.expression import Factor, Fitted, Sum, Term, sums_in
from gamete.problems.formulas.fitting import Fitter
from gamete.problems.formulas.parts import FormulaParts
from gamete.problems.formulas.sample import Sample
from gamete.problems.formulas.variation import varied

BATCH = 96
CONSTANT = (Term((), Fitted(0)),)
_REMEMBERED = 2**18
_ATTEMPTS = 10  # At filling a batch with new formulas.
_COLUMNS_A_SEED = 25
_LEAST_GAIN = 0.97  # A child with more parts must bring its parent's error down to this share.
_MOST_LOSS = 20.0  # Any other may multiply it by this.


@dataclass(frozen=True)
class FormulaSearch:
    """An algorithm for the fitter's space, whose objectives are the error and the complexity.

    Args:
        starts: Formulas to try first, besides a constant, a linear one and a product of powers.
    """

    fitter: Fitter
    parts: FormulaParts
    sample: Sample
    starts: Sequence[Sum] = ()

    def start(self, task: Task, context: Context) -> Search:
        task.require_static(self)
        space, batch = self.fitter.space, context.batch
        archive = FormulaArchive(space, self.parts, self.sample.size, context.within("archive"))
        breeder = _FormulaBreeder(self, archive, context)
        children = Population(context, BATCH, space.words, 2)

        def propose() -> None:
            if not breeder.rows[0, -1]:
                breeder.breed()
            children.genes[:] = breeder.rows
            evidence, bars = breeder.plans.T.copy()
            # Breeding is in Python, so it runs a batch ahead, while other threads fit this one.
            self.fitter.fit(children.genes, self.sample, evidence, bars, meanwhile=breeder.breed)

        def update() -> None:
            archive.add(children.genes[: batch.size], children.scores[: batch.size])
            batch.size = BATCH

        batch.size = BATCH
        phase = Phase(propose=[propose], update=[update])
        return Search(self, children.columns, archive.genes, archive.scores, BATCH, phase, phase)


class _FormulaBreeder:
    """Makes the next batch.

    Attributes:
        plans: For each row, the evidence and the bar with which it is to be fitted.
    """

    def __init__(self, settings: FormulaSearch, archive: FormulaArchive, context: Context) -> None:
        self._space, self._parts, self._archive = settings.fitter.space, settings.parts, archive
        self._seeds = [*settings.starts, *_seeds(self._parts)]
        self._evidence, self._generators = settings.sample.size, Generators(context)
        self.rows: Words = context.array("next", (BATCH, self._space.words), np.uint64)
        self.plans = context.array("plans", (BATCH, 2))
        self._tried = context.array("tried", _REMEMBERED, np.uint64)
        self._hashing = np.random.default_rng(0).integers(0, 2**64, self._space.words, np.uint64)

    def breed(self) -> None:
        is_first = not self.rows[0, -1]
        rng = self._generators.for_row(is_first)
        self._parts.random.seed(int(rng.integers(2**63)))
        self.rows[:], self.plans[:] = self._space.pack(CONSTANT), (self._evidence, math.inf)
        seeds = self._space.rows_of(self._seeds if is_first else [])[:BATCH]
        seeds = seeds[self._are_new(seeds)]
        self.rows[: len(seeds)] = seeds
        places = np.arange(len(seeds), BATCH)
        for _ in range(_ATTEMPTS):
            self._fill(places.tolist(), rng)
            places = places[~self._are_new(self.rows[places])]
            if not len(places):
                break

    def _fill(self, places: list[int], rng: np.random.Generator) -> None:
        parts, archive, choice = self._parts, self._archive, self._parts.random.choice
        cells = archive.draw(rng, len(places))
        parents = list(map(archive.formula, cells.tolist())) or [
            choice(self._seeds) for _ in places
        ]
        errors = archive.scores[cells, 0].tolist() or [math.inf] * len(places)
        used = [f.base for p in parents[:8] for s in sums_in(p) for t in s for f in t.factors]
        favoured = [base.column for base in used if not base.kind] or parts.varying
        parts.pool = parts.varying + [choice(favoured) for _ in parts.varying[5:] * 2]
        for place, parent, error in zip(places, parents, errors, strict=True):
            try:
                child, adds = varied(parts, parent, choice(parents))
            except (ArithmeticError, ValueError):
                continue
            if self._space.write(child, self.rows[place]):
                evidence = choice((self._evidence, min(40, self._evidence), 10))
                self.plans[place] = evidence, error * (_LEAST_GAIN if adds else _MOST_LOSS)

    def _are_new(self, rows: Words) -> Bools:
        """Which formulas were never fitted from about these constants. All are now remembered."""
        coarse = rows.copy()
        coarse[:, 1::2] >>= np.uint64(49)  # The sign, the power of two, and three bits.
        keys = coarse @ self._hashing
        places = keys >> np.uint64(64 - int(math.log2(_REMEMBERED)))
        is_new = np.zeros(len(rows), np.bool_)
        is_new[np.unique(keys, return_index=True)[1]] = True
        is_new &= self._tried[places] != keys
        self._tried[places] = keys
        return is_new


def _seeds(parts: FormulaParts) -> list[Sum]:
    screened = (Term(factors, Fitted(0)) for factors in parts.promising)
    seeds: list[Sum] = [CONSTANT, (*CONSTANT, *screened)]
    for first in range(0, len(parts.varying), _COLUMNS_A_SEED):
        bases = [parts.bases[column] for column in parts.varying[first : first + _COLUMNS_A_SEED]]
        powers = tuple(Factor(base, Fitted(0)) for base in bases if base.column in parts.positive)
        linear = (Term((Factor(base),), Fitted(0)) for base in bases)
        seeds += [(*CONSTANT, *linear), (Term(powers, Fitted(1)),)]
    return seeds
