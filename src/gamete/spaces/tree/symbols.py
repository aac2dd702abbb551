"""What a node of a tree can be."""

import math
import re
from collections.abc import Hashable
from contextlib import suppress
from typing import Any, NamedTuple

FUNCTION, VARIABLE, CONSTANT, RANDOM_REAL, RANDOM_INTEGER = range(5)
#: A name or a number in a program's text.
WORD = re.compile(r"[^\s(),]+(?: +[^\s(),]+)*")


class Symbol(NamedTuple):
    """What a node can be. In a tree without types, every type is None.

    Attributes:
        meaning: A function, a variable's position, a constant, or a random constant's bounds.
    """

    name: str
    kind: int
    meaning: Any
    returns: Hashable
    takes: tuple[Hashable, ...] = ()
    lazy: bool = False


def number_in(word: str) -> float | None:
    """The constant that a word spells, if it spells one."""
    if word in ("True", "False"):
        return word == "True"
    with suppress(ValueError):
        return int(word)
    with suppress(ValueError):
        return float(word) if math.isfinite(float(word)) else None
    return None
