"""Selection: who becomes a parent, or with `gm.survival.Comma` and `Plus`, who lives."""

from gamete.operators.families import register_family
from gamete.operators.selection.lexicase import Lexicase
from gamete.operators.selection.niching import Clearing, Sharing
from gamete.operators.selection.proportional import (
    Boltzmann,
    Proportional,
    RangeScaling,
    SigmaScaling,
)
from gamete.operators.selection.ranked import Rank, Truncation
from gamete.operators.selection.samplers import spin, sus
from gamete.operators.selection.shuffled import Shuffled
from gamete.operators.selection.tournament import Random, Tournament
from gamete.operators.selection.weighted import Weighted

__all__ = [
    "Boltzmann",
    "Clearing",
    "Lexicase",
    "Proportional",
    "Random",
    "RangeScaling",
    "Rank",
    "Sharing",
    "Shuffled",
    "SigmaScaling",
    "Tournament",
    "Truncation",
    "Weighted",
    "spin",
    "sus",
]
register_family("selection", globals())
