"""Schemata, and the schema theorem (Holland, 1975)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gamete.algorithms.ga import GA
from gamete.analysis.formulas import chance_of_sides, fixed
from gamete.analysis.plotted import Plotted
from gamete.analysis.watching import SIMPLE_GA, direction_of, watch
from gamete.core import checks
from gamete.jit.arrays import Floats, Ints
from gamete.operators.mutation import BitFlip
from gamete.operators.rates import Schedule
from gamete.operators.survival import Generational
from gamete.run.results.view import GenerationView
from gamete.spaces.bits import Bits
from gamete.spaces.field_codes import as_bits


@dataclass(frozen=True)
class Schema:
    """A set of strings, such as "1**0*1", where * stands for either bit."""

    pattern: str

    def __post_init__(self) -> None:
        if not isinstance(self.pattern, str) or not self.pattern or set(self.pattern) - set("01*"):
            raise ValueError(
                f'pattern must be made of 0, 1 and *, as "1**0*1" is, not {self.pattern!r}'
            )

    def __len__(self) -> int:
        return len(self.pattern)

    @property
    def loci(self) -> list[int]:
        """The positions that it fixes."""
        return [locus for locus, symbol in enumerate(self.pattern) if symbol != "*"]

    @property
    def order(self) -> int:
        """How many positions it fixes."""
        return len(self.loci)

    @property
    def defining_length(self) -> int:
        """The distance from the first fixed position to the last."""
        return self.loci[-1] - self.loci[0] if self.order else 0

    def matches(self, genomes: ArrayLike) -> Any:
        """Whether a string of bits is in the schema; for a stack of them, an array of answers."""
        is_texts = isinstance(genomes, list | tuple) and any(isinstance(g, str) for g in genomes)
        given: Any = genomes
        bits = as_bits([as_bits(text) for text in given] if is_texts else given, "genomes")
        if bits.shape[-1:] != (len(self),):
            raise ValueError(f"genomes must have {len(self)} bits, and their shape is {bits.shape}")
        wanted = [self.pattern[locus] == "1" for locus in self.loci]
        answers = (bits[..., self.loci] == wanted).all(axis=-1)
        return answers if answers.ndim else bool(answers)

    def track(
        self,
        fitness: Callable[[Any], Any],
        algorithm: GA = SIMPLE_GA,
        generations: int = 30,
        *,
        direction: str | None = None,
        seed: int = 0,
    ) -> "SchemaHistory":
        """Follow the schema through a run on `Bits`. The default algorithm is Holland's."""
        if not isinstance(algorithm, GA):
            raise TypeError(f"algorithm must be a gm.GA, not {checks.shown(algorithm)}")
        aim = direction_of(fitness, direction)

        def measure(view: GenerationView) -> tuple[float, ...]:
            inside, values = self.matches(view.population), view.values
            picked = _expected_counts(algorithm, values, aim)[inside].sum() / len(values)
            return inside.mean(), _mean(values[inside]), _mean(values), picked

        space = Bits(len(self))
        rows, ran = watch(measure, fitness, space, aim, generations, algorithm=algorithm, seed=seed)
        share, mean_fitness, population_mean, picked = np.array(rows).T
        bound = np.append(math.nan, picked[:-1] * self._survival(ran))
        return SchemaHistory(
            self, np.arange(len(rows)), share, mean_fitness, population_mean, bound
        )

    def _survival(self, ga: Any) -> float:
        """At least the chance that a selected instance leaves one in the next population."""
        places = ga.population - ga.elites
        if not isinstance(ga.survival, Generational) or ga.offspring != places or ga.improve:
            return math.nan
        if isinstance(ga.mutation, BitFlip):
            rate = 1 / len(self) if ga.mutation.rate is None else fixed(ga.mutation.rate)
        else:
            rate = 0.0 if ga.mutation is None else math.nan
        # The schema lives on in one child or the other unless crossover parts its loci.
        whole = chance_of_sides(ga.crossover, len(self), dict.fromkeys(self.loci, True))
        return float(whole * (1 - rate) ** self.order * places / ga.population)


@dataclass(frozen=True)
class SchemaHistory(Plotted):
    """A schema in each generation of a run.

    Attributes:
        share: Of the population that is in the schema.
        mean_fitness: Of those members; NaN while there are none.
        population_mean: Of all members.
        bound: The theorem's lower bound on the expected share, given the generation before: the
            share expected of selection, times the chances of surviving crossover and mutation.
            NaN for generation 0, and where a part of the algorithm has no closed form.
    """

    schema: Schema
    generation: Ints
    share: Floats
    mean_fitness: Floats
    population_mean: Floats
    bound: Floats


def _expected_counts(ga: Any, values: Floats, direction: str) -> Floats:
    temperature = getattr(ga.selection, "temperature", None)
    cools = isinstance(temperature, Schedule) or callable(temperature)
    if cools or not hasattr(ga.selection, "expected_counts"):
        return np.full(len(values), math.nan)
    counts: Floats = ga.selection.expected_counts(values, direction)
    return counts


def _mean(values: Floats) -> float:
    finite = values[np.isfinite(values)]
    return float(finite.mean()) if len(finite) else math.nan
