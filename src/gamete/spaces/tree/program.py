"""A tree as the fitness receives it."""

import secrets
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from gamete.jit.kernels import JIT
from gamete.spaces.tree.closures import as_closures
from gamete.spaces.tree.interpreter import interpreter_of
from gamete.spaces.tree.symbols import Symbol
from gamete.spaces.tree.text import NODE, nodes_of, text_of


class FunctionMaker:
    """Makes one space's trees callable. Its copies in other processes share its `token`."""

    def __init__(self, symbols: list[Symbol], token: bytes | None = None) -> None:
        self.symbols, self.token = symbols, token or secrets.token_bytes(16)

    @cached_property
    def make(self) -> Callable[[bytes], Callable[..., Any]]:
        if JIT and not any(symbol.lazy for symbol in self.symbols):
            return interpreter_of(self.symbols)
        return partial(as_closures, self.symbols)

    def __reduce__(self) -> tuple[Any, ...]:
        return FunctionMaker, (self.symbols, self.token)  # `make` holds addresses.


class TreeProgram:
    """A solution of a `Tree`. Call it with a value for each variable, in their order.

    `str` gives its text, and `len` its number of nodes. It cannot be changed. Programs with the
    same text are equal.
    """

    # With `__call__` as a slot, a call goes straight to this program's function.
    __slots__ = "__call__", "_code", "_maker"
    __call__: Callable[..., Any]

    def __init__(self, maker: FunctionMaker, code: bytes) -> None:
        self._maker, self._code, self.__call__ = maker, code, maker.make(code)

    def __len__(self) -> int:
        return len(self._code) // NODE.size

    def __repr__(self) -> str:
        return text_of(self._maker.symbols, nodes_of(self._code))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TreeProgram) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return TreeProgram, (self._maker, self._code)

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
            return value if maker is value._maker else TreeProgram(maker, value._code)
        if type(value) in (dict, list):
            for key in value if type(value) is dict else range(len(value)):
                value[key] = self._restored(value[key])
        return value
