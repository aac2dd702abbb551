"""The default for one objective over orders, subsets, groups, choices, bits and whole numbers."""

import math

from gamete.algorithms.default.breeding import affords_screening, plain_ga, screened_ga
from gamete.algorithms.default.numbers import for_numbers
from gamete.algorithms.protocol.search import Algorithm, Task
from gamete.spaces.rows.layout import Layout
from gamete.spaces.space import Space

#: With fewer bits, choices or whole numbers than this, a model of the whole space does better.
_MANY_GENES = 20
#: Beside genes of other kinds, the least items to arrange, and the least share of discrete genes.
_SOME_ITEMS, _SHARE_WITH_ITEMS, _SHARE = 8, 0.5, 0.8
#: A whole number with more values than this may well be a quantity.
_FEW_VALUES = 12
#: With more values a gene than this, linkage takes too many evaluations to learn.
_LINKED_VALUES = 3
#: Past this horizon a fitness must be cheap, and so must a rival that may only lose.
_COSTLY_HORIZON = 10_000


def is_combinatorial(layout: Layout) -> bool:
    """Whether a space is mostly items to arrange, or many genes with some values each."""
    spaces = [part.space for part in layout.parts]
    items = sum(space.size for space in spaces if space.arranges_items)
    discrete = items + sum(space.size for space in spaces if _values(space))
    if items == layout.size or (
        items >= _SOME_ITEMS and discrete >= _SHARE_WITH_ITEMS * layout.size
    ):
        return True
    others = layout.size - discrete
    return discrete >= _MANY_GENES * (2 if others else 1) and discrete >= _SHARE * layout.size


def for_combinatorial(task: Task, horizon: float) -> Algorithm:
    if task.dynamic:
        return plain_ga(task, horizon)
    from gamete.algorithms.annealing.algorithm import Annealing
    from gamete.algorithms.wrappers.race import Race

    rival = None if task.noisy or task.rarely_valid else _rival(task, horizon)
    return Race(rival, Annealing()) if rival else Annealing()


def _rival(task: Task, horizon: float) -> Algorithm | None:
    """What may beat annealing: steps in all numbers at once, or moves of linked genes."""
    spaces = [part.space for part in task.layout.parts]
    if any(space.arranges_items for space in spaces):
        return None
    if any(space.scale and _values(space) > _FEW_VALUES for space in spaces):
        if horizon <= _COSTLY_HORIZON or not all(s.scale and not s.when for s in spaces):
            return for_numbers(task, horizon)
        from gamete.algorithms.cma.cmaes import CMAES
        from gamete.algorithms.cma.distribution import default_size

        return CMAES(max(default_size(task.layout.size), task.concurrency))
    from gamete.algorithms.linkage.algorithm import MAX_LANES, LinkageGA

    # LinkageGA's first climb tries each gene, so it needs a budget well above their number.
    # Its moves, one group at a time, cannot trade along the edge of a constraint.
    if task.goals.constraints or horizon < 2 * task.layout.size:
        return None
    if max(map(_values, spaces)) > _LINKED_VALUES:
        return None
    return (
        LinkageGA(lanes=min(task.concurrency, MAX_LANES)) if LinkageGA.serves(task.layout) else None
    )


def _values(space: Space) -> int:
    """The most values of a gene, or 0 if the genes are not discrete and independent."""
    alleles = space.alleles()
    return max(alleles.counts) if alleles else 0


def for_discrete(task: Task, horizon: float) -> Algorithm:
    """For what is left: a few bits or choices, sequences, and the user's own spaces."""
    has_choices = any(part.space.is_categorical for part in task.layout.parts)
    if has_choices and affords_screening(task, horizon):
        return screened_ga(task, horizon if horizon < math.inf else 2000)
    return plain_ga(task, horizon)
