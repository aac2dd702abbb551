"""A tree as the fitness receives it."""

import weakref
from collections.abc import Callable
from typing import Any

from gamete.spaces.tree.calling import FunctionMaker
from gamete.spaces.tree.text import Nodes, text_of

#: After this many calls, closures have lost about the time that compiling takes.
CALLS_BEFORE_COMPILING = 100


class TreeProgram:
    """A solution of a `Tree`. Call it with a value for each variable, in their order.

    `str` gives its text, and `len` its number of nodes. It cannot be changed. Programs with the
    same text are equal.
    """

    # With `__call__` as a slot, a call goes straight to this program's function.
    __slots__ = "__call__", "__weakref__", "_maker", "_nodes"
    __call__: Callable[..., Any]

    def __init__(self, maker: FunctionMaker, nodes: Nodes) -> None:
        self._maker, self._nodes = maker, nodes
        root, count, calls = maker.closures(nodes), len(maker.variables), 0
        itself = weakref.ref(self)

        def call(*values: Any) -> Any:
            nonlocal calls
            if len(values) != count:
                raise TypeError(
                    f"the program takes a value for each of {maker.variables}, not {len(values)}"
                )
            calls += 1
            if calls == CALLS_BEFORE_COMPILING and count and (program := itself()):
                program.__call__ = maker.compiled(nodes)
            return root(values)

        self.__call__ = call

    def __len__(self) -> int:
        return len(self._nodes)

    def __repr__(self) -> str:
        return text_of(self._maker.symbols, self._nodes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TreeProgram) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return TreeProgram, (self._maker, self._nodes)

    def __deepcopy__(self, memo: Any) -> "TreeProgram":
        return self  # A copy of a bound method would work on a copy of its object.


class SharingFunctions:
    """A fitness that is pickled together with the functions of its programs.

    A program that is sent to a worker brings copies of its functions. This puts back those that
    came with the fitness, since the two may share an object, such as the robot that they steer.
    """

    def __init__(self, fitness: Callable[[Any], Any], makers: list[FunctionMaker]) -> None:
        self._fitness, self._makers = fitness, {maker.token: maker for maker in makers}

    def __call__(self, solution: Any) -> Any:
        return self._fitness(self._restored(solution))

    def _restored(self, value: Any) -> Any:
        if type(value) is TreeProgram:
            maker = self._makers.get(value._maker.token, value._maker)
            return value if maker is value._maker else TreeProgram(maker, value._nodes)
        if type(value) in (dict, list):
            for key in value if type(value) is dict else range(len(value)):
                value[key] = self._restored(value[key])
        return value
