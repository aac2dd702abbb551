"""What a study hands out."""

from typing import Any, NamedTuple


class Trial(NamedTuple):
    """A solution to evaluate, and the id under which to tell its result."""

    id: int
    solution: Any
