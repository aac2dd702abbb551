"""The default for least squares."""

from gamete.algorithms.protocol.search import Algorithm, Task

#: Restarts draw the genes that are not numbers by chance, which serves only a few of them.
_MOST_OTHER_GENES = 12


def for_residuals(task: Task) -> Algorithm | None:
    """None if the sum of squares is best searched like any other objective."""
    if task.goals.vector != "residuals" or task.dynamic:
        return None
    from gamete.algorithms.gauss_newton.algorithm import MAX_AXES, GaussNewton
    from gamete.algorithms.gauss_newton.parameters import Parameters

    parameters = Parameters(task.layout)
    others = [task.layout.parts[index].space for index in parameters.others]
    are_few = sum(space.size for space in others) <= _MOST_OTHER_GENES
    can_start = len(task.initial) or not task.rarely_valid
    return GaussNewton() if 0 < len(parameters) <= MAX_AXES and are_few and can_start else None
