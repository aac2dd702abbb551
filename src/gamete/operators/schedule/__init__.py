"""Rates, step sizes and temperatures that change during a run.

Wherever one of these is taken, so is a plain function of the run's progress, from 0 to 1.
"""

from gamete.operators.families import register_family
from gamete.operators.schedule.adaptive import OneFifth, SelfAdaptive
from gamete.operators.schedule.hypermutation import Hypermutation
from gamete.operators.schedule.planned import Exponential, Linear, Steps

__all__ = ["Exponential", "Hypermutation", "Linear", "OneFifth", "SelfAdaptive", "Steps"]
register_family("schedule", globals())
