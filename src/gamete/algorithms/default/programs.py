"""The default for one objective over a space with a Tree."""

from gamete.algorithms.default.breeding import population_for, whole_rounds
from gamete.algorithms.ga import GA
from gamete.algorithms.protocol.search import Algorithm, Task
from gamete.operators import crossover, mutation, slots
from gamete.operators.selection import Tournament
from gamete.operators.survival import Parsimonious
from gamete.spaces.rows.layout import Layout
from gamete.spaces.space import Space

#: Crossover needs many different subtrees, so the population is large if the budget allows.
_LEAST, _MOST, _GENERATIONS = 10, 300, 15


def has_programs(layout: Layout) -> bool:
    return any(part.space.function_makers() for part in layout.parts)


def for_programs(task: Task, horizon: float) -> Algorithm:
    size = population_for(task, min(_MOST, max(_LEAST, horizon / _GENERATIONS)))
    operators = {
        s: slots.with_defaults(s, "auto", task.layout, _bold) for s in ("crossover", "mutation")
    }
    return GA(
        size,
        offspring=whole_rounds(task, size / 6),
        selection=Tournament(4),
        crossover=operators["crossover"],
        mutation=operators["mutation"],
        survival=Parsimonious(),
    )


def _bold(slot: str, space: Space) -> slots.Operators:
    """Survival holds the sizes down, so these may raise them."""
    if not space.function_makers():
        return slots.default(slot, space)
    if slot == "crossover":
        return crossover.Subtree()
    changes = mutation.RandomSubtree(0.3), mutation.Point(0.2), mutation.Constant(0.2)
    return [*changes, mutation.Hoist(0.03), mutation.Shrink(0.03)]
