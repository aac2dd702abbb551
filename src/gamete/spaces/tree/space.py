"""The space of programs."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NoReturn, Self

import numpy as np

from gamete.core import checks
from gamete.core.population import Genes
from gamete.jit.arrays import Array, Floats
from gamete.jit.steps import Step
from gamete.spaces.space import Rows, Space, When, copied_rows
from gamete.spaces.tree.grammar import new_grammar
from gamete.spaces.tree.growth import fill_ramped
from gamete.spaces.tree.primitives import Primitive, arguments_of, symbols_of
from gamete.spaces.tree.program import FunctionMaker, TreeProgram
from gamete.spaces.tree.rows import new_workspace
from gamete.spaces.tree.symbols import FUNCTION, VARIABLE
from gamete.spaces.tree.text import NODE, Parser, code_of

MAX_SIZE = 10_000
MAX_DEPTH = 90  # Lazy functions nest in Python's own stack.


class Tree(Space):
    """Programs of your functions, variables and constants. The fitness receives a `TreeProgram`.

    Args:
        functions: By name. Wrap one in `Primitive` to give it types, or its arguments unevaluated.
        variables: The names of the program's arguments. With types, a dict of name and type.
        constants: Numbers, and a `Real` or an `Integer` for random constants between its bounds.
            With types, a dict of a type and such a list.
        returns: The type of the program's result. With it, everything needs its types.
        max_size: The most nodes: calls, variables and constants.
        max_depth: The most calls that may be nested.
        initial_depth: The least and the greatest depth to which random programs are grown.
        when: In a dict, the values of other genes under which this one applies.

    Attributes:
        grammar: Its rules, as kernels read them.
    """

    stored_as = received_as = np.uint64
    is_numeric = False

    def __init__(
        self,
        functions: Mapping[str, Callable[..., Any] | Primitive],
        variables: Iterable[str] | Mapping[str, Hashable] = (),
        constants: Iterable[Any] | Mapping[Hashable, Any] | Space = (),
        *,
        returns: Hashable = None,
        max_size: int = 100,
        max_depth: int = MAX_DEPTH,
        initial_depth: tuple[int, int] = (2, 4),
        when: When = None,
    ) -> None:
        self._symbols, self._returns = symbols_of(functions, variables, constants), returns
        self.max_size = checks.whole("max_size", max_size, 1, MAX_SIZE)
        self.max_depth = checks.whole("max_depth", max_depth, 1, MAX_DEPTH)
        if not isinstance(initial_depth, tuple | list) or len(initial_depth) != 2:
            raise TypeError(f"initial_depth must be a pair, not {checks.shown(initial_depth)}")
        shallowest = checks.whole("initial_depth[0]", initial_depth[0], 0, MAX_DEPTH)
        deepest = checks.whole("initial_depth[1]", initial_depth[1], shallowest, MAX_DEPTH)
        ramp = min(shallowest, self.max_depth), min(deepest, self.max_depth)
        self.grammar = new_grammar(self._symbols, returns, self.max_size, self.max_depth, ramp)
        self._maker = FunctionMaker(self._symbols)
        self._set_shape(None)
        self._set_when(when)

    @property
    def words(self) -> int:
        return 2 * self.max_size + 1

    def parse(self, text: str) -> TreeProgram:
        """The program that prints as this text. The text is read, and never run as code."""
        try:
            return TreeProgram(self._maker, self._read(text))
        except ValueError as error:
            raise ValueError(f"{checks.shown(text)} is no program of this Tree: {error}") from None

    def _read(self, given: Any) -> bytes:
        if not isinstance(given, TreeProgram | str):
            raise ValueError(f"it must be a program or its text, not {checks.shown(given)}")
        parser = Parser(self._symbols, self.max_size, self.max_depth, str(given))
        return code_of(parser.nodes(self._returns))

    def draw(self, rng: np.random.Generator, count: int) -> Array:
        rows = np.zeros((count, self.words), np.uint64)
        streams = rng.integers(0, 2**64, count, np.uint64)
        fill_ramped(self.grammar, rows, new_workspace(self.grammar), streams)
        return rows

    def pack(self, solution: Any) -> Array:
        row, words = np.zeros(self.words, np.uint64), np.frombuffer(self._read(solution), np.uint64)
        row[: len(words)], row[-1] = words, len(words) // 2
        return row

    def unpacker(self, rows: Rows, genes: Genes) -> tuple[list[Step], Array]:
        return copied_rows(rows, genes, np.uint64)

    def solutions(self, buffer: Array) -> Iterable[TreeProgram]:
        data, maker, starts = buffer.tobytes(), self._maker, itertools.count(0, 8 * self.words)
        places = zip(starts, (NODE.size * buffer[:, -1]).tolist(), strict=False)
        return (TreeProgram(maker, data[start : start + length]) for start, length in places)

    def stacked(self, buffer: Array) -> list[TreeProgram]:
        return list(self.solutions(buffer))

    def function_makers(self) -> list[FunctionMaker]:
        return [self._maker]

    def distance(self, a: Array, b: Array) -> Floats:
        """The share of the larger tree's places, in prefix order, at which the nodes differ."""
        sizes = np.sort(np.column_stack([a[:, -1], b[:, -1]]).astype(np.int64))
        differ = (a[:, :-1] != b[:, :-1]).reshape(len(a), -1, 2).any(axis=2)
        same = (~differ & (np.arange(self.max_size) < sizes[:, :1])).sum(axis=1)
        shares: Floats = 1 - same / sizes[:, 1]
        return shares

    def own_arguments(self) -> dict[str, Any]:
        grammar = self.grammar
        return arguments_of(self._symbols) | {
            "returns": self._returns,
            "max_size": self.max_size,
            "max_depth": self.max_depth,
            "initial_depth": (grammar.shallowest, grammar.deepest),
        }

    def stored_arguments(self) -> dict[str, Any]:
        arguments = self.arguments()
        return arguments | {"functions": {k: vars(f) for k, f in arguments["functions"].items()}}

    @classmethod
    def from_stored(cls, arguments: dict[str, Any]) -> Self:
        stored = arguments["functions"].items()
        functions: Any = {
            name: Primitive(**fields | {"function": _absent}) for name, fields in stored
        }
        return cls(**arguments | {"functions": functions})

    def __repr__(self) -> str:
        functions = checks.shown([s.name for s in self._symbols if s.kind == FUNCTION])
        variables = checks.shown([s.name for s in self._symbols if s.kind == VARIABLE])
        return f"Tree({functions}, {variables}, max_size={self.max_size})"


def _absent(*_: Any) -> NoReturn:
    raise TypeError(
        "a store holds no functions, so this program can only be printed: call"
        " space.parse(str(program)) with your own Tree"
    )
