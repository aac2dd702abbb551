"""Survival: who is in the next population."""

from gamete.operators.families import register_family
from gamete.operators.survival.crowding import DeterministicCrowding, RestrictedTournament
from gamete.operators.survival.generational import Generational
from gamete.operators.survival.parsimonious import Parsimonious
from gamete.operators.survival.pooled import Comma, Plus
from gamete.operators.survival.steady_state import SteadyState

__all__ = [
    "Comma",
    "DeterministicCrowding",
    "Generational",
    "Parsimonious",
    "Plus",
    "RestrictedTournament",
    "SteadyState",
]
register_family("survival", globals())
