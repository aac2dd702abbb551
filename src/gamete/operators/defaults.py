"""The operators that "auto" means. Each space registers its own, or has them as methods."""

from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import Any, Literal

from gamete.jit.steps import Step
from gamete.operators import crossover, mutation
from gamete.operators.breeding import Breeding, Variation
from gamete.operators.whole_dicts import bind_on_sequence
from gamete.spaces import sequence
from gamete.spaces.bit_fields import BitFields
from gamete.spaces.bits import Bits
from gamete.spaces.choice import Choice
from gamete.spaces.groups import Groups
from gamete.spaces.numbers import Integer, Real
from gamete.spaces.orders import Permutation, Subset
from gamete.spaces.space import Space
from gamete.spaces.tree.space import Tree

Operator = Variation | Callable[..., Any]
#: "auto" suits the space, None does nothing, and a list applies in turn.
Operators = Operator | Sequence[Operator] | Literal["auto"] | None


@singledispatch
def default_crossover(space: Space) -> Operator | None:
    """The crossover of a space: by default its method `cross`, if it has one."""
    return getattr(space, "cross", None)


@singledispatch
def default_mutation(space: Space) -> Operators:
    """The mutation of a space: by default its method `mutate`."""
    mutate: Operator | None = getattr(space, "mutate", None)
    if mutate is None:
        raise TypeError(
            f"{type(space).__name__} has no mutation: give it a method mutate(self, x, rng), or"
            " register one with gamete.extend.default_mutation"
        )
    return mutate


@singledispatch
def strategy_mutation(space: Space, share: float, for_reals: Operator) -> Operators:
    """The mutation of an evolution strategy, for a part that is `share` of all genes.

    Real genes get `for_reals`. The other parts share about one change a child.
    """
    return for_reals if space.scale and not space.scale.whole else default_mutation(space)


@singledispatch
def bind_on(space: Space, operator: Variation, breeding: Breeding) -> list[Step]:
    """An operator's steps for one part. A space may show it its genes in another form."""
    return operator.bind(breeding)


bind_on.register(sequence.Sequence, bind_on_sequence)


def _register(kind: type[Space], crossing: Operator, mutating: Operators) -> None:
    default_crossover.register(kind, lambda space: getattr(space, "cross", crossing))
    default_mutation.register(kind, lambda space: getattr(space, "mutate", mutating))


_register(Bits, crossover.Uniform(), mutation.BitFlip())
_register(BitFields, crossover.Uniform(), mutation.BitFlip())
_register(Real, crossover.SBX(), mutation.Polynomial())
_register(Integer, crossover.Uniform(), mutation.Creep())
_register(Choice, crossover.Uniform(), mutation.Reset())
_register(Permutation, crossover.Order(), mutation.Inversion(0.3))
_register(Subset, crossover.Deal(), mutation.Replace())
_register(Groups, crossover.Grouping(), mutation.Regroup(0.5))
strategy_mutation.register(Groups, lambda space, share, for_reals: mutation.Regroup(share))
default_crossover.register(sequence.Sequence, lambda space: crossover.CutAndSplice())
strategy_mutation.register(Permutation, lambda space, share, for_reals: mutation.Inversion(share))


def _tree_mutations(strength: float) -> Operators:
    shares = {mutation.RandomSubtree: 2, mutation.Point: 2, mutation.Constant: 2}
    shares |= {mutation.Hoist: 1, mutation.Shrink: 1}
    return [kind(share * strength) for kind, share in shares.items()]


_register(Tree, crossover.SizeFair(), _tree_mutations(0.05))
strategy_mutation.register(Tree, lambda space, share, for_reals: _tree_mutations(0.2))


@default_mutation.register
def _(space: sequence.Sequence) -> Operators:
    if space.fields:
        parts = space.fields.layout.parts
        mutations: Any = {part.name: default_mutation(part.space) for part in parts}
        return _with_resizing(mutation.Fields(mutations, 0.8), 1.0)
    return _with_resizing(default_mutation(space.gene), 1.0)


@strategy_mutation.register(sequence.Sequence)
def _(space: sequence.Sequence, share: float, for_reals: Operator) -> Operators:
    if space.fields:
        return default_mutation(space)
    return _with_resizing(strategy_mutation(space.gene, share, for_reals), share)


def _with_resizing(of_genes: Any, share: float) -> Operators:
    return [of_genes, mutation.Insert(0.2 * share), mutation.Delete(0.2 * share)]
