"""Which of `gm.selection`, `gm.crossover` and the other families an operator belongs to."""

from collections.abc import Mapping
from typing import Any

from gamete.core import checks

FAMILIES = ("selection", "crossover", "mutation", "survival", "schedule")
_family_by_class: dict[type, str] = {}


def register_family(family: str, exported: Mapping[str, Any]) -> None:
    """Note the classes among a family's names."""
    _family_by_class.update({kind: family for kind in exported.values() if isinstance(kind, type)})


def family_of(operator: object) -> str | None:
    """The family that exports its class, or None for any other object."""
    return _family_by_class.get(type(operator))


def require_kind(slot: str, operator: Any, kind: str) -> None:
    """Refuse a class, a name, or a built-in operator of another kind."""
    if isinstance(operator, type):
        name = operator.__name__
        raise TypeError(f"{slot} must be an operator, not the class {name}: write {name}()")
    misplaced = family_of(operator) not in (None, kind)
    usable = hasattr(operator, "bind") or (callable(operator) and kind != "survival")
    if misplaced or not usable:
        also = "" if kind == "survival" else " or a function"
        raise TypeError(
            f"{slot} must be an operator from gm.{kind}{also}, not {checks.shown(operator)}"
        )
