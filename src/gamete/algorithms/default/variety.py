"""The default for a run that wants many answers: an archive, or every optimum."""

import math

from gamete.algorithms.default.breeding import operators_for, whole_rounds
from gamete.algorithms.protocol.search import Algorithm, Task
from gamete.core.goals import Goals


def for_archive(task: Task, horizon: float) -> Algorithm:
    from gamete.algorithms.quality_diversity.cma_elites import CMAElites
    from gamete.algorithms.quality_diversity.map_elites import MAPElites

    # A short run needs many generations, and a long one gains speed from large ones.
    wanted = min(max(math.sqrt(horizon) / 4, 8), 128) if horizon < math.inf else 64
    offspring = whole_rounds(task, round(wanted))
    spaces = [part.space for part in task.layout.parts]
    is_box = all(space.scale and not space.when for space in spaces)
    has_reals = any(space.scale and not space.scale.whole and space.freedom for space in spaces)
    if is_box and has_reals and not task.rarely_valid:
        return CMAElites(offspring)
    return MAPElites(offspring, **operators_for(task, several=False, screened=False))


def for_optima(named: Algorithm | None, goals: Goals, dynamic: bool) -> Algorithm:
    from gamete.algorithms.optima.hill_valley import HillValley

    if named is not None and not isinstance(named, HillValley):
        raise ValueError(
            f"optima=True takes no other algorithm, such as {type(named).__name__}: leave one out."
            " After any run, top(k, apart=0.1) gives good solutions that differ"
        )
    if goals.count > 1:
        raise ValueError(f"optima=True takes one objective, not {goals.count}")
    if dynamic:
        raise ValueError("optima=True takes no dynamic=True, which makes old optima stale")
    return HillValley()
