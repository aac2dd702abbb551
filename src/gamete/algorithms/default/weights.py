"""The default for many real genes."""

import math

from gamete.algorithms.protocol.search import Algorithm, Task

_FEWEST_GENES = 51
#: Learning curvature takes evaluations in proportion to the square of the genes. At these multiples
#: of it, the portfolio and CMA-ES catch up with GradientES, so the choice matters least there.
_PORTFOLIO_COST, _CMA_COST = 0.4, 10


def for_weights(task: Task, horizon: float) -> Algorithm | None:
    """None unless the budget is too small to learn how so many genes depend on each other."""
    genes = sum(part.space.freedom for part in task.layout.parts)
    if genes < _FEWEST_GENES or (task.rarely_valid and not len(task.initial)):
        return None
    from gamete.algorithms.gradient_es.algorithm import GradientES
    from gamete.algorithms.gradient_es.coordinates import is_all_real
    from gamete.algorithms.portfolio.portfolio import MAX_AXES

    if genes <= MAX_AXES:
        is_small = horizon <= _PORTFOLIO_COST * genes**2 and not task.goals.constraints
    else:
        is_small = horizon <= _CMA_COST * genes**2 or horizon == math.inf
    return GradientES() if is_small and is_all_real(task) else None
