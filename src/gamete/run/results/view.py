"""What a callback sees."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gamete.jit.arrays import Floats, Words
from gamete.spaces.rows.layout import Layout


@dataclass(frozen=True)
class GenerationView:
    """A copy of a run at the end of one generation. Only `add` reaches the run.

    Attributes:
        value: The best value so far; NaN while no evaluation has succeeded.
        values: The population's values; NaN marks a failure.

    With several objectives, `value` has the best of each, and `values` a column for each.
    """

    generation: int
    evaluations: int
    value: Any
    values: Floats = field(repr=False)
    _layout: Layout = field(repr=False)
    _best: Words | None = field(repr=False)
    _genes: Words = field(repr=False)
    _added: list[Words] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    @cached_property
    def best(self) -> Any:
        """The best solution so far; None before any, and with several objectives."""
        return None if self._best is None else self._layout.solution(self._best)

    @cached_property
    def population(self) -> Any:
        """The members, stacked as a batch fitness receives them."""
        members = self._layout.decode(self._genes).stacked()
        if isinstance(members, np.ndarray):
            members.flags.writeable = False
        return members

    def add(self, solution: Any) -> None:
        """During the callback, have the search take a solution as one of its next candidates."""
        self._added.append(self._layout.pack(solution, "the added solution"))
