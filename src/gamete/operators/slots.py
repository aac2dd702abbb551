"""What may be put in an algorithm's slots, and what goes there by default."""

from collections.abc import Callable, Mapping
from typing import Any

from gamete.core import checks
from gamete.jit.steps import Step
from gamete.operators.breeding import Breeding, Variation
from gamete.operators.custom import FunctionCrossover, FunctionMutation
from gamete.operators.custom import SelectorSlot as SelectorSlot
from gamete.operators.custom import selector as selector
from gamete.operators.defaults import Operators as Operators
from gamete.operators.defaults import bind_on, default_crossover, default_mutation
from gamete.operators.families import require_kind as require_kind
from gamete.spaces.rows.layout import Layout
from gamete.spaces.rows.parts import Part
from gamete.spaces.space import Space

#: A dict gives operators to genes by name. The genes that it leaves out get "auto".
VariationSlot = Operators | Mapping[str, "VariationSlot"]


def default(slot: str, space: Space) -> Operators:
    """What "auto" means for a space."""
    if slot == "improve":  # For the genes that a dict leaves out.
        return None
    return default_crossover(space) if slot == "crossover" else default_mutation(space)


def with_defaults(
    slot: str,
    setting: VariationSlot,
    layout: Layout,
    auto: Callable[[str, Space], Operators] = default,
) -> VariationSlot:
    """The setting with "auto" filled in. A dict then names every gene, by its dotted name."""
    if not isinstance(setting, Mapping | str):
        return setting
    named = _by_dotted_name(setting, "") if isinstance(setting, Mapping) else {}
    scopes = {part.name: _scopes(part) for part in layout.parts}
    if unknown := [name for name in named if not any(name in known for known in scopes.values())]:
        genes = checks.shown(list(scopes)) if layout.is_named else "none, as it is not a dict"
        raise ValueError(f"{slot} names {unknown[0]!r}, and the space's genes are {genes}")
    chosen = {}
    for part in layout.parts:
        given = next((named[name] for name in scopes[part.name] if name in named), "auto")
        chosen[part.name] = auto(slot, part.space) if isinstance(given, str) else given
    return chosen if layout.is_named else chosen[""]


def _scopes(part: Part) -> list[str]:
    """The names that cover a gene, from its own to that of the outermost dict."""
    return [".".join(part.path[:depth]) for depth in range(len(part.path), 0, -1)]


def _by_dotted_name(setting: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, inner in setting.items():
        is_dict = isinstance(inner, Mapping)
        flat |= (
            _by_dotted_name(inner, f"{prefix}{name}.") if is_dict else {f"{prefix}{name}": inner}
        )
    return flat


def variations(slot: str, setting: VariationSlot) -> list[Variation]:
    """The operators of a setting, in order. Raises TypeError for anything that is not one."""
    if isinstance(setting, Mapping):
        return [operator for inner in setting.values() for operator in variations(slot, inner)]
    if isinstance(setting, str) and setting == "auto" and slot == "improve":
        raise TypeError(
            'improve has no "auto", since a local search must know the problem: give a function'
            " (x, rng), or a local search from gm.problems, or leave it out"
        )
    if setting is None or (isinstance(setting, str) and setting == "auto"):
        return []
    given: Any = setting if isinstance(setting, list | tuple) else [setting]
    for operator in given:
        require_kind(slot, operator, "mutation" if slot == "improve" else slot)
    wrap = FunctionCrossover if slot == "crossover" else lambda f: FunctionMutation(f, slot)
    return [operator if hasattr(operator, "bind") else wrap(operator) for operator in given]


def bind_variations(slot: str, setting: VariationSlot, breeding: Breeding) -> list[Step]:
    """The steps of a setting from `with_defaults`."""
    parts = breeding.layout.parts
    if isinstance(setting, Mapping):
        jobs = [(variations(slot, setting[part.name]), [part]) for part in parts]
    else:
        jobs = [(variations(slot, setting), parts)]
    steps: list[Step] = []
    for operators, served in jobs:
        for index, operator in enumerate(operators):
            if isinstance(operator, FunctionCrossover | FunctionMutation) and served is parts:
                steps += operator.bind_whole(breeding.in_slot(slot, str(index)))
                continue
            for part in served:
                bound = breeding.in_slot(slot, f"{index}:{part.name}", part)
                steps += bind_on(part.space, operator, bound)
                steps += part.space.repair_steps(bound.batch, bound.genes)
    return steps
