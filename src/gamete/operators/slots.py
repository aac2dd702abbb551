"""What may be put in an algorithm's slots, and what goes there by default."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from gamete.core import checks
from gamete.jit.steps import Step
from gamete.operators import crossover, mutation
from gamete.operators.breeding import Breeding, Selector, Variation
from gamete.operators.custom import FunctionCrossover, FunctionMutation, FunctionSelector
from gamete.spaces import sequence
from gamete.spaces.bit_fields import BitFields
from gamete.spaces.bits import Bits
from gamete.spaces.choice import Choice
from gamete.spaces.layout import Layout
from gamete.spaces.numbers import Integer, Real
from gamete.spaces.orders import Permutation, Subset
from gamete.spaces.parts import Part
from gamete.spaces.space import Space

Operator = Variation | Callable[..., Any]
#: "auto" suits the space, None does nothing, and a list applies in turn.
Operators = Operator | Sequence[Operator] | Literal["auto"] | None
#: A dict gives operators to genes by name. The genes that it leaves out get "auto".
VariationSlot = Operators | Mapping[str, "VariationSlot"]
SelectorSlot = Selector | Callable[..., Any]

_DEFAULTS: dict[type[Space], dict[str, Operators]] = {
    Bits: {"crossover": crossover.Uniform(), "mutation": mutation.BitFlip()},
    BitFields: {"crossover": crossover.Uniform(), "mutation": mutation.BitFlip()},
    Real: {"crossover": crossover.SBX(), "mutation": mutation.Polynomial()},
    Integer: {"crossover": crossover.Uniform(), "mutation": mutation.Creep()},
    Choice: {"crossover": crossover.Uniform(), "mutation": mutation.Reset()},
    Permutation: {"crossover": crossover.Order(), "mutation": mutation.Inversion(0.3)},
    Subset: {"crossover": crossover.Deal(), "mutation": mutation.Replace()},
}


def default(slot: str, space: Space) -> Operators:
    """What "auto" means for a space."""
    if not isinstance(space, sequence.Sequence):
        return next(_DEFAULTS[kind] for kind in type(space).__mro__ if kind in _DEFAULTS).get(slot)
    if slot != "mutation":
        return crossover.CutAndSplice() if slot == "crossover" else None
    return [
        *variations(slot, default(slot, space.gene)),
        mutation.Insert(0.2),
        mutation.Delete(0.2),
    ]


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
                steps += [*operator.bind(bound), *part.space.mender(bound.batch, bound.genes)]
    return steps


def selector(slot: str, setting: Any) -> Selector:
    require_kind(slot, setting, "selection")
    chosen: Selector = setting if hasattr(setting, "bind") else FunctionSelector(setting)
    return chosen


def require_kind(slot: str, operator: Any, kind: str) -> None:
    """Refuse a class, a name, or a built-in operator of another kind."""
    if isinstance(operator, type):
        name = operator.__name__
        raise TypeError(f"{slot} must be an operator, not the class {name}: write {name}()")
    module = type(operator).__module__
    misplaced = module.startswith("gamete.operators.") and module.split(".")[2] != kind
    usable = hasattr(operator, "bind") or (callable(operator) and kind != "survival")
    if misplaced or not usable:
        also = "" if kind == "survival" else " or a function"
        raise TypeError(
            f"{slot} must be an operator from gm.{kind}{also}, not {checks.shown(operator)}"
        )
