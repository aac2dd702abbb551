"""Reading scikit-learn's lists and distributions as a space."""

import numbers
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.spaces.choice import Choice
from gamete.spaces.numbers import Integer, Real
from gamete.spaces.space import Space
from gamete.spaces.values import value_key

_TAIL = 1e-3  # The share of a distribution that is left out at an end without a bound.
_DRAWN_NUMBERS, _DRAWN_OPTIONS = 1000, 100


class EstimatorParameters:
    """The space of an estimator's parameters.

    A distribution is searched through its quantiles, or if it has only `rvs`, among its draws.
    """

    def __init__(self, distributions: Any, seed: int | None) -> None:
        if not isinstance(distributions, Mapping) or not distributions:
            raise TypeError(
                'param_distributions must be one dict, such as {"C": gm.Real(0.1, 10)}, not'
                f" {checks.shown(distributions)}. For a parameter that only some settings use,"
                " give its space when="
            )
        self._converters: dict[str, Callable[[Any], Any]] = {}
        self._random_state = np.random.RandomState(seed)
        self.space = {name: self._gene(name, given) for name, given in distributions.items()}

    def _gene(self, name: str, given: Any) -> Space:
        if isinstance(given, Space):
            return given
        family = getattr(given, "dist", given)
        if hasattr(family, "xk"):  # rv_discrete(values=...), perhaps frozen with a shift.
            values = family.xk + (given.support()[0] - family.xk.min())
            return self._ranked(name, values[family.pk > 0].tolist())
        if hasattr(given, "ppf") and hasattr(given, "support"):
            low, high = given.support()
            if getattr(family, "name", None) == "randint":
                return Integer(low, high)
            self._converters[name] = partial(_quantile, given)
            return Real(_TAIL * np.isinf(low), 1 - _TAIL * np.isinf(high))
        if hasattr(given, "rvs"):
            draws = [given.rvs(random_state=self._random_state) for _ in range(_DRAWN_NUMBERS)]
            if all(isinstance(draw, numbers.Real) for draw in draws):
                return self._ranked(name, draws)
            return Choice(list({value_key(draw): draw for draw in draws}.values())[:_DRAWN_OPTIONS])
        if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
            return Choice(given)
        raise TypeError(
            f"param_distributions[{name!r}] must be a space such as gm.Real(0, 1), a list, or a"
            f" distribution such as scipy.stats.loguniform(0.1, 10), not {checks.shown(given)}"
        )

    def _ranked(self, name: str, values: list[Any]) -> Space:
        rising = sorted(set(values))
        self._converters[name] = rising.__getitem__
        return Integer(0, len(rising) - 1)

    def of(self, solution: dict[str, Any]) -> dict[str, Any]:
        """What `set_params` is to be given."""
        return solution | {name: to(solution[name]) for name, to in self._converters.items()}


def _quantile(distribution: Any, share: float) -> float:
    value = np.clip(distribution.ppf(share), *distribution.support())
    return (
        int(value) if hasattr(getattr(distribution, "dist", distribution), "pmf") else float(value)
    )
