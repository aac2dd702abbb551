"""Which kind of task this is, and so which file of this package chooses its algorithm."""

from gamete.algorithms.default.discrete import for_combinatorial, for_discrete, is_combinatorial
from gamete.algorithms.default.first_evaluations import led_by_models
from gamete.algorithms.default.numbers import for_numbers
from gamete.algorithms.default.objectives import for_several_objectives
from gamete.algorithms.default.programs import for_programs, has_programs
from gamete.algorithms.default.residuals import for_residuals
from gamete.algorithms.default.variety import for_archive
from gamete.algorithms.default.weights import for_weights
from gamete.algorithms.protocol.search import Algorithm, Task


def default_algorithm(task: Task, horizon: float) -> Algorithm:
    """Choose from the space, the goals, the horizon in evaluations, and the concurrency."""
    if task.goals.bins:
        return for_archive(task, horizon)
    if task.goals.count == 1 and (chosen := for_residuals(task) or for_weights(task, horizon)):
        return chosen
    return led_by_models(task, horizon, _without_models(task, horizon))


def _without_models(task: Task, horizon: float) -> Algorithm:
    if task.goals.count > 1:
        return for_several_objectives(task, horizon)
    if has_programs(task.layout):
        return for_programs(task, horizon)
    if is_combinatorial(task.layout):
        return for_combinatorial(task, horizon)
    if any(part.space.scale for part in task.layout.parts):
        return for_numbers(task, horizon)
    return for_discrete(task, horizon)
