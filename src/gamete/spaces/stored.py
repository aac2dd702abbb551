"""A space as a name and plain arguments, which a store can hold, and back."""

import contextlib
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

import gamete
from gamete.jit.arrays import Array
from gamete.spaces.space import Space, When


class OutsideSpace(Space):
    """Stands for a stored space whose class this program has not defined.

    A solution is the array of numbers that stood for it.
    """

    is_numeric = False

    def __init__(
        self, name: str, arguments: dict[str, Any], words: int, dtype: str, when: When = None
    ) -> None:
        self._name = name
        self._set_shape(words)
        self._set_when(when)
        self.stored_as = self.received_as = np.dtype(dtype).type

    def draw(self, rng: np.random.Generator, count: int) -> NoReturn:
        raise TypeError(f"the space is a {self._name}: define or import that class first")

    def pack(self, solution: Any) -> Array:
        return self._numbers(solution).astype(self.stored_as)


def stored_form(space: Space) -> tuple[str, dict[str, Any]]:
    """The name and arguments from which `space_from` makes a space again."""
    kind = type(space)
    if kind is _built_in(kind.__name__):
        return kind.__name__, space.stored_arguments()
    form = {"name": kind.__name__, "arguments": Space.own_arguments(space), "words": space.words}
    form["dtype"] = np.dtype(space.stored_as).name
    return OutsideSpace.__name__, form | ({"when": space.when} if space.when else {})


def space_from(name: str, arguments: dict[str, Any]) -> Space | None:
    """The space of a stored form, or None if the name is not a space's. Nothing is imported."""
    if (kind := _built_in(name)) is None:
        return None
    space = kind.from_stored(arguments)
    if kind is OutsideSpace:
        when = {"when": space.when} if space.when else {}
        for own in _subclasses(Space):
            if own.__name__ == arguments["name"]:
                # A store holds only the text of some arguments, which the class may refuse.
                with contextlib.suppress(Exception):
                    made = own(**arguments["arguments"], **when)
                    if (made.words, made.stored_as) == (space.words, space.stored_as):
                        return made
    return space


def _built_in(name: str) -> type[Space] | None:
    kind = OutsideSpace if name == OutsideSpace.__name__ else getattr(gamete, name, None)
    return kind if isinstance(kind, type) and issubclass(kind, Space) else None


def _subclasses(kind: type) -> Iterator[type[Space]]:
    """The latest first, since a notebook may define a class many times."""
    child: type[Space]
    for child in reversed(kind.__subclasses__()):
        yield from _subclasses(child)
        yield child
