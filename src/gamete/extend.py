"""Stable names for those who write an operator, a space or an algorithm."""

from gamete.algorithms.protocol.costs import single_cost
from gamete.algorithms.protocol.points import PointRows, box_for
from gamete.algorithms.protocol.search import Algorithm, Phase, Search, Task
from gamete.core.counters import Batch
from gamete.core.population import Genes, Moves, Population, genes_of
from gamete.core.random import batch_stream, below, two_below, uniform, word
from gamete.core.state import Context, Generators
from gamete.jit.kernels import inline
from gamete.jit.records import Record, record
from gamete.jit.steps import Step, step
from gamete.operators.breeding import Breeding, Selector, Survival, Variation
from gamete.operators.defaults import default_crossover, default_mutation
from gamete.operators.rates import Rate, bind_rate, check_rate, happens
from gamete.operators.support.loci import Loci, mutation_loci
from gamete.spaces.objects.plain import PlainSpace
from gamete.spaces.space import Space
from gamete.spaces.traits import Alleles, EqualValues, FeatureColumns, Scale

__all__ = [
    "Algorithm",
    "Alleles",
    "Batch",
    "Breeding",
    "Context",
    "EqualValues",
    "FeatureColumns",
    "Generators",
    "Genes",
    "Loci",
    "Moves",
    "Phase",
    "PlainSpace",
    "PointRows",
    "Population",
    "Rate",
    "Record",
    "Scale",
    "Search",
    "Selector",
    "Space",
    "Step",
    "Survival",
    "Task",
    "Variation",
    "batch_stream",
    "below",
    "bind_rate",
    "box_for",
    "check_rate",
    "default_crossover",
    "default_mutation",
    "genes_of",
    "happens",
    "inline",
    "mutation_loci",
    "record",
    "single_cost",
    "step",
    "two_below",
    "uniform",
    "word",
]
