"""Crossover: two parents give two children. With probability `1 - rate` they are copies.

A lower-case name is the same logic as a function that takes its random choices as arguments.
"""

from gamete.operators.crossover.blends import Arithmetic, Blend
from gamete.operators.crossover.cycle import Cycle
from gamete.operators.crossover.deal import Deal
from gamete.operators.crossover.edges import EdgeRecombination
from gamete.operators.crossover.grouping import Grouping
from gamete.operators.crossover.masks import Uniform, uniform
from gamete.operators.crossover.order import Order
from gamete.operators.crossover.partially_mapped import PMX, pmx
from gamete.operators.crossover.points import MultiPoint, OnePoint, TwoPoint, n_point
from gamete.operators.crossover.sbx import SBX
from gamete.operators.crossover.splicing import CutAndSplice, cut_and_splice
from gamete.operators.crossover.trees import SizeFair, Subtree
from gamete.operators.families import register_family

__all__ = [
    "PMX",
    "SBX",
    "Arithmetic",
    "Blend",
    "CutAndSplice",
    "Cycle",
    "Deal",
    "EdgeRecombination",
    "Grouping",
    "MultiPoint",
    "OnePoint",
    "Order",
    "SizeFair",
    "Subtree",
    "TwoPoint",
    "Uniform",
    "cut_and_splice",
    "n_point",
    "pmx",
    "uniform",
]
register_family("crossover", globals())
