"""Mutation. A `rate` is for each gene or field, and a `probability` for each child.

A lower-case name is the same logic as a function that takes its random choices as arguments.
"""

from gamete.operators.families import register_family
from gamete.operators.mutation.bit_flip import BitFlip, FieldFlip, flip
from gamete.operators.mutation.boundary import Boundary
from gamete.operators.mutation.creep import Creep
from gamete.operators.mutation.differential import Differential
from gamete.operators.mutation.fields import Fields
from gamete.operators.mutation.gaussian import Gaussian
from gamete.operators.mutation.lengths import Delete, Insert
from gamete.operators.mutation.polynomial import Polynomial
from gamete.operators.mutation.rearranging import (
    Inversion,
    Scramble,
    Swap,
    Transposition,
    invert,
    transpose,
)
from gamete.operators.mutation.regroup import Regroup
from gamete.operators.mutation.replace import Replace
from gamete.operators.mutation.reset import Reset
from gamete.operators.mutation.trees import Constant, Hoist, Point, RandomSubtree, Shrink

__all__ = [
    "BitFlip",
    "Boundary",
    "Constant",
    "Creep",
    "Delete",
    "Differential",
    "FieldFlip",
    "Fields",
    "Gaussian",
    "Hoist",
    "Insert",
    "Inversion",
    "Point",
    "Polynomial",
    "RandomSubtree",
    "Regroup",
    "Replace",
    "Reset",
    "Scramble",
    "Shrink",
    "Swap",
    "Transposition",
    "flip",
    "invert",
    "transpose",
]
register_family("mutation", globals())
